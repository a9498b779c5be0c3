"""Counts accesses per record. Times are whole seconds since 1970, in arrays that run parallel to the catalog."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.catalog.lineage import walk
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import FOREVER, Ints, seconds
from memory_lifecycle.model.rows import record_key
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage.scopes import ScopeIndex

SLICE = 50_000  # records at a time, so that the temporary arrays stay small


@dataclass
class Tally:
    count: Ints
    last: Ints

    @classmethod
    def empty(cls, size: int) -> "Tally":
        return cls(np.zeros(size, np.int64), np.zeros(size, np.int64))

    def add(self, rows: Ints, count: Ints | int, last: Ints) -> None:
        np.add.at(self.count, rows, count)
        np.maximum.at(self.last, rows, last)


class RecordIndex:
    """Every record in the catalog, gone ones too, cut down to the few integers that counting needs."""

    def __init__(self, catalog: Catalog, keyed: Callable[[str], str]) -> None:
        size, start = len(catalog), 0
        keys, self.place = np.empty(size, np.int64), np.empty(size, np.int32)
        self.created, self.gone = np.empty(size, np.uint32), np.empty(size, np.uint32)
        places: dict[str, int] = {}
        heirs: dict[int, int] = {}
        columns = ["key", "namespace", "strategy_id", "created", "gone", "heir", "restored_as"]
        for batch in ahead(catalog.batches(columns)):
            rows = slice(start, start := start + len(batch))
            keys[rows] = batch["key"].to_numpy()
            self.created[rows], self.gone[rows] = seconds(batch["created"]), seconds(batch["gone"])
            names = pc.binary_join_element_wise(batch["strategy_id"].fill_null(""), batch["namespace"], " ")
            self.place[rows] = [places.setdefault(name, len(places)) for name in names.to_numpy()]
            heir = pc.coalesce(batch["restored_as"], batch["heir"])
            with_heir = np.flatnonzero(heir.is_valid().to_numpy()) + rows.start
            heirs.update(zip(with_heir.tolist(), map(record_key, heir.drop_null().to_pylist()), strict=True))
        self.keys = pd.Index(keys, copy=False)
        self.heir = np.full(size, -1, np.int32)
        self.heir[list(heirs)] = self.keys.get_indexer(np.array(list(heirs.values()), np.int64))
        parts = [name.partition(" ") for name in places]
        self.places = ScopeIndex(
            [namespace for _, _, namespace in parts], [strategy for strategy, _, _ in parts], keyed
        )

    def __len__(self) -> int:
        return len(self.keys)

    def count_reads(self, reads: pa.Table, into: Tally) -> None:
        rows = self.keys.get_indexer(reads["record_key"].to_numpy())
        known = rows >= 0
        into.add(rows[known], 1, seconds(reads["at"])[known])

    def count_searches(self, searches: pd.DataFrame, into: Tally) -> None:
        """A search counts for each record that was in its scope at the time."""
        for family, scope_of_search, scope_of_place in self.places.match(searches):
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

    def places_reached(self, searches: pd.DataFrame) -> Any:
        reached = np.zeros(len(self.places), bool)
        for _, _, scope_of_place in self.places.match(searches):
            reached |= scope_of_place >= 0
        return reached

    def searches_reaching(self, searches: pd.DataFrame) -> pd.Series:
        """Which searches concern this tenant; a memory can have others."""
        reaching = pd.Series(False, searches.index)
        for family, scope_of_search, scope_of_place in self.places.match(searches):
            reaching[family.index] = np.isin(scope_of_search, scope_of_place)
        return reaching

    def pass_on(self, tallies: Iterable[Tally], as_of: int) -> None:
        """Gives the usage of each record that is gone by `as_of` to the end of its line of heirs."""
        sources = np.flatnonzero((self.gone <= as_of) & (self.heir >= 0))
        heirs = dict(zip(sources.tolist(), self.heir[sources].tolist(), strict=True))
        ends = np.array([walk(source, heirs.get)[-1] for source in heirs], np.int64)
        for tally in tallies:
            tally.add(ends, tally.count[sources], tally.last[sources])
