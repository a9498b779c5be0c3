"""What Python programs can call. It needs the `pipeline` extra."""

from collections.abc import Iterable
from pathlib import Path

from memory_lifecycle.config import load_config
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.steps import erase as erasing
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.erase import Receipt

__all__ = ["LifecycleError", "Receipt", "erase"]


def erase(
    tenant: str, actors: str | Iterable[str], *, operator: str, confirm: bool = False, config: str | Path | None = None
) -> list[Receipt]:
    """Erases users, and returns a receipt for each distinct one, in order. Without `confirm`, a preview."""
    names = [actors] if isinstance(actors, str) else list(actors)
    return erasing.erase(Workspace(load_config(config), tenant), Run.by_hand("erase", operator), names, confirm)
