"""The tables that say what happened: `actions` and `runs`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, groupby
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.chain import Chain
from memory_lifecycle.lake.damage import Damage
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.table import WEEK, Table, day_of
from memory_lifecycle.model.rows import PACKED, REMOVALS, UNPACKED, Action, RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import in_parallel

INDEXED = "indexed"
DAY_OF_ACTION = pc.field("at").cast(pa.date32())
OF_PACKING = pc.field("reason").isin([PACKED, UNPACKED])
REMOVED = (pc.field("status") == "done") & pc.field("action").isin(REMOVALS) & ~OF_PACKING
SETTLED = timedelta(days=4)  # no row is written later than this after its time; see `changes.journal.DOUBT`
DIGEST_BYTES = 16 << 20  # of one file, unpacked


def partition(day: date, source: str) -> str:
    return f"date={day}/source={source}"


class Actions:
    """Append-only: a file is written once, under a name that a retry would choose again.

    A row lies in the partition of its run or its erasure, which can be days before it. `late` has a file
    `DAY_PARTITION` for each such pair, so that a period can be read without the rest.

    `digest` has the settled rows again, in a few files, so that a question about all time needs few requests. Each is
    named by its first day, and says with which the next begins.
    """

    def __init__(
        self, table: Table[Action], late: Folder, digest: Folder, chain: Chain, damage: Damage, settings: Tenant
    ) -> None:
        self.table, self._late, self._digest = table, late, Table(Action, digest)
        self._chain, self._damage, self._settings = chain, damage, settings

    def row(
        self, run: Run, action: str, reason: str, record_id: str | None = None, status: str = "done", **more: Any
    ) -> Action:
        """Not yet written."""
        version = self._settings.policy_version
        who: dict[str, Any] = {"run_id": run.id, "policy_version": version, "operator": run.operator}
        return Action(record_id=record_id, action=action, status=status, reason=reason, at=clock.now(), **who | more)

    def append(self, day: date, name: str, actions: Sequence[Action]) -> None:
        if actions:
            self._note_late(day, (action.at.date() for action in actions))
            path = f"date={day}/{name}.parquet"
            self._chain.write(self.table.holding(path), path, parquet.to_table(Action, actions))

    def named(self, day: date, name: str) -> list[Action]:
        with self._damage.passable():
            return self.table.rows(f"date={day}/{name}.parquet")
        return []

    def of_run(self, run_id: str, day: date, where: pc.Expression = True, columns: Sequence[str] = ()) -> pa.Table:
        """A night can have a row for each record, so ask for no more than is needed."""
        return self._read(self.table.period(day, day), (pc.field("run_id") == run_id) & where, columns)

    def during(self, first: date = date.min, last: date = date.max, where: pc.Expression = True) -> pa.Table:
        """By the time of the action, oldest first. It reads the audit files themselves."""
        wanted = (first <= DAY_OF_ACTION) & (last >= DAY_OF_ACTION) & where
        return self._read(self.paths(first, last), wanted).sort_by("at")

    def where(self, wanted: pc.Expression, first: date = date.min) -> list[Action]:
        """From a day on, oldest first. It reads the digest as far as that goes."""
        parts, until = list[pa.Table](), first
        if first < clock.today() - SETTLED:
            parts, until = self._digested(first, (first <= DAY_OF_ACTION) & wanted)
        return parquet.to_rows(Action, parquet.concat(Action, [*parts, self.during(until, where=wanted)]))

    def paths(self, first: date, last: date = date.max) -> list[str]:
        """The files that can hold a period's rows."""
        notes = [file.path for file in self._late.between(str(first))]
        if INDEXED not in notes:
            return self.table.period()
        late = {date.fromisoformat(note[11:]) for note in notes if note[:10] <= str(last)}
        others = [day for day in sorted(late) if not first <= day <= last]
        return [*self.table.period(first, last), *(path for day in others for path in self.table.period(day, day))]

    def index(self, again: bool = False) -> None:
        """Once, for the files that were written without `late`. Until then every period reads them all."""
        if again or not self._late.exists(INDEXED):
            with suppress(DamagedError):
                for day, paths in groupby(self.table.period(), day_of):
                    times = self._read(list(paths), pc.scalar(True))["at"]
                    self._note_late(cast(date, day), pc.unique(times.cast(pa.date32())).to_pylist())
                self._late.write(INDEXED, b"1")

    def extend_digest(self) -> None:
        """Needs the tenant's lease, and a journal that has been recovered."""
        settled, path = clock.today() - SETTLED, max(self._digest.paths(), default=f"{date.min}.parquet")
        rows = self._digest.derived(path)
        until = _end_of(rows) if rows.schema.metadata else date.fromisoformat(path[:10])
        while until < settled:
            start = min(self.table.days(), default=settled) if until == date.min else until
            if rows.nbytes > DIGEST_BYTES:
                path, rows = f"{until}.parquet", rows.slice(0, 0)
            end = min(settled, start + WEEK)
            rows, until = parquet.concat(Action, [rows, self.during(until, end - clock.DAY)]), end
            self._digest.folder.write(path, parquet.encode(rows.replace_schema_metadata({"until": str(until)})))

    def renew_digest(self) -> None:
        """It lacks the rows of an audit file that was away when it was made."""
        for path in self._digest.paths():
            if (old := self._digest.derived(path)).schema.metadata:
                rows = self.during(date.fromisoformat(path[:10]), _end_of(old) - clock.DAY)
                self._digest.folder.write(path, parquet.encode(rows.replace_schema_metadata(old.schema.metadata)))

    def _digested(self, first: date, wanted: pc.Expression) -> tuple[list[pa.Table], date]:
        """With the day from which the audit files must be read."""
        starts = [date.fromisoformat(path[:10]) for path in self._digest.paths()]
        parts, until = [], max((day for day in starts if day <= first), default=date.max)
        while until in starts and (rows := self._digest.derived(f"{until}.parquet")).schema.metadata:
            parts.append(rows.filter(wanted))
            until = _end_of(rows)
        return parts, max(first, until) if parts else first

    def _read(self, paths: list[str], where: pc.Expression, columns: Sequence[str] = ()) -> pa.Table:
        empty = parquet.concat(Action, []).select(columns or Action.__struct_fields__)

        def read(path: str) -> pa.Table:
            with self._damage.passable():
                return self.table.read(path).filter(where).select(empty.column_names)
            return empty

        return pa.concat_tables([empty, *filter(len, in_parallel(read, paths))])

    def _note_late(self, partition: date, days: Iterable[date]) -> None:
        for day in set(days) - {partition}:
            self._late.create(f"{day}_{partition}", b"1")


def _end_of(digest: pa.Table) -> date:
    return date.fromisoformat(digest.schema.metadata[b"until"].decode())


class Runs:
    def __init__(self, table: Table[RunRow], chain: Chain, damage: Damage) -> None:
        self.table, self._chain, self._damage = table, chain, damage

    def write(self, day: date, source: str, name: str, row: RunRow) -> None:
        path = f"{partition(day, source)}/{name}.parquet"
        if source == "live":
            self._chain.write(self.table.folder, path, parquet.to_table(RunRow, [row]), replacing=True)
        else:
            self.table.save(path, [row])

    def read(self, day: date, source: str, name: str) -> RunRow | None:
        return self._row(f"{partition(day, source)}/{name}.parquet")

    def live_paths(self, first: date = date.min, last: date = date.max) -> list[str]:
        return list(filter(is_live, self.table.period(first, last)))

    def first_day(self) -> date | None:
        return next((day for day in self.table.days() if self.live_paths(day, day)), None)

    def last_day(self, last: date = date.max) -> date | None:
        return next(map(day_of, filter(is_live, self.table.newest_first(last=last))), None)

    def by_day(self, first: date, last: date) -> list[tuple[date, RunRow]]:
        """A period's live runs, oldest first, each with its date."""
        return self._dated(self.live_paths(first, last))

    def in_brief(self, first: date, last: date, *columns: str) -> list[tuple[date, dict[str, Any]]]:
        """As `by_day`, with only some columns. Most of the time for a whole row goes to the others."""

        def read(path: str) -> list[tuple[date, dict[str, Any]]]:
            with self._damage.passable():
                rows = self.table.read(path, ["finished_at", *columns]).to_pylist(maps_as_pydicts="strict")
                return [(cast(date, day_of(path)), row) for row in rows]
            return []

        found = chain.from_iterable(in_parallel(read, self.live_paths(first, last)))
        return sorted(found, key=lambda own: (own[0], own[1]["finished_at"]))

    def backwards(self) -> Iterator[RunRow]:
        """The live runs, the last first. A day is read only when it is reached."""
        for _, paths in groupby(filter(is_live, self.table.newest_first()), day_of):
            yield from (row for _, row in reversed(self._dated(list(paths))))

    def _dated(self, paths: list[str]) -> list[tuple[date, RunRow]]:
        found = zip(map(day_of, paths), in_parallel(self._row, paths), strict=True)
        return sorted(((day, row) for day, row in found if day and row), key=lambda own: (own[0], own[1].finished_at))

    def _row(self, path: str) -> RunRow | None:
        with self._damage.passable():
            return next(iter(self.table.rows(path)), None)
        return None


def is_live(path: str) -> bool:
    return "/source=live/" in path
