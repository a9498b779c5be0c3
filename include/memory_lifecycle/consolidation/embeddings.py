"""Embeddings, cached by content so that each is paid for once."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from msgspec import Struct

from memory_lifecycle.consolidation.groups import Group, Vectors, unit
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.table import Table
from memory_lifecycle.text.content import gist

CHUNK = 960
ROW_GROUP = 200  # Parquet takes many times the size of a row group to write or read it


class Cached(Struct):
    content_hash: str
    vector: list[float]
    of_gist: bool = False  # the first release embedded stock wording too


class NoVectorError(Exception):
    """Not tonight: the allowance is spent, or the model failed on the text."""


class Embeddings:
    """One shard of the cache is open at a time. `allowance` is how many texts may still be embedded tonight."""

    def __init__(
        self, folder: Folder, model_id: str, embed: Callable[[Sequence[str]], list[list[float]]], allowance: int
    ) -> None:
        self._table = Table(Cached, folder / re.sub(r"\W+", "-", model_id))
        self._embed, self._allowance = embed, allowance
        self._path, self._is_stale = "", False
        self.declined = self.failed = 0
        self._vectors: dict[str, Vectors] = {}

    def open(self, shard: int, content_hashes: Collection[str]) -> None:
        """Loads a shard, without the vectors of content that is gone."""
        self.save()
        self._path = f"shard-{shard:02}.parquet"
        self._vectors = {}
        with dispensable():
            for batch in (file := self._table.open(self._path)).batches():
                usable = batch.filter(batch["of_gist"])
                stored = zip(usable["content_hash"].to_pylist(), usable["vector"].to_numpy(), strict=True)
                self._vectors.update((key, own.astype(np.float16)) for key, own in stored if key in content_hashes)
            self._is_stale = len(self._vectors) < len(file)
        pa.default_memory_pool().release_unused()

    def of(self, texts: Sequence[str]) -> Vectors:
        """Past the cache."""
        vectors = self._fetch(texts) if len(texts) <= self._allowance else {}
        if len(vectors) < len(texts):
            raise NoVectorError
        return np.array(list(vectors.values()))

    def add_to(self, group: Group) -> Group:
        missing = list({r.content_hash: r.text for r in group.records if r.content_hash not in self._vectors}.items())
        missing = missing[: max(0, self._allowance)]
        for start in range(0, len(missing), CHUNK):
            hashes, texts = zip(*missing[start : start + CHUNK], strict=True)
            self._vectors.update((hashes[place], vector) for place, vector in self._fetch(texts).items())
            self._is_stale = True
        records = [record for record in group.records if record.content_hash in self._vectors]
        matrix = np.array([self._vectors[record.content_hash] for record in records])
        # The cache now points into the matrix, so that no vector is held twice.
        self._vectors.update(zip((record.content_hash for record in records), matrix, strict=True))
        return replace(group, records=records, vectors=matrix)

    def save(self) -> None:
        if not self._is_stale:
            return
        hashes = [key for key, vector in self._vectors.items() if vector.any()]  # a declined text is tried again
        with self._table.writing(self._path) as append:
            for start in range(0, len(hashes), ROW_GROUP):
                chunk = hashes[start : start + ROW_GROUP]
                vectors = [self._vectors[key].astype(float) for key in chunk]
                append(pa.table({"content_hash": chunk, "vector": vectors, "of_gist": [True] * len(chunk)}))
        self._is_stale = False

    def _fetch(self, texts: Sequence[str]) -> dict[int, Vectors]:
        """By place, less those that the model failed on."""
        self._allowance -= len(texts)
        given = {place: own for place, own in enumerate(self._embed([gist(t).strip() or t for t in texts])) if own}
        self.failed += len(texts) - len(given)
        self.declined += sum(not any(vector) for vector in given.values())
        return dict(zip(given, unit(np.array(list(given.values()), np.float32)), strict=True)) if given else {}
