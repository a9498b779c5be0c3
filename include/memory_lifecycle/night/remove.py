"""The three steps that remove records: `expire` by TTL, then `archive` and `delete` for what is pruned."""

from collections.abc import Iterator

import pyarrow.compute as pc

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Answers
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.consolidation.marks import ComparisonCache
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance.copies import lapse
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import REMOVED
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import JUNK, Planned
from memory_lifecycle.model.run import Authority, DestroyCopy, Remove, Run
from memory_lifecycle.night.plan import Plan, removal_step
from memory_lifecycle.night.probe import take_baseline
from memory_lifecycle.night.proposals import said_by
from memory_lifecycle.night.run_folder import Summary
from memory_lifecycle.text.junk import is_junk


def expire(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    return _remove(plan, memory, "expire") if plan and (plan.counts.expire or plan.counts.early_copies) else None


def archive(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    return _remove(plan, memory, "archive") if plan and plan.counts.archive else None


def delete(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    return _remove(plan, memory, "delete") if plan and plan.counts.delete else None


def _remove(plan: Plan, memory: Memory, step: str) -> Summary | None:
    if not plan.acts:
        return None
    with plan.folder.step(step, memory.aws) as summary, writing(plan.tables, memory):
        _, approver = plan.authorise()
        if step != "expire":
            _require_consolidation(plan)
        probed = take_baseline(plan, memory) if step != "expire" else set()
        outcomes = commit(plan.tables, memory, _changes(plan, memory, step, approver, probed), plan.authority(step))
        outcomes += _destroy_packing_copies(plan, memory)
        summary.line, summary.is_paused = str(outcomes), "paused" in outcomes.statuses
        summary.put_off(outcomes.statuses["waiting"])
        if step == "expire" and plan.counts.early_copies:
            outcomes += (lapsed := lapse(plan.tables, memory, plan.run))
            summary.line += f"; {lapsed.statuses['done']} archive copies lapsed early"
        outcomes.raise_failures()
    return summary


def _destroy_packing_copies(plan: Plan, memory: Memory) -> Outcomes:
    """`delete` leaves no copy, so neither must the packing that a record has once been through."""
    tables, run = plan.tables, plan.run
    if tables.settings.mode != "live" or not tables.catalog().has_packs:
        return Outcomes()
    deleted = tables.actions.of_run(
        run.id, run.date, REMOVED & (pc.field("action") == "delete"), ["record_id", "content_hash"]
    )
    copied = pc.field("packed").is_valid() & pc.field("gone").is_valid() & pc.field("archive").is_valid()
    record_ids, contents = deleted.to_pydict().values()
    entries = tables.catalog().entries(copied & (among("content_hash", contents) | among("heir", record_ids)))
    changes = (
        DestroyCopy(tables.actions.row(run, "lapse", "disposal", e.record_id, content_hash=e.content_hash), e)
        for e in sorted(entries, key=lambda entry: str(entry.archive))
    )
    return commit(tables, memory, changes, Authority("night", run, plan.snapshot.as_of))


def _require_consolidation(plan: Plan) -> None:
    """Marking a failed `consolidate` as a success in Airflow must not let pruning through."""
    summary = plan.folder.summary("consolidate")
    if plan.counts.compare and (not summary or summary.error):
        raise RefusedError("consolidation has not succeeded in this run, so nothing is pruned")


def _changes(plan: Plan, memory: Memory, step: str, approver: str | None, probed: set[str]) -> Iterator[Remove]:
    """A record that a probe relies on keeps a copy, so that it can come back."""
    tables, tenant = plan.tables, plan.tables.settings
    cache = ComparisonCache(tables)
    answers = Answers(tables, plan.snapshot.as_of).by_content
    pending = pc.field("decision").isin(["expire", "prune"]) & ~among("record_id", plan.dealt_with())
    for batch in plan.batches():
        due = batch.filter(pending).to_pandas()
        due = due[removal_step(due, tenant) == step]
        if step != "expire" and tenant.consolidation.enabled:
            due = due[cache.is_cleared(due, plan.run.id)]
        # In order of owner, a batch needs fewer archive files.
        for record in parquet.to_rows(Planned, due.sort_values(["actor", "namespace", "record_id"])):
            action = tables.actions.row(
                plan.run,
                record.disposal if tenant.mode == "live" and record.record_id not in probed else "archive",
                record.reason,
                record.record_id,
                content_hash=record.content_hash,
                operator=answers[record.content_hash].operator if record.reason == "reviewed" else plan.run.operator,
                detail=_detail(record, memory, approver),
            )
            yield Remove(action, record)


def _detail(record: Planned, memory: Memory, approver: str | None) -> str | None:
    parts = []
    if record.reason == JUNK and not is_junk(record.text):
        parts.append(said_by(memory.settings.consolidation.model_ids(memory.region)))
    if approver:
        parts.append(f"approved by {approver}")
    return "; ".join(parts) or None
