"""Which records became which, and what it takes to undo a merge."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow.compute as pc

from memory_lifecycle.lake.catalog import VANISHED, Catalog, among
from memory_lifecycle.lake.rows import Entry

REWRITTEN = ("merged", "distilled")


@dataclass
class Undo:
    originals: dict[str, Entry] = field(default_factory=dict)  # records to bring back
    merges: dict[str, set[str]] = field(default_factory=dict)  # live records, each with the originals that it replaced


class Lineage:
    """The part of the catalog that some records are related to."""

    def __init__(self, catalog: Catalog, record_ids: Iterable[str]) -> None:
        self.entries: dict[str, Entry] = {}
        wanted, asked = set(record_ids), set[str]()
        while wanted := wanted - asked:
            asked |= wanted
            related = among("record_id", wanted) | among("heir", wanted) | among("restored_as", wanted)
            self.entries |= {e.record_id: e for e in catalog.entries(related & pc.field("erased").is_null())}
            wanted = {name for e in self.entries.values() for name in (e.record_id, e.heir, e.restored_as) if name}
        self._sources: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries.values():
            if entry.heir and entry.gone_reason in REWRITTEN:
                self._sources[self.latest(entry.heir)].append(entry)

    def latest(self, record_id: str) -> str:
        """The last id of the same content: it gets a new one when restored, or when the service reissues it."""
        while entry := self.entries.get(record_id):
            if not (later := entry.restored_as or (entry.gone_reason == VANISHED and entry.heir)):
                break
            record_id = later
        return record_id

    def undo(self, record_ids: Iterable[str]) -> Undo:
        """A merged record cannot give up one source: all of them come back, and it is retired."""
        undo = Undo()
        replaced = {name for name, sources in self._sources.items() if all(s.restored_as for s in sources)}
        for record_id in record_ids:
            top = entry = self.entries[record_id]
            path = set[str]()
            siblings = {record_id: entry}
            while top.gone_reason in REWRITTEN and self.latest(top.heir or "") in self.entries:
                top = self.entries[self.latest(top.heir or "")]
                path.add(top.record_id)
                siblings |= {source.record_id: source for source in self._sources[top.record_id]}
            replaced |= path
            if path and not top.gone:
                undo.originals |= siblings
                undo.merges.setdefault(top.record_id, set()).update(siblings)
            else:
                undo.originals[record_id] = entry
        # A record that was made from originals which come back, or are back, does not come back itself.
        undo.originals = {name: e for name, e in undo.originals.items() if self.latest(name) not in replaced}
        undo.merges = {name: sources & undo.originals.keys() for name, sources in undo.merges.items()}
        return undo
