"""Embeddings, cached by content so that each is paid for once."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from memory_lifecycle.consolidation.content import prose
from memory_lifecycle.consolidation.groups import Group
from memory_lifecycle.consolidation.similarity import unit
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder

CHUNK = 960


class Cached(Struct):
    content_hash: str
    vector: list[float]


class Embeddings:
    """One shard of the cache is open at a time. `allowance` is how many texts may still be embedded tonight."""

    def __init__(
        self, folder: Folder, model_id: str, embed: Callable[[Sequence[str]], list[list[float]]], allowance: int
    ) -> None:
        self._folder = folder / re.sub(r"\W+", "-", model_id)
        self._embed, self._allowance = embed, allowance
        self._path, self._is_stale = "", False
        self._vectors: dict[str, NDArray[np.float16]] = {}  # half the memory, and cosines move by under 0.001

    def open(self, shard: int, content_hashes: Collection[str]) -> None:
        """Loads a shard, without the vectors of content that is gone."""
        self.save()
        self._path = f"shard-{shard:02}.parquet"
        self._vectors = {}
        try:
            file = parquet.open_large(self._folder, self._path)
        except FileNotFoundError:
            return
        for batch in parquet.batches(file):
            stored = zip(batch["content_hash"].to_pylist(), batch["vector"].to_numpy(), strict=True)
            self._vectors.update((key, vector.astype(np.float16)) for key, vector in stored if key in content_hashes)
        self._is_stale = len(self._vectors) < file.metadata.num_rows

    def add_to(self, group: Group) -> Group:
        missing = list({r.content_hash: r.text for r in group.records if r.content_hash not in self._vectors}.items())
        missing = missing[: max(0, self._allowance)]
        self._allowance -= len(missing)
        for start in range(0, len(missing), CHUNK):
            hashes, texts = zip(*missing[start : start + CHUNK], strict=True)
            vectors = np.array(self._embed([prose(text).strip() or text for text in texts]), np.float32)
            self._vectors.update(zip(hashes, unit(vectors).astype(np.float16), strict=True))
            self._is_stale = True
        records = [record for record in group.records if record.content_hash in self._vectors]
        return replace(
            group, records=records, vectors=np.array([self._vectors[r.content_hash] for r in records], np.float32)
        )

    def save(self) -> None:
        if not self._is_stale:
            return
        hashes = list(self._vectors)
        with parquet.writing(self._folder, self._path, Cached) as append:
            for start in range(0, len(hashes), CHUNK):
                chunk = hashes[start : start + CHUNK]
                append(pa.table({"content_hash": chunk, "vector": [self._vectors[key].astype(float) for key in chunk]}))
        self._is_stale = False
