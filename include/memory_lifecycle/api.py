"""What Python programs can call. It needs the `pipeline` extra. Without `confirm`, a change is only previewed."""

from collections.abc import Iterable
from pathlib import Path

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance import correct as correcting
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance import export as exporting
from memory_lifecycle.governance import forget as forgetting
from memory_lifecycle.governance.erase import Receipt
from memory_lifecycle.governance.export import Export
from memory_lifecycle.governance.forget import Result
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run

__all__ = ["Export", "LifecycleError", "Receipt", "Result", "correct", "erase", "export", "forget"]

Ids = str | Iterable[str]
ConfigFile = str | Path | None


def erase(
    tenant: str,
    actors: Ids,
    *,
    operator: str,
    confirm: bool = False,
    config: ConfigFile = None,
    include: Ids = (),
    dismiss: Ids = (),
    reference: str | None = None,
) -> list[Receipt]:
    """Erases users, and returns a receipt for each distinct one, in order. `include` and `dismiss` name leftovers."""
    opened = _opened(config, tenant, "erase", operator)
    return erasing.erase(*opened, _listed(actors), confirm, _listed(include), _listed(dismiss), reference)


def export(tenant: str, actor: str, *, operator: str, config: ConfigFile = None, include: Ids = ()) -> Export:
    """All that is held on one user, text included."""
    return exporting.export(*_opened(config, tenant, "export", operator), actor, _listed(include))


def forget(
    tenant: str, records: Ids, *, operator: str, confirm: bool = False, config: ConfigFile = None, destroy: bool = False
) -> list[Result]:
    """Removes records, and returns a result for each distinct one, in order. `destroy` leaves no archive copy."""
    return forgetting.forget(*_opened(config, tenant, "forget", operator), _listed(records), confirm, destroy)


def correct(
    tenant: str, record: str, text: str, *, operator: str, confirm: bool = False, config: ConfigFile = None
) -> Result:
    """Replaces a record with one that has this text."""
    return correcting.correct(*_opened(config, tenant, "correct", operator), record, text, confirm)


def _opened(config: ConfigFile, tenant: str, purpose: str, operator: str) -> tuple[Tables, Memory, Run]:
    return *Deployment.load(config).tenant(tenant), Run.by_hand(purpose, operator)


def _listed(given: Ids) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
