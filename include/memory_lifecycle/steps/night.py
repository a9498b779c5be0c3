"""The nightly steps in one process, in the DAG's order and under its rules."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec

from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake.audit import day_of
from memory_lifecycle.lake.rows import RunRow
from memory_lifecycle.steps.audit import audit
from memory_lifecycle.steps.choose import choose
from memory_lifecycle.steps.consolidate import consolidate
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import Snapshot, UnexpectedError
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.inventory import inventory
from memory_lifecycle.steps.remove import archive, delete, expire
from memory_lifecycle.steps.score import score

log = logging.getLogger(__name__)

STEPS: dict[str, Callable[[Workspace, Run], Any]] = {
    "inventory": inventory,
    "score": score,
    "choose": choose,
    "expire": expire,
    "consolidate": consolidate,
    "archive": archive,
    "delete": delete,
}


def night(workspace: Workspace, run: Run) -> RunRow:
    """Stops at the first step that fails, and always audits. A run that was killed is finished, not begun again."""
    killed = _killed_run(workspace, run)
    run, failed = killed or run, []
    for name, step in list(STEPS.items())[bool(killed) :]:
        try:
            step(workspace, run)
        except Exception as error:
            surprise = isinstance(error, UnexpectedError) or not isinstance(error, LifecycleError)
            log.error("%s %s failed: %s", workspace.name, name, describe(error), exc_info=surprise)
            failed.append(name)
            break
    row = audit(workspace, run, failed)
    assert row
    return row


def _killed_run(workspace: Workspace, run: Run) -> Run | None:
    """A run started the same way, under the same policy, that took its inventory and never got to its audit."""
    folder, purpose = workspace.private("work"), run.id.partition("__")[0]
    for path in folder.paths() if run.is_live else ():
        if path.endswith("/snapshot.json"):
            snapshot = msgspec.json.decode(folder.read(path), type=Snapshot)
            earlier = replace(run, id=snapshot.run_id, date=day_of(path), due=snapshot.as_of)
            same = earlier.id.startswith(f"{purpose}__") and snapshot.policy_version == workspace.tenant.policy_version
            if (
                same
                and snapshot.source == "live"
                and earlier.is_live
                and not workspace.runs.read(earlier.date, "live", earlier.slug)
            ):
                return earlier
    return None
