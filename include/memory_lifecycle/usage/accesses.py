"""The access history as of one moment, for one tenant or for a fleet's many."""

from collections.abc import Collection, Iterator
from datetime import date, datetime
from functools import lru_cache
from mmap import ACCESS_READ, mmap
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.model.rows import record_key
from memory_lifecycle.usage.evidence import Chunk, Evidence, chunk, gathered
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Ledger
from memory_lifecycle.usage.tally import RecordIndex


class Accesses:
    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        # Before the history is listed: an ingest that ends in between must not cover days that were not counted.
        self.ledger = Ledger(lake)
        self.history = History(lake, self.ledger)

    def about(self, tenant: Tenant, index: RecordIndex) -> "Usable":
        return Evidence(self._lake, self.history, tenant)


class SharedAccesses(Accesses):
    """Reads each period once for all the tenants of some memories, and gives each the rows that can concern it."""

    def __init__(self, lake: Lake, memories: Collection[str]) -> None:
        super().__init__(lake)
        self._memories = memories
        self._readings: dict[object, _Reading] = {}

    def about(self, tenant: Tenant, index: RecordIndex) -> "Usable":
        if (rules := (tenant.ignore_principals, tenant.min_read_score)) not in self._readings:
            self._readings[rules] = _Reading(Evidence(self._lake, self.history, tenant, self._memories))
        return _Share(self._readings[rules], tenant.memory_id, index)


class _Sorted:
    """A table in the order of its keys, in a nameless file that takes memory only where it is read."""

    def __init__(self, table: pa.Table, keys: Ints) -> None:
        order = np.argsort(keys, kind="stable")
        table = table.append_column("sorted_by", pa.array(keys)).take(order).combine_chunks()
        self._spool = TemporaryFile()  # noqa: SIM115
        with pa.ipc.new_stream(self._spool, table.schema) as writer:
            writer.write_table(table)
        self._spool.flush()

    def having(self, wanted: Ints) -> pa.Table:
        # Mapped anew each time: pages that stay mapped would count against the worker.
        table = pa.ipc.open_stream(pa.py_buffer(mmap(self._spool.fileno(), 0, access=ACCESS_READ))).read_all()
        keys = table["sorted_by"].to_numpy()
        first, end = keys.searchsorted(wanted), keys.searchsorted(wanted, "right")
        counts = end - first
        return table.take(np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum()))


class _Part(NamedTuple):
    reads: _Sorted
    searches: _Sorted
    lengths: set[int]  # of the paths that were searched


class _Reading:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.parts = lru_cache(16)(self._read)

    def _read(self, start: datetime, end: datetime, as_of: datetime | None) -> list[_Part]:
        parts = []
        for reads, searches in self.evidence.tables_between(start, end, as_of):
            searches = searches.cast(pa.schema(map(_uncoded, searches.schema)))
            names = pc.binary_join_element_wise(searches["memory_id"], searches["scope"].fill_null(""), " ")
            coded = names.combine_chunks().dictionary_encode()
            keys = _keys(coded.dictionary.to_pylist())[coded.indices.to_numpy()]
            lengths = set(pc.unique(searches["scope_length"]).drop_null().to_pylist())
            parts.append(_Part(_Sorted(reads, reads["record_key"].to_numpy()), _Sorted(searches, keys), lengths))
        return parts


class _Share:
    def __init__(self, reading: _Reading, memory_id: str, index: RecordIndex) -> None:
        self._reading, self._memory_id, self._index = reading, memory_id, index

    def shows_search(self, day: date) -> bool:
        return self._memory_id in self._reading.evidence.searched(day)

    def between(self, start: datetime, end: datetime, as_of: datetime | None = None) -> Iterator[Chunk]:
        def own(part: _Part) -> tuple[pa.Table, pa.Table]:
            scopes = _keys([f"{self._memory_id} {scope}" for scope in self._index.places.scopes_over(part.lengths)])
            return part.reads.having(self._index.keys.values()), part.searches.having(scopes)

        for reads, searches in gathered(map(own, self._reading.parts(start, end, as_of))):
            if len(reads) or len(searches):
                yield chunk(reads, searches)


Usable = Evidence | _Share


def _keys(names: list[str]) -> Ints:
    return np.fromiter(map(record_key, names), np.int64, len(names))


def _uncoded(column: pa.Field) -> pa.Field:
    return column.with_type(pa.string()) if pa.types.is_dictionary(column.type) else column
