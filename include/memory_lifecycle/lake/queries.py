"""The queries that agents have opted in to log. They add files to `private/queries/`; trimming folds those into one."""

import gzip
import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Meta, Struct

from memory_lifecycle import clock
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.lease import leased
from memory_lifecycle.namespaces import normal
from memory_lifecycle.parallel import in_parallel

log = logging.getLogger(__name__)

LAST = 50
MAX_AGE = timedelta(days=30)
FOLDED = "folded.parquet"


class Query(Struct, gc=False):
    request_id: str
    at: datetime
    scope: str  # the namespace or path that was searched, with both outer slashes
    is_path: bool
    text: str


class _Line(Query):
    at: Annotated[datetime, Meta(tz=True)]


class Queries:
    """One lease covers all of them: tenants can share a memory, and a trim must not write back what was erased."""

    def __init__(self, lake: Lake) -> None:
        self._root, self._folder = lake.root, lake.root / "private/queries"

    def recent(self, memory_id: str, as_of: datetime) -> pd.DataFrame:
        """Each scope's last 50 queries in the 30 days before `as_of`, oldest first, with the columns of `Query`."""
        folder = self._folder / f"memory={memory_id}"
        with leased(self._root, "queries"):
            queries = _read(folder, folder.paths())
        return _latest(queries[queries["at"] < as_of], as_of)

    def scopes(self, memory_id: str) -> dict[str, int]:
        """How many queries each scope has."""
        folder = self._folder / f"memory={memory_id}"
        with leased(self._root, "queries"):
            return dict(_read(folder, folder.paths()).scope.value_counts().to_dict())

    def erase(self, memory_id: str, owns: Callable[[str], bool]) -> int:
        """Destroys the queries whose scope `owns` accepts, old object versions included. Returns their number."""
        return self._rewrite(
            f"memory={memory_id}",
            lambda queries: queries[~queries.scope.isin([scope for scope in queries.scope.unique() if owns(scope)])],
        )

    def trim(self) -> None:
        """Keeps only what `recent` can still return, of every memory: one that no tenant names any more too."""
        for name in self._folder.names():
            if name.startswith("memory="):
                self._rewrite(name, lambda queries: _latest(queries, clock.now()))

    def _rewrite(self, name: str, keep: Callable[[pd.DataFrame], pd.DataFrame]) -> int:
        folder = self._folder / name
        with leased(self._root, "queries") as check_lease:
            paths = folder.paths()
            queries = _read(folder, paths)
            kept = keep(queries)
            check_lease()
            if len(kept) and (len(kept) < len(queries) or paths != [FOLDED]):
                folder.write(FOLDED, parquet.encode(parquet.conform(Query, kept)))
            # What could not be parsed goes too: nobody can tell whose it is.
            folder.delete(path for path in paths if path != FOLDED or kept.empty)
            folder.purge()
        return len(queries) - len(kept)


def _latest(queries: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    fresh = queries[queries["at"] >= as_of - MAX_AGE]
    return fresh.groupby(["scope", "is_path"]).tail(LAST).reset_index(drop=True)


def _read(folder: Folder, paths: list[str]) -> pd.DataFrame:
    tables = in_parallel(lambda path: _read_file(folder, path), paths)
    # A rewrite that was killed leaves a query in two files.
    return parquet.concat(Query, tables).to_pandas().drop_duplicates("request_id").sort_values(["at", "request_id"])


def _read_file(folder: Folder, path: str) -> pa.Table:
    data = folder.read(path)
    try:
        if path == FOLDED:
            return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        lines = gzip.decompress(data).splitlines()
    except (OSError, EOFError, zlib.error, pa.ArrowInvalid):
        log.warning("%s is damaged; its queries are left out", folder.url(path))
        lines = []
    queries: list[Query] = []
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError, OverflowError):
            queries.append(_parse(line))
    return parquet.to_table(Query, queries)


def _parse(text: bytes) -> Query:
    line = msgspec.json.decode(text, type=_Line)
    scope, wildcard, _ = line.scope.partition("*")
    return Query(line.request_id, line.at.astimezone(UTC), normal(scope), line.is_path or bool(wildcard), line.text)
