"""Writes the tenant's row in `runs`, however its steps ended."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from typing import Any

import msgspec
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake.audit import REMOVALS
from memory_lifecycle.lake.catalog import VANISHED
from memory_lifecycle.lake.rows import RunRow
from memory_lifecycle.steps import review
from memory_lifecycle.steps.changes.journal import Journal
from memory_lifecycle.steps.changes.verdicts import REASONS
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import Snapshot, Summary, Work, Workload
from memory_lifecycle.steps.context.workspace import Workspace

log = logging.getLogger(__name__)


def audit(workspace: Workspace, run: Run, failed_steps: Sequence[str] = ()) -> RunRow | None:
    """`failed_steps` names what the caller saw fail: a step that was killed left no summary."""
    work = Work(workspace, run)
    snapshot = work.get(Snapshot)
    source = snapshot.source if snapshot else "live" if run.is_live else "replay"
    name = run.slug if source == "live" else "run"
    summaries = work.summaries()
    if not snapshot and "inventory" not in failed_steps and not any(s.error for s in summaries.values()):
        # Audited already, and its working copy is gone.
        return workspace.runs.read(run.date, "live", run.slug) or workspace.runs.read(run.date, source, name)

    row = _from_summaries(workspace, run, summaries, failed_steps)
    written = workspace.runs.read(run.date, source, name) if source == "live" and not run.is_live else None
    if written and written.seconds == row.seconds:
        row = written  # cleared too late for any step to run again, so what it did that night stands
    else:
        if source == "live":
            _add_changes(workspace, run, row, work.get(Workload))
        row.outcome = "failed" if row.failed_steps or row.problems else "success"
        workspace.runs.write(run.date, source, name, row)
    if not row.failed_steps or not run.is_live:  # no retry can need the working copy
        with workspace.lease() if source == "live" else nullcontext():
            work.folder.delete(["snapshot.json"])
            work.folder.clear()
    log.info("%s audit: %s, %d -> %d records", workspace.name, row.outcome, row.records_before, row.records_after)
    return row


def _from_summaries(
    workspace: Workspace, run: Run, summaries: dict[str, Summary], failed_steps: Sequence[str]
) -> RunRow:
    tenant = workspace.tenant
    errors = dict.fromkeys(failed_steps, "stopped before it could report")
    errors |= {step: summary.error for step, summary in summaries.items() if summary.error}
    values: dict[str, Any] = dict(sum((Counter(summary.spent) for summary in summaries.values()), Counter[str]()))
    for summary in summaries.values():
        values |= summary.figures
    values |= {
        "run_id": run.id,
        "outcome": "",
        "records_after": values.get("records_before", 0),
        "mode": tenant.mode,
        "scorer": tenant.scorer,
        "policy_version": tenant.policy_version,
        "threshold": tenant.threshold,
        "consolidate_below": tenant.consolidate_below,
        "started_at": min((summary.started_at for summary in summaries.values()), default=clock.now()),
        "finished_at": clock.now(),
        "failed_steps": list(errors),
        "problems": [f"{step}: {error}" for step, error in errors.items()]
        + [p for s in summaries.values() for p in s.problems],
        "notes": [note for summary in summaries.values() for note in summary.notes],
        "seconds": {step: round(summary.seconds, 3) for step, summary in summaries.items()},
    }
    return msgspec.convert(values, RunRow)


def _add_changes(workspace: Workspace, run: Run, row: RunRow, workload: Workload | None) -> None:
    with workspace.lease(), workspace.erasing():
        try:
            Journal(workspace).settle()
        except (LifecycleError, OSError) as error:
            row.problems.append(f"the outcome of a batch is still unknown: {describe(error)}")
        _count_changes(workspace, run, row, workload)
        _reconcile(workspace, row)
    row.pending_reviews = len(review.pending(workspace))


def _count_changes(workspace: Workspace, run: Run, row: RunRow, workload: Workload | None) -> None:
    actions = workspace.actions.table(run.date, run.date).filter(pc.field("run_id") == run.id).to_pandas()
    done = actions[actions.status == "done"]
    removed = done[done.action.isin(REMOVALS[:2])].drop_duplicates("record_id")
    row.pruned = int((removed.reason == "low_score").sum())
    row.consolidated = int(removed.reason.isin(REASONS.values()).sum())
    row.expired = len(removed) - row.pruned - row.consolidated
    row.created = int((done.action == "create").sum())
    row.failed_records = len(set(actions.record_id[actions.status == "failed"].dropna()) - set(done.record_id))
    row.refused |= actions.reason[actions.action == "consolidate"].value_counts().to_dict()
    since = done[done["at"] >= row.started_at]  # a run that was cleared has counted its records afresh
    left = removed[removed["at"] >= row.started_at]
    row.records_after = row.records_before - len(left) + int((since.action == "create").sum())
    if workload:
        row.overdue = sum(workload.expire.values()) - int(left.reason.isin(workload.expire).sum())


def _reconcile(workspace: Workspace, row: RunRow) -> None:
    """Holds three sources against each other: the last row of `runs`, `actions` and the catalog."""
    previous = next((r for r in reversed(workspace.runs.recent(2)) if r.run_id != row.run_id), None)
    row.finished_at = clock.now()
    since = previous.finished_at if previous else clock.midnight(date(1970, 1, 2))
    catalog = workspace.catalog().columns("key", "first_seen", "gone", "gone_reason")
    removals = workspace.actions.table(since.date() - clock.DAY).filter(
        pc.field("action").isin(REMOVALS) & (pc.field("status") == "done") & (pc.field("at") > since)
    )
    row.opening = previous.closing if previous else 0
    row.added = int((catalog.first_seen > since).sum())
    row.removed = len(pc.unique(removals["record_id"].drop_null()))
    row.vanished = int(((catalog.gone > since) & (catalog.gone_reason == VANISHED)).sum())
    row.closing = int(catalog.gone.isna().sum())
    if not row.balances:
        row.problems.append(
            f"the books do not balance: {row.opening} + {row.added} added - {row.removed} removed "
            f"- {row.vanished} vanished is not {row.closing}"
        )
