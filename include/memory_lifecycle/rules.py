"""Rule tables, in which each line is an outcome and whether it applies; and the figures and lists in messages."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


def applying(rules: Mapping[T, object]) -> list[T]:
    return [outcome for outcome, applies in rules.items() if applies]


def first_applying(rules: Mapping[T, object]) -> T | None:
    return next(iter(applying(rules)), None)


def some_of(names: Sequence[object], most: int = 3) -> str:
    shown = ", ".join(map(str, names[:most]))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def plural(count: int, one: str, many: str = "") -> str:
    """Such as `1 record` and `1,200 records`, or with `many` `1 record waits` and `2 records wait`."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or f'{one}s'}"


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:z,.2f}".replace("$-", "-$")
