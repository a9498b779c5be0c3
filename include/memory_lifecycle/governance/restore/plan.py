"""What a restore would do with each record, going by the catalog and a fresh look at the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.catalog.present import confirmed, twins
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.restore import objections
from memory_lifecycle.governance.restore.selection import Selection, selected
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import VANISHED, Entry

BY_ID_ONLY = "; only `--record` brings it back"


@dataclass
class Item:
    """One content, which has had a new id each time that it was restored or reissued."""

    asked: Entry
    last: Entry
    copy: Entry | None  # the newest id that has one
    status: str = "to_restore"
    note: str | None = None
    successor: Entry | None = None  # what stands for it in the store
    alike: "Item | None" = None  # another with the same text, which comes back for both

    def settle(self, status: str, note: str | None = None, successor: Entry | None = None) -> None:
        if self.status == "to_restore":
            self.status, self.note, self.successor = status, note, successor


@dataclass
class Plan:
    items: list[Item]
    merges: dict[str, list[Item]]  # live merged records, each with what it replaced


def plan(tables: Tables, memory: Memory, selection: Selection) -> Plan:
    lineage, named = Lineage(tables.catalog()), {name.strip() for name in selection.records if not selection.by_probe}
    items = _items(tables, lineage, entries := selected(tables, selection), named)
    for item in items.values() if selection.actor else ():
        if item.asked.actor != str(selection.actor).strip():
            item.settle("withheld", f"it is only possibly this user's{BY_ID_ONLY}")
    if selection.only_kept:
        open_ones = {name: item for name, item in items.items() if item.status == "to_restore" and item.last.gone}
        for name, why in objections.by_policy(tables, [item.last for item in open_ones.values()]).items():
            open_ones[name].settle("not_kept", why)

    # What stays out undoes no merge, and does not stand in for the record that was made from it.
    starts = [entry.record_id for entry in entries if items[lineage.latest(entry.record_id)].status == "to_restore"]
    undo = lineage.undo({*starts, *(name for name in map(lineage.latest, starts) if items[name].last.gone)})
    wanted = {lineage.latest(name) for name in undo.originals}
    siblings = [entry for name, entry in undo.originals.items() if lineage.latest(name) not in items]
    items = {name: item for name, item in items.items() if name in wanted or item.status != "to_restore"}
    if not (items := items | _items(tables, lineage, siblings, named)):
        raise UsageError("that is a merged record, and the records that it was made from are back already")
    _look(tables, memory, [item for item in items.values() if item.status == "to_restore"], named)
    merges = {name: [items[lineage.latest(source)] for source in own] for name, own in undo.merges.items()}
    return Plan(list(items.values()), merges)


def _items(tables: Tables, lineage: Lineage, entries: Sequence[Entry], named: set[str]) -> dict[str, Item]:
    """By last id. Those that the lake alone rules out are settled."""
    lines = {entry.record_id: lineage.ids(entry.record_id) for entry in entries}
    known, items = tables.catalog().by_id(name for line in lines.values() for name in line), dict[str, Item]()
    for entry in sorted(entries, key=lambda entry: (entry.record_id in named, entry.gone)):
        line = [known[name] for name in lines[entry.record_id]]
        earlier = items.get(line[-1].record_id)
        copy = next((each for each in reversed(line) if each.archive), earlier.copy if earlier else None)
        items[line[-1].record_id] = Item(entry, line[-1], copy)

    erased, gone = Erased(tables), [item for item in items.values() if item.last.gone]
    unwanted = objections.by_people(tables, lineage, [i.last for i in gone if i.asked.record_id not in named])
    for item in items.values():
        if item.last.erased or (item.last.gone and erased.covers(item.last)):
            item.settle("no_copy", "its user has been erased")
        elif not (tables.scope and tables.scope.holds(item.last)):
            item.settle("no_copy", "it came from a memory or a path that this tenant no longer has")
        elif item.last.record_id in unwanted:
            item.settle("withheld", unwanted[item.last.record_id] + BY_ID_ONLY * bool(item.copy))
        elif item.last.gone and not item.copy:
            item.settle("no_copy", "no copy was made, or the copy has lapsed")
    return items


def _look(tables: Tables, memory: Memory, items: list[Item], named: set[str]) -> None:
    live = [item.last for item in items if not item.last.gone]
    there = {record.record_id: record.content_hash for record in confirmed(tables, memory, live)}
    for item in (item for item in items if item.last.record_id in there):
        is_same = there[item.last.record_id] == item.asked.content_hash
        item.settle("already_restored", None if is_same else "it has been rewritten since", item.last)

    items = [item for item in items if item.status == "to_restore"]
    alike = {record.fingerprint: record for record in twins(tables, memory, [i.copy or i.last for i in items])}
    first: dict[str, Item] = {}
    for item in sorted(items, key=lambda item: item.last.origin, reverse=True):  # the newest has the longest to live
        content = (item.copy or item.last).fingerprint
        if content in alike:
            item.settle("in_store", "the store has this text already", alike[content])
        elif not item.copy:
            item.settle("no_copy", "it was restored and has gone again, and its copy has lapsed")
        elif item.last.gone_reason in (None, VANISHED) and item.asked.record_id not in named:
            item.settle("withheld", f"it was restored and has gone again, not by this pipeline{BY_ID_ONLY}")
        elif first.setdefault(content, item) is not item:
            item.alike = first[content]
            item.settle("in_store", f"{item.alike.asked.record_id} has the same text, and comes back for both")
