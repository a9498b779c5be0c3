"""From an agent's usage log to accesses. `memory_lifecycle.agent.tracking` writes the lines."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from memory_lifecycle.model.rows import Access, record_key
from memory_lifecycle.usage.logfile import MAX_EVENTS, Parsed, check_count

Id = Annotated[str, Meta(min_length=1)]


class Line(Struct, gc=False):
    request_id: Id
    at: Annotated[datetime, Meta(tz=True)]
    memory_id: Id
    operation: Literal["get", "list", "retrieve"]
    record_ids: list[Id]


_LINE = msgspec.json.Decoder(Line)
_BREAK_INSIDE_A_LINE = re.compile(rb'(?<![}\r\n])[\r\n]++(?=[ \t]*+["\]}])')  # as `jq .` leaves them


def read_log(data: bytes) -> Parsed:
    lines = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    fields = min(lines, data.count(b'"record_ids"')) * (len(Line.__struct_fields__) - 1)
    check_count(lines + data.count(b",") - fields, MAX_EVENTS, "lines and record ids")
    parsed = Parsed()
    for text in filter(bytes.strip, _BREAK_INSIDE_A_LINE.sub(b"", data).splitlines()):
        try:
            parsed.accesses += _accesses(_LINE.decode(text))
        except (msgspec.DecodeError, UnicodeError, RecursionError, OverflowError):
            parsed.malformed += 1
    return parsed


def _accesses(line: Line) -> list[Access]:
    call = (line.at.astimezone(UTC), line.memory_id, line.operation, "log", line.request_id)
    reads = [Access(f"{line.request_id}:{name}", *call, name, record_key(name)) for name in line.record_ids]
    # A search that found nothing needs a row too, or it would stay blind.
    return reads or [Access(f"{line.request_id}:", *call)]
