"""The tables that say what happened: `actions` and `runs`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.chain import Chain
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.table import Table, day_of
from memory_lifecycle.model.rows import Action, RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import in_parallel

INDEXED = "indexed"
DAY_OF_ACTION = pc.field("at").cast(pa.date32())


def partition(day: date, source: str) -> str:
    return f"date={day}/source={source}"


class Actions:
    """Append-only: a file is written once, under a name that a retry would choose again.

    A row lies in the partition of its run or its erasure, which can be days before it. `late` has a file
    `DAY_PARTITION` for each such pair, so that a period can be read without the rest.
    """

    def __init__(self, table: Table[Action], late: Folder, chain: Chain, settings: Tenant) -> None:
        self.table, self._late, self._chain, self._settings = table, late, chain, settings

    def row(
        self, run: Run, action: str, reason: str, record_id: str | None = None, status: str = "done", **more: Any
    ) -> Action:
        """Not yet written."""
        who: dict[str, Any] = {
            "run_id": run.id,
            "policy_version": self._settings.policy_version,
            "operator": run.operator,
        }
        return Action(record_id=record_id, action=action, status=status, reason=reason, at=clock.now(), **who | more)

    def append(self, day: date, name: str, actions: Sequence[Action]) -> None:
        if actions:
            self._note_late(day, (action.at.date() for action in actions))
            path = f"date={day}/{name}.parquet"
            self._chain.write(self.table.holding(path), path, parquet.to_table(Action, actions))

    def index(self) -> None:
        """Once, for the files that were written without `late`. Until then every period reads them all."""
        if not self._late.exists(INDEXED):
            with suppress(DamagedError):
                for day in self.table.days():
                    self._note_late(day, pc.unique(self._read([day])["at"].cast(pa.date32())).to_pylist())
                self._late.write(INDEXED, b"1")

    def named(self, day: date, name: str) -> list[Action]:
        return self.table.rows(f"date={day}/{name}.parquet")

    def of_run(self, run_id: str, day: date) -> pa.Table:
        return self._read([day], pc.field("run_id") == run_id)

    def during(self, first: date = date.min, last: date = date.max, where: pc.Expression = True) -> pa.Table:
        """By the time of the action, oldest first."""
        wanted = (first <= DAY_OF_ACTION) & (last >= DAY_OF_ACTION) & where
        return self._read(self.partitions(first, last), wanted).sort_by("at")

    def partitions(self, first: date, last: date = date.max) -> list[date]:
        """Those that can hold a period's rows."""
        notes = self._late.paths()
        late = {note[11:] for note in notes if str(first) <= note[:10] <= str(last)}
        return [day for day in self.table.days() if first <= day <= last or str(day) in late or INDEXED not in notes]

    def where(self, wanted: pc.Expression, first: date = date.min, last: date = date.max) -> list[Action]:
        return parquet.to_rows(Action, self.during(first, last, wanted))

    def _read(self, days: list[date], where: pc.Expression | None = None) -> pa.Table:
        tables = in_parallel(self.table.read, self.table.dated(days))
        return parquet.concat(Action, (table if where is None else table.filter(where) for table in tables))

    def _note_late(self, partition: date, days: Iterable[date]) -> None:
        for day in set(days) - {partition}:
            self._late.create(f"{day}_{partition}", b"1")


class Runs:
    """Without a chain, only to read."""

    def __init__(self, table: Table[RunRow], chain: Chain | None = None) -> None:
        self.table, self._chain = table, chain

    def write(self, day: date, source: str, name: str, row: RunRow) -> None:
        path = f"{partition(day, source)}/{name}.parquet"
        if source == "live":
            assert self._chain
            self._chain.write(self.table.folder, path, parquet.to_table(RunRow, [row]), replacing=True)
        else:
            self.table.save(path, [row])

    def read(self, day: date, source: str, name: str) -> RunRow | None:
        return next(iter(self.table.rows(f"{partition(day, source)}/{name}.parquet")), None)

    def live_paths(self, first: date = date.min, last: date = date.max) -> list[str]:
        return [path for path in self.table.dated(self.table.days(first, last)) if "/source=live/" in path]

    def live_days(self) -> list[date]:
        return sorted(set(filter(None, map(day_of, self.live_paths()))))

    def by_day(self, first: date, last: date) -> list[tuple[date, RunRow]]:
        """A period's live runs, oldest first, each with its date."""
        paths = self.live_paths(first, last)
        found = zip(map(day_of, paths), in_parallel(self.table.rows, paths), strict=True)
        return sorted(
            ((day, row) for day, rows in found if day for row in rows), key=lambda d: (d[0], d[1].finished_at)
        )

    def backwards(self) -> Iterator[RunRow]:
        """The live runs, the last first. A day is read only when it is reached."""
        for day in reversed(self.table.days()):
            yield from (row for _, row in reversed(self.by_day(day, day)))
