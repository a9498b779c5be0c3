"""All tenants' rows as one summary, small enough for XCom and free of personal data."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from memory_lifecycle import clock
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.model.rows import REASONS, RunRow
from memory_lifecycle.model.run import Run

log = logging.getLogger(__name__)


def report(
    run: Run,
    rows: Mapping[str, RunRow | None],
    problems: Sequence[str] = (),
    heads: Mapping[str, str] = {},
    fleets: Mapping[str, object] = {},
) -> dict[str, Any]:
    """`problems` belong to no tenant. A fleet has its total among `rows`, and its members in `fleets`."""
    failed = [name for name, row in rows.items() if row and row.outcome == "failed"]
    return {
        "run_id": run.id,
        "date": run.date.isoformat(),
        "at": clock.now().isoformat(),
        "source": run.source,
        "outcome": "failed" if failed or problems else "success",
        "problems": list(problems),
        "tenants": {name: msgspec.to_builtins(row) for name, row in rows.items() if row},
        "reasons": {
            reason: REASONS[reason]
            for reason in sorted({key.rpartition("/")[2] for row in rows.values() if row for key in row.decisions})
            if reason in REASONS
        },
        "audit_heads": dict(heads),
        "fleets": msgspec.to_builtins(fleets),
    }


def lasting(deployment: Deployment, run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    """A backfill can take over a night's run in Airflow, XComs and all. Its page must go on telling of the night."""
    root, path = deployment.folder(deployment.config.lake), f"reports/date={run.date}/{run.slug}.json"
    if not run.is_live:
        with dispensable():
            if night := root.load(path, dict[str, Any]):
                return night | {"replayed": summary["outcome"]}
        return summary
    try:
        root.save(path, summary)
    except (LifecycleError, OSError) as error:  # a broken lake is when the page matters most
        log.warning("The report could not be kept, so a backfill of this run would replace it: %s", describe(error))
    return summary


def audit_heads(deployment: Deployment, tenants: Iterable[str]) -> dict[str, str]:
    """The head of each audit chain that can be read. Kept outside the lake, it shows if the chain is rewritten."""
    heads = {}
    for name in (name for name in tenants if name not in deployment.config.fleets):
        with suppress(LifecycleError, OSError):  # the tenant's own row says what is wrong with its lake
            if head := deployment.tables(name).chain.head():
                heads[name] = head.digest
    return heads
