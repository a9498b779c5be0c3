"""The `access` table. Its files never change, and no event is in two of them."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import day_of
from memory_lifecycle.lake.layout import Lake


class History:
    def __init__(self, lake: Lake) -> None:
        self._table = lake.root / "access"

    def append(self, accesses: pa.Table) -> int:
        """Stores the events that are new, under the day on which they happened. Needs the ingest lease."""
        days = pc.cast(accesses["at"], pa.date32())
        return sum(self._append_day(day.as_py(), accesses.filter(pc.equal(days, day))) for day in pc.unique(days))

    def files(self) -> dict[date, list[str]]:
        by_day: dict[date, list[str]] = {}
        for path in self._table.paths():
            by_day.setdefault(day_of(path), []).append(path)
        return by_day

    def read(self, paths: Sequence[str], columns: Sequence[str]) -> Iterator[pa.Table]:
        return (parquet.read(self._table, path, columns) for path in paths)

    def _append_day(self, day: date, accesses: pa.Table) -> int:
        ids = pc.unique(accesses["event_id"])
        if len(ids) < len(accesses):
            accesses = accesses.take(pc.index_in(ids, accesses["event_id"]))
        for stored in self.read(self._table.paths(f"date={day}"), ["event_id"]):
            accesses = accesses.filter(pc.invert(pc.is_in(accesses["event_id"], stored["event_id"])))
        for evidence in pc.unique(accesses["evidence"]).to_pylist():
            rows = accesses.filter(pc.field("evidence") == evidence)
            self._table.write(f"date={day}/{evidence}-{uuid.uuid4().hex}.parquet", parquet.encode(rows))
        return len(accesses)
