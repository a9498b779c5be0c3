"""Rule tables, in which each line is an outcome and whether it applies; and the lists that messages make of them."""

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
