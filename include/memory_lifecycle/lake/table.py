"""A folder of Parquet files that share a row type."""

import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import IO, Any, Generic, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memory_lifecycle import clock
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.folder import END, Folder
from memory_lifecycle.lake.parquet import Row
from memory_lifecycle.parallel import behind

DATED = re.compile(r"date=(\d{4}-\d\d-\d\d)(/|$)")


WEEK = timedelta(days=7)


def day_of(path: str) -> date | None:
    """None for what lies in no day's partition."""
    with suppress(ValueError):
        return date.fromisoformat(found[1]) if (found := DATED.match(path)) else None
    return None


def among(column: str, values: Iterable[str | None]) -> pc.Expression:
    return pc.field(column).isin(pa.array(list(values), pa.string()))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """For a frame that gains many columns: pandas takes half as long again if their names are Arrow's strings."""
    frame = table.to_pandas()
    frame.columns = frame.columns.astype(object)
    return frame


class ParquetFile(Generic[Row]):
    """One version of a file, with today's columns whichever release wrote it. It raises `damaged` if it is so."""

    def __init__(
        self, row: type[Row], source: Any, damaged: DamagedError, version: str = "", coded: Sequence[str] = ()
    ) -> None:
        self._row, self._damaged, self.version = row, damaged, version
        with self._naming():
            self._file = pq.ParquetFile(source, pre_buffer=False, read_dictionary=coded)
        self.metadata: dict[bytes, bytes] = self._file.schema_arrow.metadata or {}

    def __len__(self) -> int:
        return int(self._file.metadata.num_rows)

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        with self._naming():
            return parquet.with_defaults(self._row, self._file.read(columns, use_threads=False), len(self), columns)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        for group in range(self._file.num_row_groups):
            with self._naming():
                batch = self._file.read_row_group(group, columns, use_threads=False)
                batch = parquet.with_defaults(self._row, batch, self._file.metadata.row_group(group).num_rows, columns)
            yield batch

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, OSError):
            raise self._damaged from None


@contextmanager
def spooling(row: type[Row], **options: Any) -> Iterator[tuple[IO[bytes], pq.ParquetWriter]]:
    """A local file without a name, so that a killed process leaves no text behind."""
    schema = parquet.schema(row).with_metadata(options.pop("metadata", {}))
    with tempfile.TemporaryFile() as spool, pq.ParquetWriter(spool, schema, **options) as writer:
        yield spool, writer


@dataclass(frozen=True)
class Table(Generic[Row]):
    row: type[Row]
    folder: Folder
    earlier: Sequence[Folder] = ()  # where a renamed tenant's older files lie, newest first
    suffix: str = ".parquet"  # tells its files from others in the folder
    about: str = "record_id"  # the column that says whose a row is

    def __truediv__(self, path: str) -> Self:
        return replace(self, folder=self.folder / path, earlier=[folder / path for folder in self.earlier])

    def days(self, first: date = date.min, last: date = date.max) -> list[date]:
        found = {day_of(name) for folder in (self.folder, *self.earlier) for name in folder.names()}
        return sorted(day for day in found if day and first <= day <= last)

    def paths(self, under: str = "") -> list[str]:
        found = {path for folder in (self.folder, *self.earlier) for path in folder.paths(under)}
        return sorted(path for path in found if path.endswith(self.suffix))

    def period(self, first: date = date.min, last: date = date.max) -> list[str]:
        """The files of these days' partitions. No other is listed."""
        span = f"date={first}", f"date={last}/{END}"
        found = {file.path for folder in (self.folder, *self.earlier) for file in folder.between(*span)}
        return sorted(path for path in found if path.endswith(self.suffix) and day_of(path))

    def newest_first(self, first: date = date.min, last: date = date.max) -> Iterator[str]:
        """As `period`, but the days before the last week are listed only once they are reached."""
        recent = max(first, min(last, clock.today()) - WEEK)
        yield from reversed(self.period(recent, last))
        if first < recent:
            yield from reversed(self.period(first, recent - clock.DAY))

    def read(self, path: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()) -> pa.Table:
        """A small file, in one request. The `coded` columns come as dictionaries."""
        folder = self.holding(path)
        return ParquetFile(self.row, pa.BufferReader(folder.read(path)), folder.damaged(path), coded=coded).read(
            columns
        )

    def rows(self, path: str) -> list[Row]:
        """None if the file is missing."""
        try:
            return parquet.to_rows(self.row, self.read(path))
        except FileNotFoundError:
            return []

    def derived(self, path: str) -> pa.Table:
        """Of a file that can be made anew: with no rows if it is missing or damaged."""
        with dispensable():
            return self.read(path)
        return parquet.schema(self.row).empty_table()

    def open(self, path: str) -> ParquetFile[Row]:
        """A large file, to read by column or by batch."""
        folder = self.holding(path)
        stream, version = folder.open(path)
        return ParquetFile(self.row, stream, folder.damaged(path), version)

    def save(self, path: str, rows: Sequence[Row]) -> None:
        self.folder.write(path, parquet.encode(parquet.to_table(self.row, rows)))

    @contextmanager
    def writing(self, path: str, replacing: str | None = None, **metadata: str) -> Iterator[Callable[[Any], None]]:
        """Yields a function that appends a batch. The file is published only if the block ends well."""
        with spooling(self.row, metadata=metadata, **parquet.OPTIONS) as (spool, writer):
            groups = parquet.RowGroups(writer)
            with behind(groups.add) as write:
                yield lambda batch: write(parquet.conform(self.row, batch)) if len(batch) else None
            groups.flush()
            writer.close()
            spool.seek(0)
            self.folder.upload(path, spool, replacing)

    def scrub(self, record_ids: Collection[str], confirm: bool) -> list[str]:
        """Names, for each row that is about one of these records, that record. With `confirm` the rows go."""
        wanted, found = pa.array(list(record_ids), pa.string()), list[str]()

        def matches(batch: pa.Table) -> dict[int, str]:
            ids = batch[self.about].combine_chunks()
            rows = np.arange(len(ids))
            if pa.types.is_list(ids.type):
                ids, rows = ids.flatten(), pc.list_parent_indices(ids).to_numpy()
            theirs = pc.is_in(ids, wanted).to_numpy(zero_copy_only=False)
            return dict(zip(rows[theirs].tolist(), ids.filter(theirs).to_pylist(), strict=True))

        for path in self.paths():
            try:
                file = self.open(path)
                here = [name for batch in file.batches([self.about]) for name in matches(batch).values()]
            except DamagedError:  # nobody can tell whose rows it has, and all of these tables can be made anew
                if confirm:
                    self.folder.delete([path])
                continue
            found += here
            if here and confirm:
                with self.writing(path) as append:
                    for batch in file.batches():
                        append(batch.filter(~np.isin(np.arange(len(batch)), list(matches(batch)))))
        return found

    def holding(self, path: str) -> Folder:
        folders = (self.folder, *self.earlier) if self.earlier else ()
        return next((folder for folder in folders if folder.exists(path)), self.folder)
