"""Carries out proposals: first the new records are created, and only then are their sources archived."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.lineage import creations, unedited
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.preconditions import PARTNER_CHANGED, PARTNER_GONE
from memory_lifecycle.consolidation.checks import STILL_NEEDED
from memory_lifecycle.consolidation.groups import target_of
from memory_lifecycle.consolidation.prompt import REWRITES
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.table import among
from memory_lifecycle.model.rows import SPARED, UNMERGED, VANISHED, Entry, Planned, Proposal
from memory_lifecycle.model.run import Authority, Create, Remove
from memory_lifecycle.night.plan import Plan

REASONS = {
    "duplicate": "duplicate",
    "supersede": "superseded",
    "revise": "revised",
    "merge": "merged",
    "distil": "distilled",
}


class _Ready(NamedTuple):
    """A proposal, with the record that stands for its sources, and what the catalog says of those."""

    proposal: Proposal
    heir: Entry
    sources: list[Entry]
    newer: list[Entry]  # the one that a revision rests on

    @property
    def is_rewrite(self) -> bool:
        return self.proposal.outcome in REWRITES

    @property
    def can_be_dropped(self) -> bool:
        """None of its sources has been archived, so nothing depends on the merged record yet."""
        return self.is_rewrite and all(source.gone_reason in (None, VANISHED) for source in self.sources)

    @property
    def left(self) -> list[str]:
        """The sources that are still to go. An inventory takes the heir from one that was rewritten."""
        there = [source for source in self.sources if not source.gone]
        return [source.record_id for source in there if not self.is_rewrite or source.heir == self.heir.record_id]

    @property
    def is_broken(self) -> bool:
        return self.can_be_dropped and len(self.left) < len(self.sources)


def carry_out(plan: Plan, memory: Memory, proposals: list[Proposal]) -> Outcomes:
    """Needs the lease. Safe to repeat: the catalog says which new records exist and which sources are gone.

    A record that others give way to goes only once they have.
    """
    if not proposals:
        return Outcomes()
    outcomes, waiting, undone, records = Outcomes(), proposals, list[Proposal](), _planned(plan, proposals)
    while waiting:
        needed = {name for proposal in waiting + undone for name in (proposal.keep, proposal.newer)}
        if not (free := [proposal for proposal in waiting if needed.isdisjoint(proposal.sources)]):
            audit_refusals(plan, [(STILL_NEEDED, proposal.sources) for proposal in waiting])
            break
        outcomes += _together(plan, memory, free, records)
        if waiting := [proposal for proposal in waiting if not needed.isdisjoint(proposal.sources)]:
            sources = plan.tables.catalog().by_id(name for proposal in free for name in proposal.sources)
            undone += [proposal for proposal in free if not all(sources[name].gone for name in proposal.sources)]
    return outcomes


def audit_refusals(plan: Plan, refusals: list[tuple[str, list[str]]]) -> None:
    """Each is a check, and the ids of the records that it was about."""
    tables, run = plan.tables, plan.run
    rows = [
        tables.actions.row(run, "consolidate", why, status="skipped", consolidated_from=ids) for why, ids in refusals
    ]
    tables.actions.append(run.date, f"refused-{tables.lake.keyed(repr((run.id, refusals)))}", rows)


def _named(proposals: list[Proposal]) -> list[str]:
    """Their sources, and the records that revisions rest on."""
    return [name for proposal in proposals for name in (*proposal.sources, proposal.newer) if name]


def _planned(plan: Plan, proposals: list[Proposal]) -> dict[str, Planned]:
    wanted = among("record_id", _named(proposals))
    return {r.record_id: r for batch in plan.batches() for r in parquet.to_rows(Planned, batch.filter(wanted))}


def _together(plan: Plan, memory: Memory, proposals: list[Proposal], records: dict[str, Planned]) -> Outcomes:
    # A merge that an earlier night began can have a source that tonight's rules have settled otherwise.
    due = {name for name, r in records.items() if r.reason not in SPARED and r.decision not in ("expire", "review")}
    due -= plan.dealt_with()

    made = {ready.proposal.sources[0] for ready in _ready(plan, proposals)}
    drafts = (
        _creation(plan, memory, proposal, records)
        for proposal in proposals
        if proposal.text and proposal.sources[0] not in made and due.issuperset(proposal.sources)
    )
    halfway = clock.now() + (plan.deadline - clock.now()) / 2  # the rest of the time is for their sources
    outcomes = commit(plan.tables, memory, drafts, dataclasses.replace(plan.authority(), until=halfway))

    outcomes += commit(plan.tables, memory, _removals(plan, proposals, records, due), plan.authority())
    return outcomes + _take_back(plan, memory, _ready(plan, proposals))


def _removals(plan: Plan, proposals: list[Proposal], records: dict[str, Planned], due: set[str]) -> Iterator[Remove]:
    for ready in _ready(plan, proposals):
        left = [records[name] for name in ready.left if name in records]
        partners = [ready.heir, *left, *ready.newer] if ready.is_rewrite else [ready.heir]
        if not (ready.is_broken or ready.heir.gone):
            yield from (_removal(plan, ready.proposal, r, partners) for r in left if r.record_id in due)


def _ready(plan: Plan, proposals: list[Proposal]) -> list[_Ready]:
    """Those that have a keeper, or a record that this run has made from their sources."""
    catalog = plan.tables.catalog()
    known = catalog.by_id(_named(proposals))
    names = [proposal.keep or known[proposal.sources[0]].heir or "" for proposal in proposals]
    heirs, ready = catalog.by_id(names), []
    made = creations(plan.tables, list(heirs.values()), since=plan.run.date)
    for proposal, heir in zip(proposals, map(heirs.get, names), strict=True):
        if heir and (proposal.keep or proposal.sources in [row.consolidated_from for row in made[heir.content_hash]]):
            newer = [known[proposal.newer]] if proposal.newer else []
            ready.append(_Ready(proposal, heir, [known[name] for name in proposal.sources], newer))
    return ready


def _take_back(plan: Plan, memory: Memory, merges: list[_Ready]) -> Outcomes:
    """A merged record must not go on saying what the application has deleted, or changed, since it was made."""
    tables, run = plan.tables, plan.run
    skipped = tables.actions.of_run(run.id, run.date, among("detail", [PARTNER_GONE, PARTNER_CHANGED]))
    objected = set(skipped["consolidated_into"].to_pylist())
    dropped = [m.heir.record_id for m in merges if m.is_broken or (m.can_be_dropped and m.heir.record_id in objected)]
    retirements = (
        Remove(tables.actions.row(run, "archive", UNMERGED, name, content_hash=record.content_hash), record)
        for name, record in (unedited(tables, memory, dropped) if dropped else {}).items()
    )
    return commit(tables, memory, retirements, Authority("night", run, plan.snapshot.as_of))


def _creation(plan: Plan, memory: Memory, proposal: Proposal, records: Mapping[str, Planned]) -> Create:
    sources = [records[name] for name in proposal.sources]
    tables, newest, now = plan.tables, sources[-1], clock.now()
    target = target_of(newest, memory.strategies, tables.settings) if proposal.outcome == "distil" else None
    place = target or newest
    text = proposal.text or ""
    stored = Stored("", text, place.namespace, place.strategy_id, "BASE", now, newest.stated, newest.metadata)
    draft = replace(
        describe_record(tables.lake, memory.strategies, stored, now),
        actor=newest.actor,
        claimants=newest.claimants,
        origin=min(source.origin for source in sources),
        inherits_delete=any(source.disposal == "delete" for source in sources),
    )
    action = tables.actions.row(
        plan.run,
        "create",
        REASONS[proposal.outcome],
        content_hash=draft.content_hash,
        consolidated_from=proposal.sources,
        consolidated_into=proposal.newer,
        detail=_grounds(proposal),
    )
    return Create(action, draft, [*sources, records[proposal.newer]] if proposal.newer else sources)


def said_by(models: list[str]) -> str:
    return "from " + ", confirmed by ".join(models)


def _grounds(proposal: Proposal) -> str | None:
    if not proposal.models:
        return None
    cause = f"partly outdated by {proposal.newer}; " if proposal.newer else ""
    return f"{cause}confidence {proposal.confidence:g} {said_by(proposal.models)}"


def _removal(plan: Plan, proposal: Proposal, source: Planned, partners: list[Entry]) -> Remove:
    action = plan.tables.actions.row(
        plan.run,
        "archive",
        REASONS[proposal.outcome],
        source.record_id,
        content_hash=source.content_hash,
        consolidated_from=proposal.sources,
        consolidated_into=partners[0].record_id,
        detail=_grounds(proposal),
    )
    return Remove(action, source, partners, source.disposal == "delete" and proposal.outcome != "supersede")
