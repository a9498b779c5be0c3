"""What Python programs can call. It needs the `pipeline` extra."""

from collections.abc import Iterable
from pathlib import Path

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import load_config
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance.erase import Receipt
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run

__all__ = ["LifecycleError", "Receipt", "erase"]


def erase(
    tenant: str, actors: str | Iterable[str], *, operator: str, confirm: bool = False, config: str | Path | None = None
) -> list[Receipt]:
    """Erases users, and returns a receipt for each distinct one, in order. Without `confirm`, a preview."""
    names = [actors] if isinstance(actors, str) else list(actors)
    tables = Tables.open(loaded := load_config(config), tenant)
    return erasing.erase(
        tables, Memory.of(tables.settings, loaded.rates), Run.by_hand("erase", operator), names, confirm
    )
