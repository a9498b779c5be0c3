"""A list of users as a legal department sends it: lines, a spreadsheet's CSV, or cells pasted from one."""

import csv
import io
import re
from pathlib import Path

from memory_lifecycle.errors import UsageError
from memory_lifecycle.jobs.fields import trimmed
from memory_lifecycle.model.namespaces import checked_actor

MAX_BYTES = 4 << 20
HEADING = re.compile(r"actors?|(actor|user)[ _-]?ids?", re.IGNORECASE)
DOUBTFUL = re.compile(r"(user|user[ _-]?name|id|name|e-?mail|customer|subject)s?", re.IGNORECASE)  # or an id, or a role
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")


def actors_from(file: Path) -> list[str]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{file} is larger than 4 MiB")
    if not (actors := actors_in(data.decode("utf-8-sig", "replace"))):  # only the ids need to be readable
        raise UsageError(f"{file} has no id")
    return actors


def actors_in(text: str) -> list[str]:
    """A single column needs no heading. Among several, the ids' has one such as `actor` or `User ID`."""
    if "\0" in text:
        raise UsageError("the list is not UTF-8 text; save it as CSV UTF-8")
    if not (rows := _rows(text)):
        return []
    first = rows[min(rows)]
    if (column := _column(first)) is not None:
        del rows[min(rows)]
    elif any(any(row[1:]) for row in rows.values()):
        raise UsageError(
            "the list has several columns, so its first line must head the ids `actor`, with no title above"
        )
    elif DOUBTFUL.fullmatch(first[0]):
        raise UsageError(f"line {min(rows)} could be a heading or an id; head the list `actor`")
    for line, row in rows.items():
        if why := _flaw(row, column or 0, len(first)):
            raise UsageError(f"line {line} {why}")
    return [row[column or 0] for row in rows.values()]


def _rows(text: str) -> dict[int, list[str]]:
    """By line, those that have anything."""
    first = next(filter(trimmed, text.splitlines()), "")
    separator = max(",;\t", key=re.sub(r'"[^"]*"', "", first).count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, list(map(trimmed, row))) for row in reader]
    except csv.Error:
        raise UsageError(f"line {reader.line_num} is not valid CSV; look for a stray quotation mark") from None
    return {line: row for line, row in rows if any(row)}


def _column(first: list[str]) -> int | None:
    if len(places := [place for place, cell in enumerate(first) if HEADING.fullmatch(cell)]) > 1:
        raise UsageError("two columns are headed as ids; head only one `actor`")
    return places[0] if places else None


def _flaw(row: list[str], column: int, width: int) -> str | None:
    if any(row[width:]):
        return "has more cells than the first"
    if not any(row[column : column + 1]):
        return "has no id"
    if ROUNDED.fullmatch(row[column]):
        return "has a number that the spreadsheet has rounded; format the column as text, and enter the ids again"
    if "\ufffd" in row[column]:
        return "has an id that is not UTF-8; save the list as CSV UTF-8"
    try:
        checked_actor(row[column])
    except UsageError as error:
        return f"cannot be an id: {error}"
    return None
