"""What a page is asked to show. It is the page's address too, so a user goes by a keyed id."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from memory_lifecycle import clock
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import UsageError
from memory_lifecycle.pages.blocks import ROWS

T = TypeVar("T")
OF_A_TENANT = ("tenant", "records", "record", "user", "review", "merges", "audit", "receipt")
PAGES = (*OF_A_TENANT, "report", "holds", "erasures", "registry")


class Query(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tenant: str = ""
    record: str = ""
    user: str = ""
    receipt: Annotated[str, Meta(pattern=r"^[\w-]*$")] = ""
    kind: str = ""
    label: str = ""
    age: str = ""
    state: Literal["", "live", "packed", "archived", "gone", "held", "any", "answered"] = ""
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


def period(first: date | None, last: date | None, days: int, ending: int = 0) -> tuple[date, date]:
    """Unless given, it has so many `days`, and ended so many days ago."""
    last = last or max(clock.today() - ending * clock.DAY, first or date.min)
    if first and first > last:
        raise UsageError(f"the first day, {first}, is after the last, {last}")
    return first or last - min((days - 1) * clock.DAY, last - date.min), last
