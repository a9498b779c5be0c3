"""Keeps log lines until they are written: as whole files, in the background, and before the process ends."""

import gzip
import json
import logging
import os
import signal
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from memory_lifecycle.private import make_private

# An exiting process waits for its last file.
IMPATIENT = Config(connect_timeout=2, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 2})
log = logging.getLogger(__name__)

WRITE_EVERY_SECONDS = 60.0
WRITE_AT_BYTES = 1 << 20
MAX_BYTES = 8 << 20
LAST_WRITE_SECONDS = 10.0


@dataclass(frozen=True)
class LocalFolder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def write(self, name: str, data: bytes) -> None:
        target = self.path / name
        if name.startswith("private/"):  # queries, in the lake
            make_private(self.path / "private")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")  # the lake's name for what a purge may destroy
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Bucket:
    s3: Any
    name: str
    prefix: str

    def __str__(self) -> str:
        return f"s3://{self.name}/{self.prefix}"

    def write(self, name: str, data: bytes) -> None:
        self.s3.put_object(Bucket=self.name, Key=f"{self.prefix}/{name}".lstrip("/"), Body=data)


Destination = LocalFolder | Bucket


def destination(location: str | os.PathLike[str], session: Any) -> Destination:
    text = os.fspath(location).strip()
    scheme, separator, path = text.partition("://")
    if text and not separator:
        return LocalFolder(Path(text).expanduser().absolute())
    if scheme.lower() != "s3" or not path.strip("/"):
        raise ValueError(f"{text!r} must be s3://bucket/prefix or a folder")
    return _bucket(path.strip("/"), session)


@lru_cache(32)  # so that an agent which tracks a new client for each request still fills one file
def _bucket(path: str, session: Any) -> Bucket:
    name, _, prefix = path.partition("/")
    return Bucket((session or boto3.Session()).client("s3", config=IMPATIENT), name, prefix)


def before_sigterm(action: Callable[[], None]) -> None:
    """Puts `action` ahead of whatever SIGTERM does now. Python allows that on the main thread alone."""
    previous = signal.getsignal(signal.SIGTERM)
    can_follow = previous is signal.SIG_DFL or (callable(previous) and not isinstance(previous, _Handler))
    if can_follow and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _Handler(action, previous))


@dataclass(frozen=True)
class _Handler:
    action: Callable[[], None]
    previous: Any

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            self.action()
        finally:
            if callable(self.previous):
                self.previous(number, frame)
            # A later handler that passes the signal on would not have called the default, and expects to live.
            elif signal.getsignal(number) is self:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)


class Spool:
    """What does not fit or cannot be written is dropped: a search without its line is only blind again.

    A signal handler may interrupt any of this and end the process. So a line stays here until its write is over, and
    writing never waits for adding. At worst a line is written twice, and ingest counts it once.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """A forked child starts afresh: the lines are its parent's to write, and the thread did not come along."""
        self._lines: dict[int, tuple[Destination, str, str]] = {}  # by the bytes added up to each one's end
        self._added = self._taken = self._dropped = 0
        self._lost = self._ending = False
        self._adding, self._writing = threading.RLock(), threading.RLock()
        self._filling = threading.Event()
        self._writer: threading.Thread | None = None

    def add(self, destination: Destination, folder: str, entry: dict[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":")) + "\n"
        with self._adding:
            waiting = self._added - self._taken
            if waiting + len(line) > MAX_BYTES:
                self._dropped += 1
                return
            self._added += len(line)
            self._lines[self._added] = destination, folder, line
            if waiting < WRITE_AT_BYTES <= waiting + len(line):
                self._filling.set()
            if self._writer is None:
                self._writer = threading.Thread(target=self._keep_writing, name="memory-usage-log", daemon=True)
                self._writer.start()
        if self._ending:
            with self._writing:
                self._write_all()

    def flush(self) -> bool:
        """False if a line was lost since the last flush, also by the background thread."""
        with self._writing:
            self._write_all()
            lost, self._lost = self._lost, False
        return not lost

    def end(self) -> None:
        """For a signal handler. Later lines are written at once, since a server may die as its last request ends."""
        self._ending = True
        if not self._lines:
            return
        # In a thread and without the lock: the interrupted code may hold that, or one of botocore's.
        writer = threading.Thread(target=self._write_all, daemon=True)
        try:
            writer.start()
        except RuntimeError:  # Python is already exiting
            self._write_all()
        else:
            writer.join(LAST_WRITE_SECONDS)

    def _write_all(self) -> None:
        lines = self._lines.copy()
        self._taken = max([self._taken, *lines])
        dropped, self._dropped = self._dropped, 0
        if dropped:
            self._lost = True
            log.warning("Dropped %d log lines: they came faster than they could be written", dropped)
        files: dict[tuple[Destination, str], dict[int, str]] = {}
        for key, (destination, folder, line) in lines.items():
            files.setdefault((destination, folder), {})[key] = line
        for (destination, folder), file in files.items():
            if not _write(destination, folder, list(file.values())):
                self._lost = True
            for key in file:
                self._lines.pop(key, None)

    def _keep_writing(self) -> None:
        while True:
            self._filling.wait(WRITE_EVERY_SECONDS)
            with self._writing:
                self._filling.clear()
                self._write_all()


def _write(destination: Destination, folder: str, lines: list[str]) -> bool:
    # Dated by the write, not by the calls, so that a process which was frozen for days is found by the next ingest.
    name = f"{folder}{datetime.now(UTC):%Y/%m/%d/%H%M%S}-{uuid.uuid4().hex}.jsonl.gz"
    try:
        destination.write(name, gzip.compress("".join(lines).encode(), compresslevel=3))
    except Exception as error:
        cause = error.response.get("Error", {}).get("Code") if isinstance(error, ClientError) else type(error).__name__
        log.warning("Dropped %d log lines: could not write to %s (%s)", len(lines), destination, cause)
        return False
    return True
