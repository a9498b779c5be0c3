"""Regroups a working copy by owner through nameless local files, to hold only a 64th of its text at a time."""

import tempfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from io import BufferedRandom
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.parquet import Row

SHARDS = 64
Names = Callable[[pa.Table], pa.ChunkedArray]  # rows with the same name stay together


def owners_of(batch: pa.Table) -> pa.ChunkedArray:
    """A namespace stands in for the owner of records that have none."""
    return pc.utf8_trim(pc.coalesce(batch["actor"], batch["namespace"]), "/")


def shard_of(batch: pa.Table, by: Names = owners_of) -> pa.Array:
    return np.array([zlib.crc32(name.encode()) % SHARDS for name in by(batch).to_pylist()], int)


def by_owner(row: type[Row], batches: Iterable[pa.Table]) -> Iterator[tuple[int, list[Row]]]:
    for shard, parts in shards(batches):
        yield shard, [record for part in parts for record in parquet.to_rows(row, part)]


def apart_by_owner(batches: Iterator[pa.Table]) -> Iterator[Iterable[pa.Table]]:
    """Parts that share no owner. A single batch is small enough as it is."""
    first = list(islice(batches, 2))
    if first[1:]:
        yield from (parts for _, parts in shards(chain(first, batches)))
    elif sum(map(len, first)):
        yield first


def shards(batches: Iterable[pa.Table], by: Names = owners_of) -> Generator[tuple[int, Iterator[pa.Table]]]:
    with ExitStack() as stack:
        spools: dict[int, tuple[BufferedRandom, pa.RecordBatchStreamWriter]] = {}
        for batch in batches:
            shards = shard_of(batch, by)
            for shard in np.unique(shards).tolist():
                if shard not in spools:
                    spool = stack.enter_context(tempfile.TemporaryFile())
                    spools[shard] = spool, stack.enter_context(pa.ipc.new_stream(spool, batch.schema))
                spools[shard][1].write_table(batch.filter(shards == shard))
        for shard, (spool, _) in sorted(spools.items()):
            spool.seek(0)
            yield shard, map(pa.table, pa.ipc.open_stream(spool))
