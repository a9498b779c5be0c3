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


class Spool:
    """What does not fit or cannot be written is dropped: a search without its line is only blind again."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """A forked child starts afresh: the lines are its parent's to write, and the thread did not come along."""
        self._lines: dict[tuple[Destination, str], list[str]] = {}
        self._size = self._dropped = 0
        # Reentrant, because a signal handler may flush in the middle of either.
        self._adding, self._writing = threading.RLock(), threading.RLock()
        self._filling = threading.Event()
        self._writer: threading.Thread | None = None

    def add(self, destination: Destination, folder: str, entry: dict[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":")) + "\n"
        with self._adding:
            if self._size + len(line) > MAX_BYTES:
                self._dropped += 1
                return
            self._lines.setdefault((destination, folder), []).append(line)
            self._size += len(line)
            if self._size >= WRITE_AT_BYTES:
                self._filling.set()
            if self._writer is None:
                self._writer = threading.Thread(target=self._keep_writing, name="memory-usage-log", daemon=True)
                self._writer.start()

    def flush(self) -> bool:
        with self._writing:
            with self._adding:
                batches, dropped = self._lines, self._dropped
                self._lines, self._size, self._dropped = {}, 0, 0
                self._filling.clear()
            if dropped:
                log.warning("Dropped %d log lines: they came faster than they could be written", dropped)
            written = [_write(destination, folder, lines) for (destination, folder), lines in batches.items()]
            return all(written) and not dropped

    def _keep_writing(self) -> None:
        while True:
            self._filling.wait(WRITE_EVERY_SECONDS)
            self.flush()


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
