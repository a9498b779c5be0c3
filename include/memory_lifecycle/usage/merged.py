"""The format of a file of `access` that stands for several. It says which, so that writing it is the whole change."""

import hashlib
import re
from collections.abc import Mapping

import msgspec
import pyarrow as pa

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.table import ParquetFile
from memory_lifecycle.model.rows import Access

SMALL_BYTES = 1 << 20  # never lower it: readers rely on no larger file having been merged
# It sorts after the files that it replaces, so a listing that comes too late for one of them finds it.
NAME = re.compile(r"-merged-\w+-(?P<replaced>\d+)-(?P<own>\d+)\.parquet$")


def is_merged(path: str) -> bool:
    return bool(NAME.search(path))


def can_merge(file: File) -> bool:
    return file.size < SMALL_BYTES and not is_merged(file.path)


def family(path: str) -> str:
    """Its day and kind of evidence."""
    return re.sub(r"-[^/]*$", "", path)


def weight(file: File) -> int:
    """What the ledger noted for its rows. A merged file that is cut short vouches for none."""
    if not (named := NAME.search(file.path)):
        return file.size
    return int(named["replaced"]) if file.size == int(named["own"]) else 0


def write(folder: Folder, parts: Mapping[File, pa.Table]) -> None:
    rows, start = {}, 0
    for file, table in parts.items():
        rows[file.path] = start, len(table)
        start += len(table)
    manifest = msgspec.json.encode(rows)
    data = parquet.encode(pa.concat_tables(parts.values()).replace_schema_metadata({"replaces": manifest}))
    name = f"merged-{hashlib.sha256(manifest).hexdigest()[:16]}-{sum(file.size for file in parts)}-{len(data)}"
    folder.write(f"{family(next(iter(rows)))}-{name}.parquet", data)


def replaced_by(folder: Folder, path: str) -> dict[str, tuple[int, int]]:
    """For each file that it replaces, the first of that file's rows and their number."""
    file = ParquetFile(Access, pa.BufferReader(folder.read(path)), folder.url(path))
    return msgspec.json.decode(file.metadata[b"replaces"], type=dict[str, tuple[int, int]])
