"""What the two kinds of log have in common: how a file is unpacked, and what reading it gives."""

import codecs
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.model.rows import Access

MAX_BYTES = 64 << 20  # CloudTrail's own limit is 50 MB
MAX_EVENTS = 250_000


class UnreadableError(LifecycleError):
    pass


class TooLargeError(UnreadableError):
    pass


@dataclass
class Parsed:
    accesses: list[Access] = field(default_factory=list)
    searched: set[tuple[date, str]] = field(default_factory=set)  # days on which the trail shows a memory's searches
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


def unpack(data: bytes) -> bytes:
    # A browser unzips what it downloads from S3 and keeps the name, so the name says nothing.
    if data.startswith(b"\x1f\x8b"):
        try:
            # A buffer of the size that the trailer claims takes half the time of one for the limit.
            claimed = min(int.from_bytes(data[-4:], "little"), MAX_BYTES)
            file = pa.CompressedInputStream(pa.BufferReader(data), "gzip")  # unlike `gzip`, it lets go of the GIL
            data = file.read(claimed) + file.read(MAX_BYTES + 1 - claimed)
        except OSError:
            raise UnreadableError("damaged gzip data") from None
    check_size(len(data))
    return data.removeprefix(codecs.BOM_UTF8)
