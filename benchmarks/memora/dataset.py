"""A Memora file as records, and the labels that say what should become of them."""

import gzip
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal

import msgspec

from memory_lifecycle.errors import UsageError

AMOUNT_CATEGORIES = ("food_expenses", "step_tracker")

Saying = tuple[str, str]


class Operation(msgspec.Struct):
    persona: str
    session_id: int
    date: date
    session_type: str
    operation: Literal["add", "update", "delete"]
    operation_details: dict[str, Any]
    memory_turns: list[str]


@dataclass(frozen=True)
class Line:
    """All that the product is told of a conversation."""

    persona: str
    day: date
    session: int
    text: str

    @property
    def saying(self) -> Saying:
        """The date and text, by which the line can be recognised in a prompt."""
        return self.day.isoformat(), self.text


@dataclass(frozen=True)
class Labels:
    replacements: dict[Line, Line]  # by superseded preference
    current: set[Line]  # preferences that nothing supersedes
    amounts: set[Line]  # expenses and step counts
    items: dict[Line, str] = field(default_factory=dict)  # what each preference is about
    # Those of `current` that retract a preference which a later line takes up again, so that they are no longer true.
    overturned: set[Line] = field(default_factory=set)


def read(path: Path) -> list[Operation]:
    """In the order in which they happened."""
    try:
        data = path.read_bytes()
        operations = msgspec.json.Decoder(Operation).decode_lines(
            gzip.decompress(data) if path.suffix == ".gz" else data
        )
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise UsageError(f"cannot read {path} as a Memora file: {error}") from None
    if not operations:
        raise UsageError(f"{path} has no lines")
    return sorted(operations, key=lambda operation: (operation.date, operation.session_id))


def line_of(operation: Operation) -> Line:
    return Line(operation.persona, operation.date, operation.session_id, " ".join(operation.memory_turns))


def labels_of(operations: list[Operation]) -> Labels:
    labels = Labels({}, set(), set())
    live, retracted = dict[tuple[str, str, str], Line](), dict[tuple[str, str, str], Line]()
    for operation in operations:
        line, details = line_of(operation), operation.operation_details
        if details.get("category") in AMOUNT_CATEGORIES and operation.operation == "add":
            labels.amounts.add(line)
        if operation.session_type != "preference":
            continue
        labels.current.add(line)
        topic, item = (operation.persona, details["subcategory"]), details["item"]
        labels.items[line] = item
        if operation.operation != "add" and (old := live.pop((*topic, details.get("old_item") or item), None)):
            labels.replacements[old] = line
            labels.current.remove(old)
        if operation.operation == "delete":
            retracted[(*topic, item)] = line
            continue
        live[(*topic, item)] = line
        if retraction := retracted.pop((*topic, item), None):
            labels.overturned.add(retraction)
    return labels
