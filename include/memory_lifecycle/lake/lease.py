"""One writer at a time, through a lease that a dead holder cannot keep."""

import fcntl
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

from memory_lifecycle.errors import LifecycleError, RefusedError

log = logging.getLogger(__name__)

TERM_SECONDS = 90.0
PATIENCE_SECONDS = 3 * 3600.0


@contextmanager
def holding(
    lease: "FileLease | S3Lease", name: str, fences: list[Callable[[], None]], patience: float
) -> Iterator[None]:
    """Waits for the lease, and adds its check to `fences`. That stays there if the lease is lost."""
    path = f"leases/{name}"
    deadline, pause = time.monotonic() + patience, 0.05
    if not lease.acquire():
        log.info("Waiting for another run to release %s", path)
        while not lease.acquire():
            if time.monotonic() > deadline:
                raise LifecycleError(f"another run still holds {path}")
            time.sleep(pause := min(2 * pause, 5))

    def check() -> None:
        if not lease.is_held():
            raise LifecycleError(f"lost {path}: it could not be renewed in time")

    fences.append(check)
    try:
        yield
    finally:
        if lease.is_held():
            fences.remove(check)
        lease.release()


class FileLease:
    """The kernel frees it when its process ends."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path

    def acquire(self) -> bool:
        self._file = self._path.open("a")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
        return self.is_held()

    def is_held(self) -> bool:
        return not self._file.closed

    def release(self) -> None:
        self._file.close()


class S3Lease:
    """An object that names its holder, renewed in the background. Every write is conditional on the last.

    Only S3 knows whether a write took effect, so each renewal starts by asking it. Only S3's clock says when a lease
    has lapsed, so a worker whose own is ahead takes nobody's.
    """

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call  # makes an S3 call on the object
        self._holder, self._renewed = uuid.uuid4().hex, 0.0
        self._written: Any = None  # S3's answer to our last write, if one came
        self._lock, self._released = threading.Lock(), threading.Event()

    def acquire(self) -> bool:
        began = time.time()
        found = self._look()
        if found and not (self._is_ours(found) or _has_lapsed(found)):
            return False
        try:
            self._write(began + TERM_SECONDS, found)
        except (PermissionError, RefusedError):
            raise
        except OSError:  # a lost race is one of several kinds
            return False
        self._renewed = began
        threading.Thread(target=self._keep_renewing, daemon=True).start()
        return True

    def is_held(self) -> bool:
        """The margin lets a call that starts now end before anyone else may begin."""
        if time.time() > self._renewed + TERM_SECONDS * 2 / 3:
            self._renew()  # after a pause it is still ours, unless someone has taken it
        return time.time() < self._renewed + TERM_SECONDS * 2 / 3

    def release(self) -> None:
        self._released.set()
        with self._lock, suppress(OSError):  # it lapses by itself
            self._renewed = 0.0
            if self._written:
                self._write(0, self._written)
            elif self._is_ours(found := self._look()):
                self._write(0, found)

    def _keep_renewing(self) -> None:
        while not self._released.wait(TERM_SECONDS / 6):
            self._renew()

    def _renew(self) -> None:
        with self._lock:
            for _ in range(2):
                with suppress(Exception):  # whatever went wrong, the next try may work
                    began = time.time()
                    if not self._released.is_set() and self._is_ours(found := self._look()):
                        self._write(began + TERM_SECONDS, found)
                        self._renewed = began
                    return

    def _is_ours(self, found: Any) -> bool:
        return bool(found and found["Metadata"].get("holder") == self._holder)

    def _look(self) -> Any:
        with suppress(FileNotFoundError):
            return self._call("head_object")

    def _write(self, expires: float, over: Any) -> None:
        condition = {"IfMatch": over["ETag"]} if over else {"IfNoneMatch": "*"}
        metadata = {"holder": self._holder, "expires": str(expires)}
        # The ETag is a digest of the body, so each write needs a body of its own.
        self._written, body = None, uuid.uuid4().bytes
        self._written = self._call("put_object", Body=body, Metadata=metadata, **condition)


def _has_lapsed(found: Any) -> bool:
    age = parsedate_to_datetime(found["ResponseMetadata"]["HTTPHeaders"]["date"]) - found["LastModified"]
    return bool(found["Metadata"].get("expires") == "0" or age.total_seconds() > TERM_SECONDS)
