"""Regroups a working copy by owner through nameless local files, to hold only a 64th of its text at a time."""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedRandom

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
    with ExitStack() as stack:
        spools: dict[int, tuple[BufferedRandom, pa.RecordBatchStreamWriter]] = {}
        for batch in batches:
            shards = shard_of(batch)
            for shard in np.unique(shards).tolist():
                if shard not in spools:
                    spool = stack.enter_context(tempfile.TemporaryFile())
                    spools[shard] = spool, stack.enter_context(pa.ipc.new_stream(spool, batch.schema))
                spools[shard][1].write_table(batch.filter(shards == shard))
        for shard, (spool, _) in sorted(spools.items()):
            spool.seek(0)
            parts = (pa.table(part) for part in pa.ipc.open_stream(spool))
            yield shard, [record for part in parts for record in parquet.to_rows(row, part)]
