"""The nightly steps in one process, in the DAG's order and under its rules."""

import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake.table import day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.audit import audit
from memory_lifecycle.nightly.choose import choose
from memory_lifecycle.nightly.consolidate import consolidate
from memory_lifecycle.nightly.inventory import inventory
from memory_lifecycle.nightly.probe import probe
from memory_lifecycle.nightly.remove import archive, delete, expire
from memory_lifecycle.nightly.run_folder import FILES, Snapshot, UnexpectedError
from memory_lifecycle.nightly.score import score
from memory_lifecycle.nightly.sweep import sweep

log = logging.getLogger(__name__)


Step = Callable[[Tables, Memory, Run], object]
STEPS: dict[str, Step] = {
    step.__name__: step for step in (sweep, inventory, score, choose, expire, consolidate, archive, delete, probe)
}


def night(tables: Tables, memory: Memory, run: Run) -> RunRow:
    """It always audits. A killed run is finished, not begun again."""
    with tables.leased("night-tenant") if run.is_live else nullcontext():  # so one that is not audited is dead
        killed = _killed_run(tables, run)
        run, failures = killed or run, dict[str, Exception]()
        steps = {name: step for name, step in STEPS.items() if not (killed and name == "inventory")}
        take_steps(tables, memory, run, steps, failures)
        tables.lake.root.check_leases()  # else another process has finished this run
        row = audit(tables, memory, run, described(failures))
    assert row
    return row


def take_steps(
    tables: Tables, memory: Memory, run: Run, steps: Mapping[str, Step], failures: dict[str, Exception]
) -> None:
    """Adds to `failures`. Any but that of `sweep` stops all the steps that follow, except `probe`."""
    for name, step in steps.items():
        try:
            if name == "probe" or failures.keys() <= {"sweep"}:
                step(tables, memory, run)
        except Exception as error:
            surprise = isinstance(error, UnexpectedError) or not isinstance(error, LifecycleError)
            log.error("%s %s failed: %s", tables.name, name, describe(error), exc_info=surprise)
            failures[name] = error


def described(failures: Mapping[str, Exception]) -> dict[str, str]:
    return {name: describe(error) for name, error in failures.items()}


def _killed_run(tables: Tables, run: Run) -> Run | None:
    """A run started the same way, under the same policy, that took the last inventory and never got to its audit."""
    folder, purpose = tables.private("work"), run.id.partition("__")[0]
    for path in folder.paths() if run.is_live else ():
        if path.endswith(FILES[Snapshot]) and (day := day_of(path)) and (snapshot := folder.load(path, Snapshot)):
            earlier = replace(run, id=snapshot.run_id, date=day, due=snapshot.as_of)
            if (
                earlier.id.startswith(f"{purpose}__")
                and earlier.is_live
                and snapshot.policy_version == tables.settings.policy_version
                and snapshot.as_of == tables.catalog().header.last_inventory
                and not tables.runs.read(day, "live", earlier.slug)
            ):
                return earlier
    return None
