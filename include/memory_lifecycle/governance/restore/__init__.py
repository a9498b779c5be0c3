"""Brings archived records back, and retires the merged records that stood for them."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.describe import rehashed
from memory_lifecycle.catalog.lineage import unedited
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.governance.copies import caveat
from memory_lifecycle.governance.restore.plan import Content, RestorePlan, plan
from memory_lifecycle.governance.restore.selection import Selection
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import UNMERGED, Record
from memory_lifecycle.model.run import Authority, Create, Remove, Run
from memory_lifecycle.rules import first_applying

__all__ = ["Outcome", "Selection", "restore", "tally"]

log = logging.getLogger(__name__)

FRESH = dict.fromkeys(["gone", "gone_reason", "heir", "restored_as", "archive", "memory_id", "pack", "packed"])
COMES_BACK = ("to_restore", "restored", "already_restored", "in_store")


class Outcome(Struct, frozen=True):
    record_id: str
    kind: str
    status: str  # as docs/requests.md lists them
    new_id: str | None = None
    note: str | None = None
    removed: datetime | None = None
    reason: str | None = None

    @property
    def is_failure(self) -> bool:
        return self.status in ("failed", "no_copy")


def restore(tables: Tables, memory: Memory, run: Run, selection: Selection, confirm: bool) -> list[Outcome]:
    """Without `confirm`, a preview."""
    tables.registry.require_configured(tables.name)
    if not confirm:
        planned = plan(tables, memory, selection)
        merges = _of_merges(tables, planned, unedited(tables, memory, planned.merges), "to_retire")
    else:
        run.require_live()
        with writing(tables, memory):
            planned, authority = plan(tables, memory, selection), Authority("restore", run, clock.now())
            _bring_back(tables, memory, planned.items, authority, selection)
            _follow_alike(planned.items)
            if selection.records:
                _pin(tables, planned.items)
            merged = unedited(tables, memory, planned.merges)
            retiring = commit(tables, memory, _retirements(tables, run, planned, merged), authority)
        spared = {row.record_id for row in retiring.undone if row.status == "skipped" and row.detail != "legal_hold"}
        merges = _of_merges(tables, planned, merged.keys() - spared, "failed")
    outcomes = [*(_of_item(memory, item) for item in planned.items), *merges]
    log.info("%s restore: %s", tables.name, tally(outcomes))
    return outcomes


def tally(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.status.replace("_", " ") for outcome in outcomes)
    return ", ".join(f"{count} {status}" for status, count in counts.items())


def _bring_back(
    tables: Tables, memory: Memory, items: list[Content], authority: Authority, selection: Selection
) -> None:
    wanted = {item.copy.record_id: item for item in items if item.copy and item.status == "to_restore"}
    copies = Copies(tables, thaw=True)

    def creation(copy: Record) -> Create:
        item, copy = wanted[copy.record_id], rehashed(tables.lake, copy)
        action = tables.actions.row(
            authority.run,
            "restore",
            "probe" if selection.by_probe else "requested",
            content_hash=copy.content_hash,
            consolidated_from=[item.last.record_id],
        )
        owner = {"actor": item.last.actor, "claimants": item.last.claimants}
        draft = replace(copy, restored=clock.now(), restored_in_bulk=not selection.records, **FRESH | owner)
        return Create(action, draft)

    outcomes = commit(tables, memory, map(creation, copies.of(i.copy for i in wanted.values() if i.copy)), authority)
    refusals = {row.consolidated_from[0]: row.detail for row in outcomes.undone}
    now = tables.catalog().by_id(item.last.record_id for item in wanted.values())
    made = tables.catalog().by_id(filter(None, (entry.restored_as for entry in now.values())))
    for name, item in wanted.items():
        if successor := made.get(now[item.last.record_id].restored_as or ""):
            item.settle("restored", successor=successor)
        elif name in copies.frozen:
            item.settle("pending", "its copy is being fetched from Glacier; restore again in some hours")
        elif (why := refusals.get(item.last.record_id)) == "erased":
            item.settle("no_copy", "its user has been erased")
        else:
            item.settle("failed", copies.unreadable.get(name) or why or "see the run's rows in `actions`")


def _follow_alike(items: list[Content]) -> None:
    for item in items:
        if item.alike and item.alike.successor:
            item.successor = item.alike.successor
        elif item.alike:
            item.status, item.note = item.alike.status, item.alike.note


def _pin(tables: Tables, items: list[Content]) -> None:
    """Whoever names a record wants its text kept, also where the store has that already."""
    there = [item.successor for item in items if item.successor and item.status != "restored"]
    pins = {entry.record_id: {"restored": clock.now(), "restored_in_bulk": False} for entry in there}
    tables.catalog().amend(pins, there)


def _retirements(tables: Tables, run: Run, planned: RestorePlan, merged: dict[str, Record]) -> Iterator[Remove]:
    """A merged record goes only once every one of its originals is back, and still there."""
    for name, record in merged.items():
        successors = [item.successor for item in planned.merges[name] if item.successor]
        if len(successors) == len(planned.merges[name]) and name not in (entry.record_id for entry in successors):
            yield Remove(
                tables.actions.row(run, "archive", UNMERGED, name, content_hash=record.content_hash), record, successors
            )


def _of_item(memory: Memory, item: Content) -> Outcome:
    note = item.note or (caveat(memory, item.last) if item.status in ("to_restore", "restored") else None)
    left = item.last if item.last.gone else item.asked
    new_id = item.successor.record_id if item.successor else None
    return Outcome(item.asked.record_id, item.last.kind, item.status, new_id, note, left.gone, left.gone_reason)


def _of_merges(tables: Tables, planned: RestorePlan, intact: Collection[str], otherwise: str) -> Iterator[Outcome]:
    """Read off the catalog. `otherwise` is the status of one that could be retired and is not."""
    entries = list(tables.catalog().by_id(planned.merges).values())
    held = Holds(tables, clock.now()).held_ids(entries)
    for entry in entries:
        name, sources = entry.record_id, planned.merges[entry.record_id]
        objections = {
            "it or a source has changed since": name not in intact,
            "it is under a hold": name in held,
            "not all of its sources are back": any(item.status not in COMES_BACK for item in sources),
            "it has the text of a source": any(item.successor and item.successor.record_id == name for item in sources),
        }
        if entry.gone:
            yield Outcome(name, entry.kind, "retired")
        elif why := first_applying(objections):
            yield Outcome(name, entry.kind, "stays", note=f"a merged record; {why}")
        else:
            yield Outcome(name, entry.kind, otherwise, note="a merged record, whose sources come back")
