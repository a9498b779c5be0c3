"""Regroups a working copy by owner through local files, so that only a 64th of its text is in memory at a time."""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.parquet import Row

SHARDS = 64


def shard_of(batch: pa.Table) -> pa.Array:
    owners = pc.utf8_trim(pc.coalesce(batch["actor"], batch["namespace"]), "/").to_pylist()
    return np.array([zlib.crc32(owner.encode()) % SHARDS for owner in owners], int)


def by_owner(row: type[Row], batches: Iterable[pa.Table]) -> Iterator[tuple[int, list[Row]]]:
    with tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            writers: dict[int, pa.RecordBatchStreamWriter] = {}
            for batch in batches:
                shards = shard_of(batch)
                for shard in np.unique(shards).tolist():
                    if shard not in writers:
                        writers[shard] = stack.enter_context(pa.ipc.new_stream(f"{folder}/{shard}", batch.schema))
                    writers[shard].write_table(batch.filter(shards == shard))
        for shard in sorted(writers):
            with pa.OSFile(f"{folder}/{shard}") as file:
                parts = (pa.table(part) for part in pa.ipc.open_stream(file))
                yield shard, [record for part in parts for record in parquet.to_rows(row, part)]
