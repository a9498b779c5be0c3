"""Carries out verdicts: first the new records are created, and only then are their sources archived."""

import json
from collections.abc import Iterator

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE, Stored
from memory_lifecycle.consolidation.groups import target_of
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.rows import Planned, Record, Verdict
from memory_lifecycle.parallel import batched
from memory_lifecycle.steps.changes.batches import Sender
from memory_lifecycle.steps.changes.guard import Guard
from memory_lifecycle.steps.changes.intents import Change
from memory_lifecycle.steps.changes.journal import settle
from memory_lifecycle.steps.context.plan import Plan
from memory_lifecycle.steps.context.work import PLAN
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.describe import describe_record

REASONS = {"duplicate": "duplicate", "supersede": "superseded", "merge": "merged", "distil": "distilled"}


def carry_out(plan: Plan, verdicts: list[Verdict], sender: Sender, guard: Guard) -> None:
    """Needs the lease. Safe to repeat: the catalog says which new records exist and which sources are gone."""
    if not verdicts:
        return
    wanted = among("record_id", {name for verdict in verdicts for name in (*verdict.sources, verdict.keep) if name})
    records = {
        r.record_id: r for batch in plan.work.batches(PLAN) for r in parquet.to_rows(Planned, batch.filter(wanted))
    }
    heirs, settled = _heirs(plan.workspace, wanted), plan.dealt_with()
    to_create = [
        v
        for v in verdicts
        if v.text and v.sources[0] not in heirs and records.keys() >= set(v.sources) and settled.isdisjoint(v.sources)
    ]
    for batch in batched(to_create, BATCH_SIZE):
        objections = guard.objections([records[source] for verdict in batch for source in verdict.sources])
        guard.require_authority()
        sender.send(
            [
                _creation(plan, v, [records[s] for s in v.sources])
                for v in batch
                if objections.keys().isdisjoint(v.sources)
            ]
        )
    if to_create:
        settle(plan.workspace)
        heirs = _heirs(plan.workspace, wanted)

    # A record that was to stand for others, and has changed since, no longer can.
    keepers = [records[verdict.keep] for verdict in verdicts if verdict.keep in records]
    changed = {name for name, why in guard.objections(keepers).items() if why == "changed"} if keepers else set()

    def removals() -> Iterator[Change]:
        for verdict in verdicts:
            heir = verdict.keep or heirs.get(verdict.sources[0])
            if heir and heir not in changed:
                yield from (
                    _removal(plan, verdict, records[s], heir)
                    for s in verdict.sources
                    if s in records and s not in settled
                )

    sender.send_guarded(removals(), guard)


def _heirs(workspace: Workspace, wanted: pc.Expression) -> dict[str, str]:
    lineage = workspace.catalog().columns("record_id", "heir", where=wanted & pc.field("heir").is_valid())
    return dict(zip(lineage.record_id, lineage.heir, strict=True))


def _creation(plan: Plan, verdict: Verdict, sources: list[Planned]) -> Change:
    draft = _draft(plan.workspace, verdict, sources)
    action = plan.workspace.action(
        plan.run,
        "create",
        "done",
        REASONS[verdict.outcome],
        content_hash=draft.content_hash,
        consolidated_from=verdict.sources,
        detail=f"confidence {verdict.confidence:g} from {plan.workspace.tenant.consolidation.model_id}",
    )
    return Change(action, draft)


def _draft(workspace: Workspace, verdict: Verdict, sources: list[Planned]) -> Record:
    newest, now = sources[-1], clock.now()
    target = target_of(newest, workspace.memory.strategies, workspace.tenant) if verdict.outcome == "distil" else None
    place = target or newest
    # Where sources disagree on a key, the newest wins; the service allows 20.
    metadata = {key: value for source in sources for key, value in json.loads(source.metadata).items()}
    kept = json.dumps(dict(list(metadata.items())[-20:]), sort_keys=True)
    stored = Stored("", verdict.text or "", place.namespace, place.strategy_id, "BASE", now, newest.stated, kept)
    return replace(
        describe_record(workspace, stored, now),
        origin=min(source.origin for source in sources),
        inherits_delete=any(source.disposal == "delete" for source in sources),
    )


def _removal(plan: Plan, verdict: Verdict, source: Planned, heir: str) -> Change:
    action = plan.workspace.action(
        plan.run,
        "archive",
        "done",
        REASONS[verdict.outcome],
        source.record_id,
        content_hash=source.content_hash,
        consolidated_from=verdict.sources,
        consolidated_into=heir,
    )
    return Change(action, source, passes_on_delete=source.disposal == "delete" and verdict.outcome != "supersede")
