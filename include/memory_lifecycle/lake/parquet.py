"""Rows to Arrow and Parquet, and back."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from operator import attrgetter
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec
import pyarrow as pa

from memory_lifecycle.parallel import batched_by

Row = TypeVar("Row", bound=msgspec.Struct)

BATCH_ROWS, BATCH_BYTES, SMALL_BYTES = 10_000, 4 << 20, 256 << 10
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
    return pa.table([pa.array(data[f.name].array, f.type, from_pandas=True) for f in schema(row)], schema(row))


def with_defaults(row: type[msgspec.Struct], table: pa.Table, rows: int, columns: Sequence[str] | None) -> pa.Table:
    """A file's columns as the row type has them today. A missing one that has no default is a KeyError."""
    present = set(table.schema.names)

    def column(name: str) -> Any:
        if name in present:
            return table[name]
        return pa.repeat(pa.scalar(_defaults(row)[name], schema(row).field(name).type), rows)

    return pa.table({name: column(name) for name in columns or schema(row).names}, metadata=table.schema.metadata)


@cache
def _defaults(row: type[msgspec.Struct]) -> dict[str, Any]:
    optional = [field for field in msgspec.structs.fields(row) if not field.required]
    return {f.name: f.default_factory() if callable(f.default_factory) else f.default for f in optional}


def to_rows(row: type[Row], data: Any) -> list[Row]:
    parts = conform(row, data).to_batches(1000)  # on their way to objects, rows take twice the memory
    return [row(**values) for part in parts for values in part.to_pylist(maps_as_pydicts="strict")]


def encode(table: pa.Table, footer: dict[str, bytes] | None = None) -> bytes:
    import pyarrow.parquet as pq  # ingest's helper has no use for it, and no memory to spare

    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, table.schema, **OPTIONS) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(footer or {})
    return bytes(sink.getvalue())


def joined(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger batches, none of them empty, for pandas: its cost is mostly per call."""
    for parts in batched_by(filter(len, tables), attrgetter("nbytes"), JOINED_BYTES):
        yield pa.concat_tables(parts).combine_chunks()


def concat(row: type[msgspec.Struct], tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([schema(row).empty_table(), *tables])


class RowGroups:
    """A reader holds a whole group, and pays for each. So large tables are cut, and small ones wait for more."""

    def __init__(self, writer: Any) -> None:
        self._writer, self._pending = writer, list[pa.Table]()

    def add(self, table: pa.Table) -> None:
        self._pending.append(table)
        if sum(part.nbytes for part in self._pending) >= SMALL_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            table, self._pending = pa.concat_tables(self._pending), []
            groups = math.ceil(max(len(table) / BATCH_ROWS, table.nbytes / (2 * BATCH_BYTES)))
            self._writer.write_table(table, row_group_size=math.ceil(len(table) / groups))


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

    def add(self, table: pa.Table) -> None:
        self._tables.append(table)

    def take(self) -> pa.Table:
        table = concat(self._row, [*self._tables, to_table(self._row, self._rows)])
        self._rows, self._tables = [], []
        return table
