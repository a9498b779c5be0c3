"""What the two kinds of log have in common: how a file is unpacked, and what reading it gives."""

import codecs
from collections.abc import Callable
from contextlib import suppress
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
        try:
            data = _gunzip(data)
        except OSError:
            raise UnreadableError("damaged gzip data") from None
    check_size(len(data))
    return data.removeprefix(codecs.BOM_UTF8)


def _gunzip(data: bytes) -> bytes:
    """One call into a buffer of the size that the trailer claims is fastest, but files can be joined or padded."""
    if 0 < (claimed := int.from_bytes(data[-4:], "little")) <= MAX_BYTES:
        with suppress(OSError):
            return bytes(pa.decompress(data, claimed, "gzip", asbytes=True))
    return bytes(pa.CompressedInputStream(pa.BufferReader(data), "gzip").read(MAX_BYTES + 1))
