"""Turns the removal of a pack, or of a record in one, into changes that the store can make.

The lines that stay come back as records of their own. Then one delete takes the pack, and the lines that go with it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.describe import HISTORY, confirmed, describe_record
from memory_lifecycle.catalog.packs import LIVE, lines_of
from memory_lifecycle.changes.journal import Journal, not_done
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import NOT_BY_US, UNPACKED, Action, Entry, Record
from memory_lifecycle.model.run import Create, Remove, Run
from memory_lifecycle.parallel import batched

AT_ONCE = 1000  # packs


def removal_of(tables: Tables, run: Run, pack: Entry, why: str | None = None) -> Remove:
    """It gets no copy: each of its lines has one, and a line that is forgotten must be left in no pack."""
    row = tables.actions.row(run, "delete", UNPACKED, pack.record_id, content_hash=pack.content_hash, detail=why)
    return Remove(row, pack)


def unpackings(tables: Tables, memory: Memory, run: Run, removals: Iterable[Remove]) -> Iterator["Unpacking"]:
    by_pack = defaultdict[str, list[Remove]](list)
    for removal in removals:
        by_pack[removal.record.stored_id].append(removal)
    return (Unpacking(tables, memory, run, dict(some)) for some in batched(by_pack.items(), AT_ONCE))


class Unpacking:
    """`asked` has, by pack, the removals of some of its lines, of itself, or of both."""

    def __init__(self, tables: Tables, memory: Memory, run: Run, asked: dict[str, list[Remove]]) -> None:
        self._tables, self._memory, self._run, self._asked = tables, memory, run, asked
        self._going = {removal.record.record_id: removal for own in asked.values() for removal in own}
        self._known = tables.catalog().by_id(asked)
        self._packs = self._known | {name: self._going[name].record for name in asked.keys() & self._going.keys()}
        self.failures: list[Action] = []  # of the packs that stay because a copy cannot be read

    def creations(self) -> Iterator[Create]:
        """Nothing of a pack comes back unless all can, nor from one that someone else has changed or deleted."""
        lines = lines_of(self._tables.catalog(), self._packs)
        texts = self._read(line for own in lines.values() for line in own if self._needs_copy(line))
        staying = {name: [line for line in own if line.record_id not in self._going] for name, own in lines.items()}
        packs = [pack for name, pack in self._packs.items() if staying.get(name) and not pack.legal_hold]
        found = {now.record_id: now for now in confirmed(self._tables, self._memory, packs)}
        for pack in packs:
            now = found.get(pack.record_id)
            if pack.gone_reason == UNPACKED or (now and now.fingerprint == pack.fingerprint):
                yield from (self._creation(line, texts[line.record_id], now) for line in staying[pack.record_id])

    def removals(self) -> Iterator[Remove]:
        """Ask once the catalog has taken in the creations. A pack stays while it has a line that is not to go."""
        catalog, tables = self._tables.catalog(), self._tables
        lines = catalog.entries(among("pack", self._packs))
        successors = catalog.entries(among("record_id", [line.restored_as for line in lines]) & LIVE)
        pack_of = {line.restored_as: line.pack for line in lines}
        back = defaultdict[str | None, list[Entry]](list)
        for successor in successors:
            back[pack_of[successor.record_id]].append(successor)
        needed = {line.pack for line in lines if not line.gone and line.record_id not in self._going}
        needed |= self._entered_late() | self._unaccounted(lines)
        for name, pack in self._packs.items():
            if not pack.gone:
                own = self._going.get(name) or removal_of(tables, self._run, pack)
                yield Remove(own.action, pack, back[name], is_needed=name in needed)
            yield from (removal for removal in self._asked[name] if removal.record.packed)

    def _unaccounted(self, lines: list[Entry]) -> set[str | None]:
        """The packs that the catalog has yet to catch up with: reissued, moved, or with a line that it has lost."""
        lost = {line.pack for line in lines if line.gone_reason in NOT_BY_US and not line.restored_as}
        erased = {name for name in lost if name in self._going and self._going[str(name)].action.action == "erase"}
        places = {name: pack.namespace for name, pack in self._known.items()}
        return (lost - erased) | {name for name, pack in self._packs.items() if pack.namespace != places.get(name)}

    def _entered_late(self) -> set[str | None]:
        """The packs of sources whose delete was never answered, and has landed though listings do not show that yet."""
        steps = Journal(self._tables, self._memory).in_doubt()
        sources = [step.record for step in steps if step.needs_copy and step.record.pack in self._packs]
        sources = [source for source in sources if source.record_id not in self._going]
        there = {record.record_id for record in confirmed(self._tables, self._memory, sources)}
        return {source.pack for source in sources if source.record_id not in there}

    def _needs_copy(self, line: Entry) -> bool:
        removal = self._going.get(line.record_id)
        return not removal or removal.action.action == "archive"

    def _read(self, lines: Iterable[Entry]) -> dict[str, Record]:
        wanted, copies = list(lines), Copies(self._tables, thaw=True)
        found = {copy.record_id: copy for copy in copies.of(wanted)}
        for line in wanted:
            if line.record_id not in found and (pack := self._packs.pop(str(line.pack), None)):
                why = copies.unreadable.get(line.record_id, "its copy is being fetched from Glacier")
                detail = f"the pack stays, since {line.record_id} cannot be read: {why}"
                self.failures += [not_done(own.action, "failed", detail) for own in self._asked[pack.record_id]]
        return found

    def _creation(self, line: Entry, copy: Record, pack: Record | None) -> Create:
        """Where the pack now lies, and with its metadata: the application may have changed either."""
        tables, place, now = self._tables, pack or copy, clock.now()
        stored = Stored("", copy.text, place.namespace, copy.strategy_id, "BASE", now, line.stated, place.metadata)
        history = {name: getattr(line, name) for name in (*HISTORY, "claimants")}
        draft = replace(describe_record(tables.lake, self._memory.strategies, stored, now), **history)
        row = tables.actions.row(
            self._run, "restore", UNPACKED, content_hash=draft.content_hash, consolidated_from=[line.record_id]
        )
        return Create(row, draft, [self._packs[pack.record_id]] if pack else [], source=line)
