"""The tables that say what happened: `actions`, `runs` and `scores`."""

from collections.abc import Iterator, Sequence
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.clock import midnight
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.rows import Action, RunRow
from memory_lifecycle.parallel import in_parallel

REMOVALS = ("archive", "delete", "erase")


def partition(day: date, source: str) -> str:
    return f"date={day}/source={source}"


def day_of(path: str) -> date:
    return date.fromisoformat(path.partition("date=")[2][:10])


def dated(table: Folder, first: date = date.min, last: date = date.max) -> list[str]:
    """The files of a table's partitions from `first` to `last`, oldest first."""
    days = [name for name in table.names() if name.startswith("date=") and first <= day_of(name) <= last]
    return [path for paths in in_parallel(table.paths, days) for path in paths]


class Actions:
    """Append-only: a file is written once, under a name that a retry would choose again."""

    def __init__(self, lake: Lake, tenant: str) -> None:
        self._table = lake.table("actions", tenant)

    def append(self, day: date, name: str, actions: Sequence[Action]) -> None:
        if actions:
            self._table.create(f"date={day}/{name}.parquet", parquet.encode(parquet.to_table(Action, actions)))

    def named(self, day: date, name: str) -> list[Action]:
        return parquet.load(self._table, f"date={day}/{name}.parquet", Action)

    def between(self, first: date = date.min, last: date = date.max) -> Iterator[pa.Table]:
        return in_parallel(lambda path: parquet.read(self._table, path), dated(self._table, first, last))

    def where(self, wanted: pc.Expression, first: date = date.min) -> list[Action]:
        """Oldest first."""
        rows = parquet.concat(Action, (table.filter(wanted) for table in self.between(first)))
        return parquet.to_rows(Action, rows.sort_by("at"))

    def during(self, first: date, last: date) -> list[Action]:
        """By the time of the action. Its partition is that of its run, or of the erasure that it belongs to."""
        return self.where((pc.field("at") >= midnight(first)) & (pc.field("at").cast(pa.date32()) <= last))

    def table(self, first: date = date.min, last: date = date.max) -> pa.Table:
        return parquet.concat(Action, self.between(first, last))


class Runs:
    def __init__(self, lake: Lake, tenant: str) -> None:
        self._table = lake.table("runs", tenant)

    def write(self, day: date, source: str, name: str, row: RunRow) -> None:
        parquet.save(self._table, f"{partition(day, source)}/{name}.parquet", RunRow, [row])

    def read(self, day: date, source: str, name: str) -> RunRow | None:
        return next(iter(parquet.load(self._table, f"{partition(day, source)}/{name}.parquet", RunRow)), None)

    def between(self, first: date, last: date) -> list[RunRow]:
        """A period's live runs, oldest first."""
        paths = [path for path in dated(self._table, first, last) if "/source=live/" in path]
        rows = [
            row for rows in in_parallel(lambda path: parquet.load(self._table, path, RunRow), paths) for row in rows
        ]
        return sorted(rows, key=lambda row: row.finished_at)

    def recent(self, count: int) -> list[RunRow]:
        """The last live runs, oldest first."""
        rows: list[RunRow] = []
        for day in reversed(self._table.names()):
            for path in self._table.paths(f"{day}/source=live"):
                rows += parquet.load(self._table, path, RunRow)
            if len(rows) >= count:
                break
        return sorted(rows, key=lambda row: row.finished_at)[-count:]
