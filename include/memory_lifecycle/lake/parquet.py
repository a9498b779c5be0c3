"""Rows to Parquet and back."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.parallel import behind

Row = TypeVar("Row", bound=msgspec.Struct)

BATCH_ROWS = 10_000
JOINED_BYTES = 8 << 20
OPTIONS = {"compression": "zstd", "dictionary_pagesize_limit": 1 << 17}  # gives up early on a dictionary of ids
_SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us", "UTC"),
}


def _arrow_type(annotation: Any) -> pa.DataType:
    container, inner = get_origin(annotation), get_args(annotation)
    if container is UnionType:
        return _arrow_type(inner[0])
    if container is list:
        return pa.list_(_arrow_type(inner[0]))
    if container is dict:
        return pa.map_(*map(_arrow_type, inner))
    return _SCALARS[annotation]


@cache
def schema(row: type[msgspec.Struct]) -> pa.Schema:
    return pa.schema({field.name: _arrow_type(field.type) for field in msgspec.structs.fields(row)})


def to_table(row: type[Row], rows: Sequence[Row]) -> pa.Table:
    return pa.table([_column(list(map(attrgetter(f.name), rows)), f.type) for f in schema(row)], schema(row))


def _column(values: list[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_timestamp(kind):  # Arrow asks each datetime for its offset, which is slower than going through text
        return pa.array(msgspec.to_builtins(values), pa.string()).cast(kind)
    return pa.array(values, kind)


def conform(row: type[msgspec.Struct], data: Any) -> pa.Table:
    """The row type's columns of a table or DataFrame, in its types."""
    if isinstance(data, pa.Table):
        return data.select(schema(row).names).cast(schema(row))
    return pa.Table.from_pandas(data, schema(row), preserve_index=False).replace_schema_metadata()


def to_rows(row: type[Row], data: Any) -> list[Row]:
    parts = conform(row, data).to_batches(1000)  # on their way to objects, rows take twice the memory
    return [row(**values) for part in parts for values in part.to_pylist(maps_as_pydicts="strict")]


def encode(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **OPTIONS)
    return bytes(sink.getvalue())


def read(folder: Folder, path: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()) -> pa.Table:
    """A small file, in one request. The `coded` columns come as dictionaries."""
    return pq.ParquetFile(pa.BufferReader(folder.read(path)), read_dictionary=coded).read(columns, use_threads=False)


def open_large(folder: Folder, path: str) -> pq.ParquetFile:
    """A file that is read by column or by batch. It stays the version that was opened."""
    return pq.ParquetFile(folder.open(path), pre_buffer=False)


def batches(file: pq.ParquetFile, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    for group in range(file.num_row_groups):
        yield file.read_row_group(group, columns, use_threads=False)


def joined(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger batches, none of them empty, for pandas: its cost is mostly per call."""
    pending: list[pa.Table] = []
    for table in filter(len, tables):
        pending.append(table)
        if sum(part.nbytes for part in pending) >= JOINED_BYTES:
            yield pa.concat_tables(pending).combine_chunks()
            pending = []
    if pending:
        yield pa.concat_tables(pending).combine_chunks()


@contextmanager
def writing(
    folder: Folder, path: str, row: type[msgspec.Struct], metadata: dict[str, str] | None = None
) -> Iterator[Callable[[Any], None]]:
    """Yields a function that appends a batch. The file is published only if the block ends well."""
    with tempfile.NamedTemporaryFile() as draft:
        writer = pq.ParquetWriter(draft.name, schema(row).with_metadata(metadata or {}), **OPTIONS)
        with writer, behind(partial(writer.write_table, row_group_size=BATCH_ROWS)) as write:
            yield lambda batch: write(conform(row, batch)) if len(batch) else None
        folder.upload(path, Path(draft.name))


def concat(row: type[msgspec.Struct], tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([schema(row).empty_table(), *tables])


def load(folder: Folder, path: str, row: type[Row]) -> list[Row]:
    """The rows of a small file; none if it is missing."""
    try:
        return to_rows(row, read(folder, path))
    except FileNotFoundError:
        return []


def save(folder: Folder, path: str, row: type[Row], rows: Sequence[Row]) -> None:
    folder.write(path, encode(to_table(row, rows)))


class Collector(Generic[Row]):
    """Gathers rows as Arrow columns, which take a third of the memory of Python's objects."""

    def __init__(self, row: type[Row]) -> None:
        self._row = row
        self._rows: list[Row] = []
        self._tables: list[pa.Table] = []

    def __len__(self) -> int:
        return len(self._rows) + sum(map(len, self._tables))

    def extend(self, rows: Iterable[Row]) -> None:
        self._rows += rows
        if len(self._rows) >= 1000:
            self._tables.append(to_table(self._row, self._rows))
            self._rows = []

    def take(self) -> pa.Table:
        table = concat(self._row, [*self._tables, to_table(self._row, self._rows)])
        self._rows, self._tables = [], []
        return table
