"""How a log file is unpacked and parsed, here or in a second process. That imports little, to fit in its task."""

import codecs
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from io import BytesIO
from multiprocessing.connection import Connection, Pipe
from typing import Generic, TypeVar

import pyarrow as pa
from isal import igzip
from isal.igzip_lib import IsalError

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Access
from memory_lifecycle.project import LIBRARY

MAX_BYTES = 64 << 20  # CloudTrail's own limit is 50 MB
MAX_EVENTS = 250_000
T = TypeVar("T")

# A Celery task is daemonic, so `multiprocessing` may not start it. Arrow would import pandas and NumPy if it could.
PROGRAM = f"""
import sys
sys.path[:], sys.modules["pandas"], sys.modules["numpy"] = sys.argv[2:], None, None
from {__name__} import serve
serve(int(sys.argv[1]))
"""


class UnreadableError(LifecycleError):
    pass


class TooLargeError(UnreadableError):
    pass


@dataclass
class Parsed:
    accesses: list[Access] = field(default_factory=list)
    table: pa.Table | None = None  # in place of `accesses`, from the helper
    searched: set[tuple[date, str]] = field(default_factory=set)  # days on which the trail shows a memory's searches
    searched_by_others: set[tuple[date, str]] = field(default_factory=set)  # by a Retrieve that was not ours
    malformed: int = 0
    malformed_memory_events: int = 0
    causes: list[str] = field(default_factory=list)  # of a usage log's first few malformed lines


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"larger than {MAX_BYTES >> 20} MiB unpacked")


def check_count(count: int, limit: int, what: str) -> None:
    """Tiny items take many times their size in memory, so a limit on bytes is not enough."""
    if count > limit:
        raise TooLargeError(f"more than {limit:,} {what}")


def parse_file(parse: Callable[[bytes], Parsed], data: bytes) -> Parsed | Exception:
    try:
        return parse(unpack(data))
    except LifecycleError as error:
        return type(error)(*error.args)  # without the frames, which would keep the file's bytes


def unpack(data: bytes) -> bytes:
    # A browser unzips what it downloads from S3 and keeps the name, so the name says nothing.
    if data.startswith(b"\x1f\x8b"):
        stated = min(int.from_bytes(data[-4:], "little"), MAX_BYTES)  # a buffer that fits saves a tenth of the time
        try:
            with igzip.open(BytesIO(data)) as file:  # type: ignore[no-untyped-call]
                data = file.read(stated)
                data += file.read(MAX_BYTES + 1 - stated) if file.peek(1) else b""
        except (OSError, EOFError, IsalError):  # type: ignore[misc]
            raise UnreadableError("damaged gzip data") from None
    check_size(len(data))
    return data.removeprefix(codecs.BOM_UTF8)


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
