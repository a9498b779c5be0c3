"""Carries out proposals: first the new records are created, and only then are their sources archived."""

import json
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.merges import creations, unedited
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.preconditions import PARTNER_CHANGED, PARTNER_GONE
from memory_lifecycle.consolidation.groups import target_of
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, Create, Remove
from memory_lifecycle.model.rows import UNMERGED, VANISHED, Entry, Planned, Proposal
from memory_lifecycle.nightly.plan import Plan

REASONS = {"duplicate": "duplicate", "supersede": "superseded", "merge": "merged", "distil": "distilled"}


def carry_out(plan: Plan, memory: Memory, proposals: list[Proposal]) -> Outcomes:
    """Needs the lease. Safe to repeat: the catalog says which new records exist and which sources are gone."""
    if not proposals:
        return Outcomes()
    tables, settled = plan.tables, plan.dealt_with()
    sources = [name for proposal in proposals for name in proposal.sources]
    wanted = among("record_id", sources)
    records = {r.record_id: r for batch in plan.batches() for r in parquet.to_rows(Planned, batch.filter(wanted))}
    made = _heirs(tables, proposals, plan.run.date)
    drafts = (
        _creation(plan, memory, proposal, [records[name] for name in proposal.sources])
        for proposal, heir in zip(proposals, made, strict=True)
        if proposal.text and not heir and all(name in records and name not in settled for name in proposal.sources)
    )
    outcomes = commit(tables, memory, drafts, plan.authority())

    entries = tables.catalog().by_id(sources)
    ready = [
        (proposal, heir)
        for proposal, heir in zip(proposals, _heirs(tables, proposals, plan.run.date), strict=True)
        if heir
    ]
    # A keeper can be the source of another proposal. That one's keeper is newer, and so comes later.
    ready.sort(key=lambda pair: (_is_rewrite(pair[0]), pair[1].stated, pair[1].created))
    broken = {heir.record_id for proposal, heir in ready if _is_broken(proposal, heir, entries)}

    # Of a merge that an earlier night began, a source that tonight's rules settle is left to them.
    due = {
        name
        for name, r in records.items()
        if r.reason not in ("grace", "legal_hold") and r.decision not in ("expire", "review")
    } - settled

    def removals() -> Iterator[Remove]:
        for proposal, heir in ready:
            left = [records[name] for name in proposal.sources if name in records and not entries[name].gone]
            left = [r for r in left if not _is_rewrite(proposal) or entries[r.record_id].heir == heir.record_id]
            partners = [heir, *(left if _is_rewrite(proposal) else ())]
            if heir.record_id not in broken and not heir.gone:
                yield from (_removal(plan, proposal, r, partners) for r in left if r.record_id in due)

    outcomes += commit(tables, memory, removals(), plan.authority())

    # A merged record must not go on saying what the application has deleted, or changed, since it was made.
    skipped = tables.actions.of_run(plan.run.id, plan.run.date).select(["detail", "consolidated_into"]).to_pylist()
    broken |= {row["consolidated_into"] for row in skipped if row["detail"] in (PARTNER_GONE, PARTNER_CHANGED)}
    entries = tables.catalog().by_id(sources)
    dropped = [h.record_id for p, h in ready if h.record_id in broken and _is_rewrite(p) and _is_unfinished(p, entries)]
    retirements = (
        Remove(tables.action(plan.run, "archive", UNMERGED, name, content_hash=record.content_hash), record)
        for name, record in unedited(tables, memory, dropped).items()
    )
    return outcomes + commit(tables, memory, retirements, Authority("night", plan.run, plan.snapshot.as_of))


def _heirs(tables: Tables, proposals: list[Proposal], since: date) -> list[Entry | None]:
    """What stands for each proposal's sources: its keeper, or what this run has made from them."""
    catalog = tables.catalog()
    firsts = catalog.by_id(proposal.sources[0] for proposal in proposals if not proposal.keep)
    names = [proposal.keep or firsts[proposal.sources[0]].heir or "" for proposal in proposals]
    heirs = catalog.by_id(names)
    made = creations(tables, [heirs[entry.heir] for entry in firsts.values() if entry.heir in heirs], since)

    def stands_for(proposal: Proposal, heir: Entry) -> bool:
        return bool(proposal.keep) or any(row.consolidated_from == proposal.sources for row in made[heir.content_hash])

    return [
        h if (h := heirs.get(name)) and stands_for(p, h) else None for p, name in zip(proposals, names, strict=True)
    ]


def _is_rewrite(proposal: Proposal) -> bool:
    return proposal.outcome in ("merge", "distil")


def _is_unfinished(proposal: Proposal, entries: dict[str, Entry]) -> bool:
    """None of its sources has been archived, so nothing depends on the merged record yet."""
    return all(entries[name].gone_reason in (None, VANISHED) for name in proposal.sources)


def _is_broken(proposal: Proposal, heir: Entry, entries: dict[str, Entry]) -> bool:
    """An earlier night made the merged record, and an inventory has since found a source gone or rewritten."""
    sources = [entries[name] for name in proposal.sources]
    is_whole = all(entry.heir == heir.record_id and not entry.gone for entry in sources)
    return _is_rewrite(proposal) and not is_whole and _is_unfinished(proposal, entries)


def _creation(plan: Plan, memory: Memory, proposal: Proposal, sources: list[Planned]) -> Create:
    tables, newest, now = plan.tables, sources[-1], clock.now()
    target = target_of(newest, memory.strategies, tables.settings) if proposal.outcome == "distil" else None
    place = target or newest
    # Where sources disagree on a key, the newest wins; the service allows 20.
    metadata = {key: value for source in sources for key, value in json.loads(source.metadata).items()}
    kept = json.dumps(dict(list(metadata.items())[-20:]), sort_keys=True)
    stored = Stored("", proposal.text or "", place.namespace, place.strategy_id, "BASE", now, newest.stated, kept)
    draft = replace(
        describe_record(tables.lake, memory.strategies, stored, now),
        origin=min(source.origin for source in sources),
        inherits_delete=any(source.disposal == "delete" for source in sources),
    )
    action = tables.action(
        plan.run,
        "create",
        REASONS[proposal.outcome],
        content_hash=draft.content_hash,
        consolidated_from=proposal.sources,
        detail=f"confidence {proposal.confidence:g} from {tables.settings.consolidation.model_id}",
    )
    return Create(action, draft, sources)


def _removal(plan: Plan, proposal: Proposal, source: Planned, partners: list[Entry]) -> Remove:
    action = plan.tables.action(
        plan.run,
        "archive",
        REASONS[proposal.outcome],
        source.record_id,
        content_hash=source.content_hash,
        consolidated_from=proposal.sources,
        consolidated_into=partners[0].record_id,
    )
    return Remove(action, source, partners, source.disposal == "delete" and proposal.outcome != "supersede")
