"""Merges the small files of the days that are over."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

import pyarrow as pa

from memory_lifecycle.clock import DAY
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.table import ParquetFile, day_of
from memory_lifecycle.model.rows import Access
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage import merged
from memory_lifecycle.usage.history import History

MERGED_ROWS = 100_000  # a reader loads a file whole
FILES_A_RUN = 2000


def due(history: History, today: date) -> Iterator[list[File]]:
    """One run's work, by day and kind of evidence. The newest days come first, since every night reads those."""
    left = FILES_A_RUN
    for family, group in groupby(reversed(history.listed), lambda file: merged.family(file.path)):
        files, day = list(group), day_of(family)
        small = [file for file in files if merged.can_merge(file)][:left]
        # Even a single one: beside a merged file, it makes every reader ask whether it has been replaced.
        least = 1 if any(merged.is_merged(file.path) for file in files) else 2
        if day and day < today - DAY and day not in history.damaged and len(small) >= least:
            left -= len(small)
            yield small


def merge(folder: Folder, files: Sequence[File]) -> None:
    """Needs the ingest lease."""
    parts: dict[File, pa.Table] = {}
    rows = 0
    for file, data in zip(files, in_parallel(lambda file: folder.read(file.path), files, 8), strict=True):
        table = parquet.conform(Access, ParquetFile(Access, pa.BufferReader(data), folder.url(file.path)).read())
        if parts and rows + len(table) > MERGED_ROWS:
            _replace(folder, parts)
            parts, rows = {}, 0
        parts[file], rows = table, rows + len(table)
    _replace(folder, parts)


def _replace(folder: Folder, parts: dict[File, pa.Table]) -> None:
    merged.write(folder, parts)
    folder.delete([file.path for file in parts])
