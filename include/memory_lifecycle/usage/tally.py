"""Counts accesses per record. Times are whole seconds since 1970, in arrays that run parallel to the catalog."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from memory_lifecycle.catalog.lineage import walk
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import FOREVER, Ints, seconds
from memory_lifecycle.model.rows import record_key
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage.evidence import Chunk
from memory_lifecycle.usage.scopes import Place, ScopeIndex

SLICE = 50_000  # records at a time, so that the temporary arrays stay small
DAY_SECONDS = 86_400

Small = NDArray[np.uint32]


@dataclass
class Tally:
    count: Small
    last: Small

    def add(self, rows: Ints, count: Any, last: Any) -> None:
        np.add.at(self.count, rows, np.uint32(count))
        np.maximum.at(self.last, rows, np.uint32(last))


class Tallies(NamedTuple):
    reads: Tally  # that name the record
    uses: Tally  # those of them in which an answer relied on it
    blind: Tally  # searches that could have returned it
    missed: Tally  # since its last access, the days on which a logged search could have returned it and did not

    @classmethod
    def empty(cls, size: int) -> "Tallies":
        return cls(*(Tally(np.zeros(size, np.uint32), np.zeros(size, np.uint32)) for _ in cls._fields))

    def copy(self) -> "Tallies":
        return Tallies(*(Tally(tally.count.copy(), tally.last.copy()) for tally in self))

    @property
    def accesses(self) -> Tally:
        return Tally(self.reads.count + self.blind.count, np.maximum(self.reads.last, self.blind.last))


class RecordIndex:
    """Every record in the catalog, gone ones too, cut down to the few integers that counting needs."""

    def __init__(self, catalog: Catalog, keyed: Callable[[str], str]) -> None:
        size, start = len(catalog), 0
        keys, self.place = np.empty(size, np.int64), np.empty(size, np.int32)
        self.created, self.origin, self.gone = (np.empty(size, np.uint32) for _ in range(3))
        places: dict[str, int] = {}
        heirs: dict[int, int] = {}
        columns = ["key", *Place._fields, "created", "origin", "moved", "gone", "heir", "restored_as"]
        for batch in ahead(catalog.batches(columns)):
            rows = slice(start, start := start + len(batch))
            keys[rows] = batch["key"].to_numpy()
            self.created[rows], self.gone[rows] = seconds(batch["created"]), seconds(batch["gone"])
            arrived = pc.coalesce(batch["moved"], batch["origin"])  # no search of its place passed it over before
            self.origin[rows] = np.maximum(seconds(batch["origin"]), seconds(arrived))
            names = pc.binary_join_element_wise(*(batch[name].fill_null("") for name in Place._fields), "\n")
            self.place[rows] = [places.setdefault(name, len(places)) for name in names.to_numpy()]
            heir = pc.coalesce(batch["restored_as"], batch["heir"])
            with_heir = np.flatnonzero(heir.is_valid().to_numpy()) + rows.start
            heirs.update(zip(with_heir.tolist(), map(record_key, heir.drop_null().to_pylist()), strict=True))
        self.keys = pd.Index(keys, copy=False)
        self.heir = np.full(size, -1, np.int32)
        self.heir[list(heirs)] = self.keys.get_indexer(np.array(list(heirs.values()), np.int64))
        self.places = ScopeIndex([Place(*name.split("\n", 2)) for name in places], keyed)

    def __len__(self) -> int:
        return len(self.keys)

    def count(self, chunk: Chunk, into: Tallies, watched_since: int) -> None:
        """Chunks must come in the order of their days. Before `watched_since`, a read could have gone unseen."""
        searches, before = chunk.searches, into.accesses.last
        self._count_reads(chunk.reads, into.reads)
        self._count_reads(chunk.reads.filter(chunk.reads["is_use"]), into.uses)
        is_blind = searches.blind.to_numpy()
        self._count_blind(searches if is_blind.all() else searches[is_blind], into.blind)
        accessed = into.accesses.last
        into.missed.count[accessed > before] = 0
        if (is_watched := ~is_blind & (searches.second.to_numpy() >= watched_since)).any():
            self._count_misses(searches[is_watched], accessed, into.missed)

    def places_reached(self, searches: pd.DataFrame) -> Any:
        reached = np.zeros(len(self.places), bool)
        for match in self.places.possibly_reached(searches):
            reached |= match.of_place >= 0
        return reached

    def searches_reaching(self, searches: pd.DataFrame) -> pd.Series:
        """Which searches concern this tenant; a memory can have others."""
        reaching = pd.Series(False, searches.index)
        for family, scope_of_search, scope_of_place in self.places.possibly_reached(searches):
            reaching[family.index] |= np.isin(scope_of_search, scope_of_place)
        return reaching

    def last_active(self, tallies: Tallies, as_of: int) -> Small:
        """For each record, when its owner last had a record made, read or searched for."""
        seen = np.maximum(
            self.created * (self.created <= as_of), np.maximum(tallies.accesses.last, tallies.missed.last)
        )
        owner, latest = self.places.owner.astype(np.int32)[self.place], np.zeros(len(self.places), np.uint32)
        np.maximum.at(latest, owner, seen)
        active: Small = latest[owner]
        return active

    def pass_on(self, tallies: Iterable[Tally], as_of: int) -> None:
        """Gives the usage of each record that is gone by `as_of` to the end of its line of heirs."""
        sources = np.flatnonzero((self.gone <= as_of) & (self.heir >= 0))
        heirs = dict(zip(sources.tolist(), self.heir[sources].tolist(), strict=True))
        ends = np.array([walk(source, heirs.get)[-1] for source in heirs], np.int64)
        for tally in tallies:
            tally.add(ends, tally.count[sources], tally.last[sources])

    def _count_reads(self, reads: pa.Table, into: Tally) -> None:
        rows = self.keys.get_indexer(reads["record_key"].to_numpy())
        known = rows >= 0
        into.add(rows[known], 1, seconds(reads["at"])[known])

    def _count_blind(self, searches: pd.DataFrame, into: Tally) -> None:
        """A search counts for each record that was in its scope at the time."""
        for family, scope_of_search, scope_of_place in self.places.possibly_reached(searches):
            # With scope and time in one integer, a record's searches are one slice of a sorted array.
            times = family.second.to_numpy()
            line = np.sort(scope_of_search << 32 | times)
            starts, earliest, latest = np.append(0, np.bincount(scope_of_search).cumsum()), times.min(), times.max()
            reached = (scope_of_place >= 0)[self.place] & (self.created <= latest) & (self.gone >= earliest)
            for rows in np.array_split(np.flatnonzero(reached), len(self) // SLICE + 1):
                scope, created, gone = scope_of_place[self.place[rows]], self.created[rows], self.gone[rows]
                first, end = starts[scope], starts[scope + 1]
                late, early = created > earliest, gone < latest  # only these missed some of their scope's searches
                first[late] = line.searchsorted(scope[late] << 32 | created[late])
                end[early] = line.searchsorted(scope[early] << 32 | gone[early], side="right")
                hit = end > first
                into.add(rows[hit], (end - first)[hit], line[end[hit] - 1] & FOREVER)

    def _count_misses(self, searches: pd.DataFrame, accessed: Small, into: Tally) -> None:
        """By the day, so that one talkative session leaves nothing idle. The day of an access is no miss."""
        matches = list(self.places.surely_reached(searches))
        for midnight in np.unique(searches.second // DAY_SECONDS * DAY_SECONDS).tolist():
            latest = np.zeros(len(self.places), np.int64)
            for family, scope_of_search, scope_of_place in matches:
                times, by_scope = family.second.to_numpy(), np.zeros(scope_of_search.max() + 2, np.int64)
                today = (times >= midnight) & (times < midnight + DAY_SECONDS)
                np.maximum.at(by_scope, scope_of_search[today], times[today])
                latest = np.maximum(latest, by_scope[scope_of_place])
            is_there = (self.created < midnight) & (self.origin < midnight) & (self.gone > midnight)
            rows = np.flatnonzero((latest > 0)[self.place] & is_there)
            into.add(rows, (accessed[rows] < midnight) & (into.last[rows] < midnight), latest[self.place[rows]])
