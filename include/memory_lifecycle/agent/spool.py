"""Holds log lines in memory, and writes them off the agent's path."""

import gzip
import json
import logging
import threading
import uuid
from datetime import UTC, datetime
from typing import Any

from botocore.exceptions import ClientError

from memory_lifecycle.agent.destinations import Destination

log = logging.getLogger(__name__)

WRITE_EVERY_SECONDS = 60.0
WRITE_AT_BYTES = 1 << 20
MAX_BYTES = 8 << 20
LAST_WRITE_SECONDS = 10.0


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
