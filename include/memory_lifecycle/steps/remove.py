"""The three steps that remove records: `expire` by TTL, then `archive` and `delete` by score."""

from collections.abc import Iterator

import pyarrow.compute as pc

from memory_lifecycle.consolidation.marks import Marks
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.rows import Planned
from memory_lifecycle.steps.changes.batches import Sender
from memory_lifecycle.steps.changes.guard import Guard
from memory_lifecycle.steps.changes.intents import Change
from memory_lifecycle.steps.changes.journal import writing
from memory_lifecycle.steps.changes.lapse import destroy_lapsed_copies
from memory_lifecycle.steps.context.plan import Plan, removal_step
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import PLAN, Summary
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.standing import Answers


def expire(workspace: Workspace, run: Run) -> Summary | None:
    plan = Plan.of(workspace, run)
    return _remove(plan, "expire") if plan and (plan.workload.expire or plan.workload.lapsed_copies) else None


def archive(workspace: Workspace, run: Run) -> Summary | None:
    plan = Plan.of(workspace, run)
    return _remove(plan, "archive") if plan and plan.workload.archive else None


def delete(workspace: Workspace, run: Run) -> Summary | None:
    plan = Plan.of(workspace, run)
    return _remove(plan, "delete") if plan and plan.workload.delete else None


def _remove(plan: Plan, step: str) -> Summary | None:
    if not plan.acts:
        return None
    workspace, sender = plan.workspace, Sender(plan.workspace, plan.run)
    with plan.work.step(step) as summary:
        _, approver = plan.authorise()
        if step != "expire":
            _require_consolidation(plan)
        with writing(workspace) as check_lease:
            guard = Guard(workspace, plan.run, plan.snapshot.as_of, check_lease)
            sender.send_guarded(_changes(plan, step, approver), guard)
            lapsed = step == "expire" and plan.workload.lapsed_copies and destroy_lapsed_copies(workspace, plan.run)
        sender.raise_failures()
        summary.line = f"{sender}; {lapsed} archive copies lapsed" if lapsed else str(sender)
    return summary


def _require_consolidation(plan: Plan) -> None:
    """Marking a failed `consolidate` as a success in Airflow must not let pruning through."""
    summary = plan.work.summary("consolidate")
    if plan.workload.compare and (not summary or summary.error):
        raise RefusedError("consolidation has not succeeded in this run, so nothing is pruned")


def _changes(plan: Plan, step: str, approver: str | None) -> Iterator[Change]:
    workspace, tenant = plan.workspace, plan.workspace.tenant
    marks = Marks(workspace.private("marks"), tenant.consolidation)
    answers = Answers(workspace, plan.snapshot.as_of).by_content
    pending = pc.field("decision").isin(["expire", "prune"]) & ~among("record_id", plan.dealt_with())
    for batch in plan.work.batches(PLAN):
        due = batch.filter(pending).to_pandas()
        due = due[removal_step(due, tenant) == step]
        if step != "expire" and tenant.consolidation.enabled:
            due = due[marks.is_cleared(due, plan.run.id)]
        # In order of owner, a batch needs fewer archive files.
        for record in parquet.to_rows(Planned, due.sort_values(["actor", "namespace", "record_id"])):
            action = workspace.action(
                plan.run,
                record.disposal if tenant.mode == "live" else "archive",
                "done",
                record.reason,
                record.record_id,
                content_hash=record.content_hash,
                operator=answers[record.content_hash].operator if record.reason == "reviewed" else plan.run.operator,
                detail=approver and f"approved by {approver}",
            )
            yield Change(action, record)
