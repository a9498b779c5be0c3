"""Regroups a working copy by owner through local files, so that only a 64th of its text is in memory at a time."""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SHARDS = 64


def shard_of(batch: pa.Table) -> pa.Array:
    owners = pc.utf8_trim(pc.coalesce(batch["actor"], batch["namespace"]), "/").to_pylist()
    return np.array([zlib.crc32(owner.encode()) % SHARDS for owner in owners], int)


def by_owner(batches: Iterable[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    with tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            writers: dict[int, pa.RecordBatchFileWriter] = {}
            for batch in batches:
                shards = shard_of(batch)
                for shard in np.unique(shards).tolist():
                    if shard not in writers:
                        writers[shard] = stack.enter_context(pa.ipc.new_file(f"{folder}/{shard}", batch.schema))
                    writers[shard].write_table(batch.filter(shards == shard))
        for shard in sorted(writers):
            yield shard, pa.ipc.open_file(Path(folder, str(shard)).read_bytes()).read_all()
