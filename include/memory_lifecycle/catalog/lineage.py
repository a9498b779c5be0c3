"""Which records became which, and what it takes to undo a merge."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypeVar

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import confirmed
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACKED, VANISHED, Action, Entry, Record

Node = TypeVar("Node")
REWRITTEN = ("revised", "merged", "distilled")
CONSOLIDATED = ("duplicate", "superseded", *REWRITTEN)
MADE = (pc.field("action") == "create") & (pc.field("status") == "done") & (pc.field("reason") != PACKED)


def walk(start: Node, *links: Callable[[Node], Node | None]) -> list[Node]:
    """The start and all that the links lead to from it, nearest first. With one link, the last is the line's end."""
    reached = [start]
    for node in reached:
        for link in links:
            if (later := link(node)) is not None and later not in reached:
                reached.append(later)
    return reached


class Succession(NamedTuple):
    heir: str | None = None
    restored_as: str | None = None
    gone_reason: str | None = None
    archive: str | None = None


@dataclass
class Undo:
    originals: dict[str, Entry] = field(default_factory=dict)  # records to bring back
    merges: dict[str, set[str]] = field(default_factory=dict)  # live records, each with the originals that it replaced


class Lineage:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._links = catalog, dict[str, Succession]()
        for batch in catalog.batches(["record_id", *Succession._fields]):
            linked = batch.filter(pc.field("heir").is_valid() | pc.field("restored_as").is_valid())
            names, *columns = linked.to_pydict().values()
            self._links.update(zip(names, map(Succession, *columns), strict=True))

    def carriers(self, record_ids: Iterable[str]) -> set[str]:
        """These records, and each that their content has passed to."""
        return self._onward(record_ids, lambda reason: reason != "superseded")

    def made_from(self, record_ids: Iterable[str]) -> set[str]:
        """These records, and each that was written from them. The keeper of a duplicate was there before."""
        return self._onward(record_ids, lambda reason: reason in (*REWRITTEN, VANISHED))

    def _onward(self, record_ids: Iterable[str], passes_on: Callable[[str | None], bool]) -> set[str]:
        """Through every restore, and to the heir of each record that went for such a reason."""

        def heir(name: str) -> str | None:
            return link.heir if passes_on((link := self._link(name)).gone_reason) else None

        return {name for start in record_ids for name in walk(start, heir, lambda name: self._link(name).restored_as)}

    def kin(self, record_id: str) -> set[str]:
        """This record, each whose content has passed to it, and all that theirs has passed to."""
        return self.carriers([record_id, *(name for name in self._links if record_id in self.carriers([name]))])

    def ids(self, record_id: str) -> list[str]:
        """This id and the later ones of the same content: it gets a new one when restored, or reissued."""

        def renamed(name: str) -> str | None:
            link = self._link(name)
            return link.restored_as or (link.heir if link.gone_reason == VANISHED else None)

        return walk(record_id, renamed)

    def latest(self, record_id: str) -> str:
        return self.ids(record_id)[-1]

    def originals(self, record_id: str) -> dict[str, str | None]:
        """The records that a merged one comes from, through any number of merges, each with its archive file."""
        reached = [record_id]
        for name in reached:
            reached += sorted(self._sources.get(name, set()).difference(reached))
        return {name: self._link(name).archive for name in reached[1:] if name not in self._sources}

    def undo(self, record_ids: Iterable[str]) -> Undo:
        """A merged record cannot give up one source: all of them come back, and it is retired."""
        sources, lines = self._sources, self._merged_into(record_ids)
        related = {name for line in lines.values() for step in line for name in (step, *sources.get(step, ()))}
        entries = {name: entry for name, entry in self._catalog.by_id(related).items() if not entry.erased}

        replaced = self._undone()
        originals, merges = set(lines), dict[str, set[str]]()
        for line in lines.values():
            merged_records = [name for name in line[1:] if name in entries]
            replaced.update(merged_records)
            if merged_records and not entries[merged_records[-1]].gone:
                siblings = {source for name in merged_records for source in sources[name]} & entries.keys()
                originals |= siblings
                merges.setdefault(merged_records[-1], set()).update(siblings)
        # A record that was made from originals which come back, or are back, does not come back itself.
        kept = {
            name: entry for name, entry in entries.items() if name in originals and self.latest(name) not in replaced
        }
        return Undo(kept, {name: own & kept.keys() for name, own in merges.items()})

    def _merged_into(self, record_ids: Iterable[str]) -> dict[str, list[str]]:
        """For each, itself and the merged records that it has passed through."""
        merged = {name: heir for heir, names in self._sources.items() for name in names}
        return {name: walk(name, merged.get) for name in record_ids}

    def _undone(self) -> set[str]:
        """The merged records whose sources have all been restored."""
        return {name for name, own in self._sources.items() if all(self._link(source).restored_as for source in own)}

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """By the latest id of each merged record."""
        sources = defaultdict(set)
        for name, link in self._links.items():
            if link.heir and link.gone_reason in REWRITTEN:
                sources[self.latest(link.heir)].add(name)
        return dict(sources)

    def _link(self, record_id: str) -> Succession:
        return self._links.get(record_id, Succession())


def creations(
    tables: Tables, entries: Sequence[Entry], since: date | None = None
) -> defaultdict[str | None, list[Action]]:
    """By content hash, the audit rows of the merges that made these records. One that was edited since has none."""
    found: defaultdict[str | None, list[Action]] = defaultdict(list)
    if entries:
        first = since or min(entry.origin for entry in entries).date()  # a restore or a reissue changes `created`
        for row in tables.actions.where(MADE & among("content_hash", [e.content_hash for e in entries]), first):
            found[row.content_hash].append(row)
    return found


def abandoned(tables: Tables, since: date) -> list[Action]:
    """The recent merges that were stopped before any source gave way, and whose sources have all gone or changed."""
    rows = tables.actions.where(MADE, since)
    names = [name for row in rows for name in (str(row.record_id), *row.consolidated_from)]
    entries = tables.catalog().by_id(names) if names else {}

    def is_abandoned(row: Action) -> bool:
        merged, *sources = (entries.get(name) for name in (str(row.record_id), *row.consolidated_from))
        if not merged or merged.gone or merged.content_hash != row.content_hash:
            return False
        return all(e and (e.gone_reason == VANISHED or not (e.gone or e.heir == merged.record_id)) for e in sources)

    return list(filter(is_abandoned, rows))


def unedited(tables: Tables, memory: Memory, record_ids: Iterable[str]) -> dict[str, Record]:
    """The merged records that still say what the merge made them say. An edited one holds more than its sources."""
    entries, current = tables.catalog().by_id(record_ids), []
    for record in confirmed(tables, memory, (entry for entry in entries.values() if not entry.gone)):
        history = ("origin", "first_seen", "inherits_delete", "actor", "claimants")
        current.append(replace(record, **{name: getattr(entries[record.record_id], name) for name in history}))
    made = creations(tables, current)
    return {record.record_id: record for record in current if made[record.content_hash]}
