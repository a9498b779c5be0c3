"""What a check says, and how one that breaks is kept from hiding the others."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from memory_lifecycle.errors import describe

Status = Literal["ok", "warning", "failed", "skipped"]


class Result(NamedTuple):
    status: Status
    detail: str
    fix: str | None = None


class Finding(Struct, frozen=True):
    check: str
    subject: str
    status: Status
    detail: str
    fix: str | None


def attempt(check: str, subject: str, look: Callable[[], Result], fix: str) -> Finding:
    """`fix` is for when `look` raises."""
    try:
        return Finding(check, subject, *look())
    except OSError as error:
        return Finding(check, subject, "failed", error.strerror or type(error).__name__, fix)
    except Exception as error:
        return Finding(check, subject, "failed", describe(error), fix)
