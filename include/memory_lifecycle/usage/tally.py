"""Counts accesses per record. Times are whole seconds since 1970, in arrays that run parallel to the catalog."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.lake.rows import record_key
from memory_lifecycle.usage.scopes import Places

NEVER, FOREVER = 0, 2**32 - 1


def seconds(column: Any, missing: int = FOREVER) -> Ints:
    whole: Ints = pc.fill_null(pc.divide(column.cast(pa.int64()), 1_000_000), missing).to_numpy()
    return whole.clip(NEVER, FOREVER)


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


class Population:
    """Every record in the catalog, gone ones too, cut down to the few integers that counting needs."""

    def __init__(self, catalog: Catalog, keyed: Callable[[str], str]) -> None:
        places: dict[tuple[str, str], int] = {}
        parts = [np.empty((5, 0), np.int64)]
        for batch in catalog.batches(["key", "namespace", "strategy_id", "created", "gone", "heir", "restored_as"]):
            pairs = zip(batch["namespace"].to_pylist(), batch["strategy_id"].to_pylist(), strict=True)
            place = [places.setdefault(pair, len(places)) for pair in pairs]
            heirs = [
                record_key(heir) if heir else 0 for heir in pc.coalesce(batch["restored_as"], batch["heir"]).to_pylist()
            ]
            parts.append(
                np.array([batch["key"].to_numpy(), place, seconds(batch["created"]), seconds(batch["gone"]), heirs])
            )
        keys, self.place, self.created, self.gone, heir_keys = np.concatenate(parts, axis=1)
        self.keys = pd.Index(keys)
        self.heir = self.keys.get_indexer(heir_keys)
        self.places = Places([namespace for namespace, _ in places], [strategy for _, strategy in places], keyed)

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
            line = np.sort(scope_of_search << 32 | family.second.to_numpy())
            scope = scope_of_place[self.place]
            rows = np.flatnonzero(scope >= 0)
            first = line.searchsorted(scope[rows] << 32 | self.created[rows])
            end = line.searchsorted(scope[rows] << 32 | self.gone[rows], side="right")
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
        heir = np.where(self.gone <= as_of, self.heir, -1)
        sources = np.flatnonzero(heir >= 0)
        ends = heir[sources]
        for _ in sources:  # no line is longer
            if not (further := heir[ends] >= 0).any():
                break
            ends[further] = heir[ends[further]]
        for tally in tallies:
            tally.add(ends, tally.count[sources], tally.last[sources])
