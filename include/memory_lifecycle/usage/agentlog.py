"""From an agent's usage log to accesses. `memory_lifecycle.agent.tracking` writes the lines."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from memory_lifecycle.decoding import decoder
from memory_lifecycle.model.rows import USE, Access, record_key
from memory_lifecycle.usage.cloudtrail import OPERATIONS
from memory_lifecycle.usage.logfile import MAX_EVENTS, Parsed, check_count

Id = Annotated[str, Meta(min_length=1)]

MAX_NAMED = 10  # malformed lines of one file
SPELLINGS = {spelling.lower(): short for name, short in OPERATIONS.items() for spelling in (name, short)} | {USE: USE}


class Line(Struct, gc=False):
    request_id: Id
    at: Annotated[datetime, Meta(tz=True)]
    memory_id: Id
    operation: str
    record_ids: list[Id]  # the best hit first
    scores: list[float | None] | None = None


_LINE = decoder(Line)
_ARRAY = decoder(list[Raw])
_WHOLE_LINE = re.compile(rb'(?:[^\r\n]++|(?<!})[\r\n]++(?=[ \t]*+["\]}]|[ \t]++[-\dn]))++')  # `jq .` breaks them


def read_log(data: bytes) -> Parsed:
    # Each line has about as many commas for its fields as for its ids, and as many again if it has their scores.
    lines = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    calls = min(data.count(b'"record_ids"'), data.count(b",") // 4)
    ids = (data.count(b",") - 4 * calls) // (2 if b'"scores"' in data else 1)
    check_count(max(lines, calls) + ids, MAX_EVENTS, "lines and record ids")
    parsed = Parsed(causes=[] if data else ["all of it: the file is empty, so it may have been cut short"])
    for place, text in _calls(data):
        try:
            parsed.accesses += _accesses(_LINE.decode(text))
        except (ValueError, msgspec.DecodeError, RecursionError, OverflowError) as error:
            parsed.malformed += 1
            if parsed.malformed <= MAX_NAMED:
                parsed.causes.append(f"{place}: {'not UTF-8' if isinstance(error, UnicodeError) else error}")
    return parsed


def _calls(data: bytes) -> Iterator[tuple[str, bytes | Raw]]:
    """Each with its place in the file, which has a call on each line or is one JSON array of them."""
    try:
        entries = _ARRAY.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        data, number, counted = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), 1, 0
        for found in _WHOLE_LINE.finditer(data):
            number, counted = number + data.count(b"\n", counted, found.start()), found.start()
            if found[0].strip():
                yield f"line {number}", found[0]
    else:
        yield from ((f"entry {number}", entry) for number, entry in enumerate(entries, 1))


def _accesses(line: Line) -> list[Access]:
    if not (operation := SPELLINGS.get(line.operation.strip().lower())):
        raise ValueError("`operation` must be get, list, retrieve or use")
    scores = line.scores or [None] * len(line.record_ids)
    if len(scores) != len(line.record_ids):
        raise ValueError("`scores` must have one entry for each of `record_ids`")
    call = (line.at.astimezone(UTC), line.memory_id.rpartition("/")[2], operation, "log", line.request_id)
    reads = [
        Access(f"{line.request_id}:{name}", *call, name, record_key(name), score=score)
        for name, score in zip(line.record_ids, scores, strict=True)
    ]
    if operation == "retrieve":
        for rank, read in enumerate(reads, 1):
            read.rank = rank
    if operation == USE:  # it may bear the id of the search that found the record, and must not pass for that
        return [msgspec.structs.replace(read, event_id=f"{read.event_id}:{USE}", request_id=None) for read in reads]
    # A search that found nothing needs a row too, or it would stay blind.
    return reads or [Access(f"{line.request_id}:", *call)]
