"""The `access` table. Its files never change, and no event is in two of those that count."""

import hashlib
import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache, partial

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import Table, day_of
from memory_lifecycle.model.rows import Access
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural
from memory_lifecycle.usage import bases
from memory_lifecycle.usage.ledger import Ledger

REPETITIVE = ("memory_id", "operation", "evidence", "scope", "strategy_id", "principal")
SMALL_BYTES = 1 << 20  # never lower it: readers rely on no larger file having been merged
# It sorts after the files that it replaces, so a listing that comes too late for one of them finds it.
MERGED_NAME = re.compile(r"-merged-\w+-(?P<replaced>\d+)-(?P<own>\d+)\.parquet$")


REMEDY = "delete it, and the next night says which days to ingest again"


def describe_loss(damaged: Sequence[date], consequence: str) -> str:
    return (
        f"`access` has lost files of {plural(len(damaged), 'day')}, so {consequence}. Restore them, or run "
        f"`memory-lifecycle ingest --from {damaged[0]} --to {min(damaged[-1] + clock.DAY, clock.today())}`"
    )


class History:
    """As it was when opened, with what it appends. Read the ledger first: an ingest notes a file after writing it."""

    def __init__(self, lake: Lake, ledger: Ledger) -> None:
        self._table, self._ledger = Table(Access, replace(lake.root / "access", remedy=REMEDY)), ledger
        self.folder = self._table.folder
        self._replaced_by = cache(partial(replaced_by, self.folder))
        self._take_stock()
        if self.damaged:  # a listing is no snapshot, and files may have been merged or dropped under it
            self._take_stock()
        self._seen = lru_cache(2)(self._read_seen)  # by day: the hashes of each file's event ids

    def append(self, accesses: pa.Table) -> int:
        """Stores the events that are new, under the day on which they happened. Needs the ingest lease."""
        days = pc.cast(accesses["at"], pa.date32())
        kept = [day for day in pc.unique(days) if day.as_py() >= (self.horizon or date.min)]
        return sum(self._append_day(day.as_py(), _where(accesses, pc.equal(days, day))) for day in kept)

    def note_sizes(self) -> None:
        """Also of the files that a killed run wrote without noting them."""
        for day in self._bytes.keys() | self._ledger.days:
            self._ledger.day(day).stored_bytes = max(self._bytes[day], self._ledger.day(day).stored_bytes)

    def drop_unreadable(self, days: Iterable[date]) -> None:
        """Before these days are read again."""
        for path in (path for day in days for path in self.files.get(day, [])):
            try:
                self._table.read(path, ["event_id"])
            except DamagedError:
                self.folder.delete([path])

    def write_off(self, days: Collection[date]) -> None:
        """What these days still lack is no longer missed."""
        for day in days:
            self._ledger.day(day).stored_bytes = 0
        self._take_stock()
        self.note_sizes()

    def paths(self, day: date, evidence: str) -> list[str]:
        """A day's files of one kind: `trail` or `log`."""
        return [path for path in self.files.get(day, []) if f"/{evidence}-" in path]

    def read(self, paths: Sequence[str], columns: Sequence[str]) -> Iterator[pa.Table]:
        return in_parallel(lambda path: self._read(path, columns), paths, 1)

    def fingerprint(self, last: date) -> str:
        """Of the days up to this one. A new event changes it; merging and dropping do not."""
        sizes = [(day, size) for day, size in sorted(self._bytes.items()) if day <= last and day not in self.damaged]
        return hashlib.sha256(repr(sizes).encode()).hexdigest()

    def next_horizon(self, today: date, access_days: int | None) -> date | None:
        """A Monday, so that all tenants count up to the same day. None if it would drop nothing."""
        if not access_days:
            return None
        oldest = today - min(access_days, (today - clock.EPOCH.date()).days) * clock.DAY
        day = oldest - oldest.weekday() * clock.DAY
        return day if min(self.files, default=day) < day - clock.DAY else None

    def has_horizon(self, day: date) -> bool:
        """Now, and not when it was opened."""
        return self.folder.exists(bases.horizon_path(day))

    def _take_stock(self) -> None:
        found = self.folder.files()
        self.horizons = bases.horizons_in(file.path for file in found)
        self.horizon = max(self.horizons, default=None)
        first = self.horizon - clock.DAY if self.horizon else date.min  # a request can lie on both sides of midnight
        dated = {file: day for file in found if (day := day_of(file.path)) and file.path.endswith(".parquet")}
        self.dropped = {day for day in dated.values() if day < first}  # and not yet deleted
        kept = [file for file, day in dated.items() if day >= first]
        replaced, unreadable = self._overlap(kept)
        self.replaced = [file.path for file in kept if file.path in replaced]
        self.listed = [file for file in kept if file.path not in replaced]

        noted = {day: known.stored_bytes for day, known in self._ledger.days.items() if known.stored_bytes > 0}
        self.files: dict[date, list[str]] = {}
        self._bytes = Counter({day: size for day, size in noted.items() if day < first})
        for file in self.listed:
            self.files.setdefault(dated[file], []).append(file.path)
            self._bytes[dated[file]] += 0 if file in unreadable else weight(file)
        # The ledger says that these days were read, but a file of theirs has gone or been cut short.
        short = {day for day, size in noted.items() if self._bytes[day] < size}
        self.damaged = sorted(short.union(dated[file] for file in unreadable))

    def _overlap(self, files: Sequence[File]) -> tuple[set[str], set[File]]:
        """The paths that merged files replace, and the merged files that cannot say. A tidy day costs no request."""
        untidy = {family(file.path) for file in files if can_merge(file)}
        replaced, unreadable = set[str](), set[File]()
        for file in files:
            if is_merged(file.path) and family(file.path) in untidy:
                try:
                    replaced.update(self._replaced_by(file.path))
                except (DamagedError, FileNotFoundError):
                    unreadable.add(file)
        return replaced, unreadable

    def _read(self, path: str, columns: Sequence[str]) -> pa.Table:
        try:
            return self._table.read(path, columns, REPETITIVE)
        except FileNotFoundError:  # it may have been merged since it was listed
            for heir in filter(is_merged, self._table.paths(path.partition("/")[0])):
                if rows := self._replaced_by(heir).get(path):
                    table = self._table.read(heir, columns, REPETITIVE)
                    return table.take(np.arange(rows[0], sum(rows)))  # a slice would keep all of it in memory
            raise

    def _append_day(self, day: date, accesses: pa.Table) -> int:
        seen, hashes = self._seen(day), np.sort(_hashes(accesses))
        # Equal hashes nearly always mean a repeat. Only then are the ids themselves compared.
        if not np.diff(hashes).all() or any(_meet(hashes, file) for file in seen):
            accesses = self._without_repeats(day, accesses)
        for evidence in pc.unique(accesses["evidence"]).to_pylist():
            rows = _where(accesses, pc.equal(accesses["evidence"], evidence))
            path = f"date={day}/{evidence}-{uuid.uuid4().hex}.parquet"
            self._table.folder.write(path, data := parquet.encode(rows))
            self.files.setdefault(day, []).append(path)
            self._ledger.day(day).stored_bytes += len(data)
        seen.append(hashes)
        return len(accesses)

    def _without_repeats(self, day: date, accesses: pa.Table) -> pa.Table:
        ids = pc.unique(accesses["event_id"])
        for stored in self._ids(day):
            ids = ids.filter(pc.invert(pc.is_in(ids, stored["event_id"])))
        return accesses.take(pc.index_in(ids, accesses["event_id"]))

    def _read_seen(self, day: date) -> list[Ints]:
        return [np.sort(_hashes(stored)) for stored in self._ids(day)]

    def _ids(self, day: date) -> Iterator[pa.Table]:
        return self.read(self._table.paths(f"date={day}"), ["event_id"])


def _hashes(accesses: pa.Table) -> Ints:
    return np.fromiter(map(hash, accesses["event_id"].to_numpy()), np.int64, len(accesses))


def _meet(hashes: Ints, file: Ints) -> bool:
    return bool((file[file.searchsorted(hashes).clip(max=len(file) - 1)] == hashes).any())


def _where(table: pa.Table, wanted: pa.ChunkedArray) -> pa.Table:
    """Arrow's filter copies the table even if all of it is wanted."""
    return table if pc.all(wanted).as_py() else table.filter(wanted)


def is_merged(path: str) -> bool:
    return bool(MERGED_NAME.search(path))


def can_merge(file: File) -> bool:
    return file.size < SMALL_BYTES and not is_merged(file.path)


def family(path: str) -> str:
    """Its day and kind of evidence."""
    return re.sub(r"-[^/]*$", "", path)


def weight(file: File) -> int:
    """What the ledger noted for its rows. A merged file that is cut short vouches for none."""
    if not (named := MERGED_NAME.search(file.path)):
        return file.size
    return int(named["replaced"]) if file.size == int(named["own"]) else 0


def write_merged(folder: Folder, parts: Mapping[File, pa.Table]) -> None:
    """A merged file says which files it replaces, so that writing it is the whole change."""
    rows, start = {}, 0
    for file, table in parts.items():
        rows[file.path] = start, len(table)
        start += len(table)
    manifest = msgspec.json.encode(rows)
    data = parquet.encode(pa.concat_tables(parts.values()).replace_schema_metadata({"replaces": manifest}))
    name = f"merged-{hashlib.sha256(manifest).hexdigest()[:16]}-{sum(file.size for file in parts)}-{len(data)}"
    folder.write(f"{family(next(iter(rows)))}-{name}.parquet", data)


def replaced_by(folder: Folder, path: str) -> dict[str, tuple[int, int]]:
    """For each file that it replaces, the first of that file's rows and their number."""
    file = Table(Access, folder).open(path)
    return decode(file.metadata[b"replaces"], dict[str, tuple[int, int]])
