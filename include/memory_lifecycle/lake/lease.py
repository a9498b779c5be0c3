"""One writer at a time, through a lease that a dead holder cannot keep."""

import fcntl
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from memory_lifecycle.errors import LifecycleError, RefusedError
from memory_lifecycle.lake.folder import Folder, S3Folder

log = logging.getLogger(__name__)

TERM_SECONDS = 90.0
PATIENCE_SECONDS = 3 * 3600.0


class Lease(Protocol):
    def acquire(self) -> bool: ...
    def is_held(self) -> bool: ...
    def release(self) -> None: ...


@contextmanager
def leased(root: Folder, name: str, patience: float = PATIENCE_SECONDS) -> Iterator[Callable[[], None]]:
    """Waits for the lease, and yields a check to call before each change: it raises once the lease is lost."""
    path = f"leases/{name}"
    lease: Lease = S3Lease(root, path) if isinstance(root, S3Folder) else FileLease(Path(root.full(path)))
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

    try:
        yield check
    finally:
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
    """An object that holds its own expiry, renewed in the background. Every write is conditional on the last."""

    def __init__(self, root: S3Folder, path: str) -> None:
        self._root, self._path = root, path
        self._expires = 0.0
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    def acquire(self) -> bool:
        try:
            found = self._root.call("head_object", self._path)
        except FileNotFoundError:
            condition = {"IfNoneMatch": "*"}
        else:
            if float(found["Metadata"]["expires"]) > time.time():
                return False
            condition = {"IfMatch": found["ETag"]}
        try:
            self._write(time.time() + TERM_SECONDS, condition)
        except PermissionError:
            raise
        except OSError as error:  # s3fs reports a lost race as one of several kinds
            if isinstance(error, FileNotFoundError) and "IfNoneMatch" in condition:
                raise RefusedError(f"the bucket of {self._root.url()} does not exist") from None
            return False
        self._renewer.start()
        return True

    def is_held(self) -> bool:
        # The margin lets a call that starts now end before anyone else may begin.
        return time.time() < self._expires - TERM_SECONDS / 3

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(OSError):  # it expires by itself
            self._write(0, {"IfMatch": self._etag})

    def _renew(self) -> None:
        while not self._released.wait(TERM_SECONDS / 6):
            with suppress(OSError):
                self._write(time.time() + TERM_SECONDS, {"IfMatch": self._etag})

    def _write(self, expires: float, condition: dict[str, str]) -> None:
        # The ETag is a digest of the body, so each write needs a body of its own.
        reply = self._root.call(
            "put_object", self._path, Body=uuid.uuid4().bytes, Metadata={"expires": str(expires)}, **condition
        )
        self._etag: str = reply["ETag"]
        self._expires = expires
