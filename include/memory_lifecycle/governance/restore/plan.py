"""What a restore would do with each record, going by the catalog and a fresh look at the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import confirmed, twins
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.restore import selection as objections
from memory_lifecycle.governance.restore.selection import Selection, selected
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACK_DELETED, UNKNOWN, VANISHED, Entry

BY_ID_ONLY = "; it comes back only if you name its id"


@dataclass
class Content:
    """One content, which has had a new id each time that it was restored or reissued."""

    asked: Entry
    last: Entry
    copy: Entry | None  # the newest id that has one
    status: str = "to_restore"
    note: str | None = None
    successor: Entry | None = None  # what stands for it in the store
    alike: "Content | None" = None  # another with the same text, which comes back for both

    @property
    def is_open(self) -> bool:
        return self.status == "to_restore"

    def settle(self, status: str, note: str | None = None, successor: Entry | None = None) -> None:
        if self.is_open:
            self.status, self.note, self.successor = status, note, successor


@dataclass
class RestorePlan:
    items: list[Content]
    merges: dict[str, list[Content]]  # live merged records, each with what it replaced


def plan(tables: Tables, memory: Memory, selection: Selection) -> RestorePlan:
    lineage, entries = Lineage(tables.catalog()), selected(tables, selection)
    named = set() if selection.by_probe else set(map(str.strip, selection.records))
    asked = _items(tables, lineage, entries, named)
    _narrow(tables, selection, _open(asked.values()))
    # What stays out undoes no merge, and does not stand in for the record that was made from it.
    starts = [entry.record_id for entry in entries if asked[lineage.latest(entry.record_id)].is_open]
    undo = lineage.undo({*starts, *(name for name in map(lineage.latest, starts) if asked[name].last.gone)})
    wanted = set(map(lineage.latest, undo.originals))
    siblings = [entry for name, entry in undo.originals.items() if lineage.latest(name) not in asked]
    items = {name: item for name, item in asked.items() if name in wanted or not item.is_open}
    items |= _items(tables, lineage, siblings, named)
    if not items:
        raise UsageError("that is a merged record, and the records that it was made from are back already")
    _settle_live(tables, memory, _open(items.values()))
    _settle_by_store(tables, memory, _open(items.values()), named)
    merges = {name: [items[lineage.latest(source)] for source in own] for name, own in undo.merges.items()}
    return RestorePlan(list(items.values()), merges)


def _open(items: Iterable[Content]) -> list[Content]:
    return [item for item in items if item.is_open]


def _narrow(tables: Tables, selection: Selection, items: list[Content]) -> None:
    for item in items:
        if selection.actor and item.asked.actor != selection.actor.strip():
            item.settle("withheld", f"it is only possibly this user's{BY_ID_ONLY}")
        elif item.last.gone_reason == PACK_DELETED and not (selection.actor or selection.records):
            item.settle("withheld", "someone deleted its pack, perhaps as its user asked; name the user or the record")
    if selection.only_kept:
        gone = {item.last.record_id: item for item in _open(items) if item.last.gone}
        for name, why in objections.by_policy(tables, [item.last for item in gone.values()]).items():
            gone[name].settle("not_kept", why)


def _items(tables: Tables, lineage: Lineage, entries: Sequence[Entry], named: set[str]) -> dict[str, Content]:
    """By last id. Those that the lake alone rules out are settled."""
    lines = {entry.record_id: lineage.ids(entry.record_id) for entry in entries}
    known, items = tables.catalog().by_id(name for line in lines.values() for name in line), dict[str, Content]()
    for entry in sorted(entries, key=lambda entry: (entry.record_id in named, entry.gone)):
        line = [known[name] for name in lines[entry.record_id]]
        earlier = items.get(line[-1].record_id)
        copy = next((each for each in reversed(line) if each.archive), earlier.copy if earlier else None)
        items[line[-1].record_id] = Content(entry, line[-1], copy)

    _settle_by_lake(tables, lineage, list(items.values()), named)
    return items


def _settle_by_lake(tables: Tables, lineage: Lineage, items: list[Content], named: set[str]) -> None:
    erased, gone = Erased(tables), [item for item in items if item.last.gone]
    unwanted = objections.by_people(tables, lineage, [i.last for i in gone if i.asked.record_id not in named])
    for item in items:
        if item.last.erased or (item.last.gone and erased.covers(item.last)):
            item.settle("no_copy", "its user has been erased")
        elif not (tables.scope and tables.scope.holds(item.last)):
            item.settle("no_copy", "it came from a memory or a path that this tenant no longer has")
        elif item.last.record_id in unwanted:
            item.settle("withheld", unwanted[item.last.record_id] + (BY_ID_ONLY if item.copy else ""))
        elif item.last.gone_reason == UNKNOWN and item.copy and item.asked.record_id not in named:
            item.settle("withheld", f"a person may have removed it, for all that the lake still knows{BY_ID_ONLY}")
        elif item.last.gone and not item.copy:
            item.settle("no_copy", "no copy was made, or it has been destroyed")


def _settle_live(tables: Tables, memory: Memory, items: list[Content]) -> None:
    live = [item.last for item in items if not item.last.gone]
    there = {record.record_id: record.content_hash for record in confirmed(tables, memory, live)}
    for item in (item for item in items if item.last.record_id in there):
        is_same = there[item.last.record_id] == item.asked.content_hash
        item.settle("already_restored", None if is_same else "it has been rewritten since", item.last)


def _settle_by_store(tables: Tables, memory: Memory, items: list[Content], named: set[str]) -> None:
    entries = [item.copy or item.last for item in items]
    listed = memory.records_in({entry.namespace for entry in entries})
    alike = {record.fingerprint: record for record in twins(tables, memory, entries, listed)}
    first: dict[str, Content] = {}
    for item in sorted(items, key=lambda item: item.last.origin, reverse=True):  # the newest has the longest to live
        content = (item.copy or item.last).fingerprint
        if content in alike:
            item.settle("in_store", "the store has this text already", alike[content])
        elif not item.copy:
            item.settle("no_copy", "it was restored and has gone again, and its copy is past its time")
        elif item.last.gone_reason in (None, VANISHED) and item.asked.record_id not in named:
            item.settle("withheld", f"it was restored and has gone again, not by this pipeline{BY_ID_ONLY}")
        elif first.setdefault(content, item) is not item:
            item.alike = first[content]
            item.settle("in_store", f"{item.alike.asked.record_id} has the same text, and comes back for both")
