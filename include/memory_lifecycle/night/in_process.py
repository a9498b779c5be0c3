"""The nightly DAG in one process, for the `run` command. Two runs of a tenant, or of a fleet, take turns."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Tenant
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.table import day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.alert import alert
from memory_lifecycle.night.audit import audit, failure
from memory_lifecycle.night.fleet import audit as fleet_audit
from memory_lifecycle.night.fleet import choose, discover
from memory_lifecycle.night.fleet.audit import FleetNight
from memory_lifecycle.night.fleet.shard import Shard
from memory_lifecycle.night.report import audit_heads, report
from memory_lifecycle.night.run_folder import FILES, Snapshot
from memory_lifecycle.night.sequence import INVENTORY, STEPS, Attempt
from memory_lifecycle.night.sweep import look_after_lake
from memory_lifecycle.usage.ingest import catch_up

log = logging.getLogger(__name__)


class Nights(NamedTuple):
    rows: dict[str, RunRow]  # a fleet's is the total of its members'
    fleets: dict[str, FleetNight]
    report: dict[str, Any]


def nights(deployment: Deployment, run: Run, only: str | None = None) -> Nights:
    """Of all tenants and fleets, or of one. Whatever goes wrong for one is that one's alone."""
    config = deployment.config
    names = [*config.tenants, *config.fleets] if only is None else [only]
    tenants = {name: _settings(deployment, name) for name in names if name not in config.fleets}

    def ingest() -> list[str]:
        return [f"could not read {what}" for what in catch_up(deployment.reopened(), run).failures]

    failed, rows = {"catch_up": _problems(ingest)}, dict[str, RunRow]()
    for name, settings in tenants.items():
        try:
            rows[name] = night(*deployment.reopened().tenant(name), run)
        except Exception as error:
            rows[name] = failure(settings, run, error)
    fleets = {name: fleet_night(deployment, name, run) for name in names if name in config.fleets}
    rows |= {name: own.total for name, own in fleets.items()}
    if only is None:
        failed["departed"] = _problems(lambda: look_after_lake(deployment.reopened(), run))
    deployment = deployment.reopened()
    unsent = alert(deployment, run, rows, [task for task in failed if failed[task]])
    problems = [*chain.from_iterable(failed.values()), *unsent]
    details = {name: own.details for name, own in fleets.items()}
    return Nights(rows, fleets, report(run, rows, problems, audit_heads(deployment, names), details))


def night(tables: Tables, memory: Memory, run: Run) -> RunRow:
    """It always audits. A killed run is finished, not begun again."""
    with tables.leases.night() if run.is_live else nullcontext():  # so one that is not audited is dead
        killed = _killed_run(tables, run) if run.is_live else None
        attempt = Attempt(tables, memory, killed or run)
        attempt.take(*(step for step in STEPS.values() if not (killed and step is INVENTORY)))
        tables.lake.root.check_leases()  # else another process has finished this run
        row = audit(tables, memory, killed or run, attempt.failures)
    assert row
    return row


def fleet_night(deployment: Deployment, name: str, run: Run) -> FleetNight:
    """Each task leaves its failure where the audit finds it. One process needs only one shard."""
    rates = deployment.config.rates.model_copy(update={"max_active_tasks": 1})
    alone = replace(deployment, config=deployment.config.model_copy(update={"rates": rates}))

    def shard() -> Shard:
        return Shard(alone.reopened(), name, 0, replace(run, approve=None))

    tasks: dict[str, Callable[[], object]] = {
        "discover": lambda: discover.discover(alone.reopened(), name, run),
        "score": lambda: shard().score(),
        "choose": lambda: choose.choose(alone.reopened(), name, run),
        "act": lambda: shard().act(),
    }
    try:
        with alone.lake.root.leased(f"night-fleet={name}") if run.is_live else nullcontext():
            for step, task in tasks.items():
                try:
                    task()
                except Exception as error:
                    log.error("%s %s: %s", name, step, describe(error), exc_info=not isinstance(error, LifecycleError))
            return fleet_audit.audit(alone.reopened(), name, run)
    except Exception as error:
        return fleet_audit.unaudited(alone.config.fleets[name], run, error)


def _killed_run(tables: Tables, run: Run) -> Run | None:
    """A run started the same way, under the same policy, that took the last inventory and never got to its audit."""
    folder, purpose = tables.private("work"), run.id.partition("__")[0]
    for path in folder.paths():
        with dispensable():
            if path.endswith(FILES[Snapshot]) and (day := day_of(path)) and (snapshot := folder.load(path, Snapshot)):
                earlier = replace(run, id=snapshot.run_id, date=day, due=snapshot.as_of)
                if earlier.id.startswith(f"{purpose}__") and _can_be_finished(tables, earlier, snapshot):
                    return earlier
    return None


def _can_be_finished(tables: Tables, run: Run, snapshot: Snapshot) -> bool:
    is_fresh = run.is_live and snapshot.as_of == tables.any_catalog().header.last_inventory
    is_same_policy = snapshot.policy_version == tables.settings.policy_version
    return is_fresh and is_same_policy and not tables.runs.read(run.date, "live", run.slug)


def _settings(deployment: Deployment, name: str) -> Tenant:
    if not deployment.config.fleet_of(name):
        return deployment.config.tenant(name)
    tables, _ = deployment.tenant(name)
    deployment.registry.require_configured(name)
    return tables.settings


def _problems(task: Callable[[], list[str]]) -> list[str]:
    try:
        return task()
    except Exception as error:
        return [describe(error)]
