"""A second process that parses log files. It imports only what that takes, to fit in the task's memory."""

import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Generic, TypeVar

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Access
from memory_lifecycle.project import LIBRARY
from memory_lifecycle.usage.logfile import Parsed, parse_file

T = TypeVar("T")

# A Celery task is daemonic, so `multiprocessing` may not start it. Arrow would import pandas and NumPy if it could.
PROGRAM = f"""
import sys
sys.path[:], sys.modules["pandas"], sys.modules["numpy"] = sys.argv[2:], None, None
from {__name__} import serve
serve(int(sys.argv[1]))
"""


class Helper(Generic[T]):
    """Answers in the order in which it was given files. It ends when its parent's end of the socket closes."""

    def __init__(self, parse: Callable[[bytes], Parsed]) -> None:
        self._socket, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-c", PROGRAM, *map(str, [theirs.fileno(), *sys.path, LIBRARY.parent])]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        self._sender = ThreadPoolExecutor(1)
        self._sender.submit(self._socket.send, parse)  # with the lake's secret, which a command line would show
        self.backlog: deque[T] = deque()

    def give(self, label: T, data: bytes) -> None:
        self.backlog.append(label)
        self._sender.submit(self._socket.send_bytes, data)

    def has_answer(self) -> bool:
        return bool(self.backlog) and self._socket.poll()

    def take(self) -> tuple[T, Parsed | Exception]:
        try:
            return self.backlog.popleft(), self._socket.recv()
        except (EOFError, OSError):
            raise LifecycleError(f"the process that parses log files ended with {self._process.wait()}") from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._sender.shutdown(cancel_futures=True)
        self._socket.close()


def serve(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    socket = Connection(descriptor)
    with suppress(EOFError, ConnectionError), ThreadPoolExecutor(1) as sender:
        parse = socket.recv()
        while True:
            if isinstance(parsed := parse_file(parse, socket.recv_bytes()), Parsed):
                parsed.accesses, parsed.table = [], parquet.to_table(Access, parsed.accesses)
            sender.submit(socket.send_bytes, pickle.dumps(parsed))
