"""What a page is asked to show. It is the page's address too, so a user goes by a keyed id."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from memory_lifecycle.console.blocks import ROWS
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import UsageError

T = TypeVar("T")


class Query(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tenant: str = ""
    record: str = ""
    user: str = ""
    receipt: Annotated[str, Meta(pattern=r"^[\w-]*$")] = ""
    kind: str = ""
    label: str = ""
    age: str = ""
    state: Literal["", "live", "packed", "archived", "gone", "any"] = ""
    run: str = ""
    day: date | None = None  # of the run
    done: Literal[
        "", "expired", "pruned", "consolidated", "created", "restored", "archived", "deleted", "packed", "unpacked"
    ] = ""
    decision: str = ""
    reason: str = ""
    band: Annotated[int, Meta(ge=0, lt=20)] | None = None  # of the scores' histogram
    spared: bool = False  # the run decided so, and it did not go by that rule
    action: str = ""
    first: date | None = None
    last: date | None = None
    offset: Annotated[int, Meta(ge=0)] = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Query":
        values = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        try:
            return convert({k: v for k, v in values.items() if v not in ("", None)}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"this page cannot be asked for that: {error}") from None

    def part(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.offset : self.offset + ROWS]
