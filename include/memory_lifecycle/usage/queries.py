"""The queries that agents have opted in to log. They add files to `private/queries/`; trimming folds those into one."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
import pandas as pd
import pyarrow as pa
from msgspec import Meta, Struct

from memory_lifecycle import clock
from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import DamagedError, RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.logfile import (
    MAX_BYTES,
    MAX_EVENTS,
    TooLargeError,
    UnreadableError,
    check_count,
    check_size,
    unpack,
)

log = logging.getLogger(__name__)

LAST = 50
MAX_AGE = timedelta(days=30)
FOLDED = "folded.parquet"


class LoggedQuery(Struct, gc=False):
    request_id: str
    at: datetime
    scope: str  # the namespace or path that was searched, with both outer slashes
    is_path: bool
    text: str


class _Line(LoggedQuery):
    at: Annotated[datetime, Meta(tz=True)]


class Queries:
    """One lease covers all of them: tenants can share a memory, and a trim must not write back what was erased."""

    def __init__(self, lake: Lake) -> None:
        self._root, self._folder = lake.root, lake.root / "private/queries"

    def recent(self, memory_id: str, as_of: datetime) -> pd.DataFrame:
        """Each scope's last 50 queries in the 30 days before `as_of`, oldest first, with the columns of `Query`."""
        folder = self._folder / f"memory={memory_id}"
        with self._root.leased("queries"):
            queries, refused = _read(folder, folder.files())
        for path, error in refused.items():  # without its queries, records would score lower than they should
            raise RefusedError(f"{folder.url(path)} cannot be read: {error}. Delete it.")
        return _latest(queries[queries["at"] < as_of], as_of)

    def stored(self, memory_id: str) -> pd.DataFrame:
        """All of them, however old."""
        folder = self._folder / f"memory={memory_id}"
        with self._root.leased("queries"):
            return _read(folder, folder.files())[0]

    def erase(self, memory_id: str, until: Mapping[str, datetime]) -> int:
        """Destroys these scopes' queries, each up to its time, old object versions included. Returns their number."""

        def others(queries: pd.DataFrame) -> pd.DataFrame:
            return queries[~(queries["at"] <= pd.to_datetime(queries.scope.map(until), utc=True))]

        return self._rewrite(self._folder / f"memory={memory_id}", others, spare_refused=False)[0]

    def trim(self) -> Iterator[tuple[str, TooLargeError]]:
        """Keeps only what `recent` can still return, of every memory. Yields the files that are too large to read."""
        for folder in (self._folder / name for name in self._folder.names() if name.startswith("memory=")):
            _, refused = self._rewrite(folder, lambda queries: _latest(queries, clock.now()), spare_refused=True)
            yield from ((folder.url(path), error) for path, error in refused.items())

    def _rewrite(
        self, folder: Folder, keep: Callable[[pd.DataFrame], pd.DataFrame], spare_refused: bool
    ) -> tuple[int, dict[str, TooLargeError]]:
        with self._root.leased("queries"):
            queries, refused = _read(folder, files := folder.files())
            kept, paths = keep(queries), [f.path for f in files if not (spare_refused and f.path in refused)]
            if len(kept) and (len(kept) < len(queries) or paths != [FOLDED]):
                folder.write(FOLDED, parquet.encode(parquet.conform(LoggedQuery, kept)))
            # What could not be parsed goes too: nobody can tell whose it is.
            folder.delete(path for path in paths if path != FOLDED or kept.empty)
            folder.purge()
        return len(queries) - len(kept), refused


def _latest(queries: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    fresh = queries[queries["at"] >= as_of - MAX_AGE]
    return fresh.groupby(["scope", "is_path"]).tail(LAST).reset_index(drop=True)


def _read(folder: Folder, files: list[File]) -> tuple[pd.DataFrame, dict[str, TooLargeError]]:
    """The queries, and the files that are past the limits of a log file."""
    tables, refused = [], {}
    fetched = in_parallel(
        lambda file: folder.read(file.path) if file.size <= MAX_BYTES and file.path != FOLDED else b"", files
    )
    for file, data in zip(files, fetched, strict=True):
        try:
            tables.append(Table(LoggedQuery, folder).read(FOLDED) if file.path == FOLDED else _parse_file(file, data))
        except TooLargeError as error:
            refused[file.path] = error.with_traceback(None)
        except (DamagedError, UnreadableError):
            log.warning("%s is damaged; its queries are left out", folder.url(file.path))
    # A rewrite that was killed leaves a query in two files.
    queries = parquet.concat(LoggedQuery, tables).to_pandas()
    return queries.drop_duplicates("request_id").sort_values(["at", "request_id"]), refused


def _parse_file(file: File, data: bytes) -> pa.Table:
    check_size(file.size)
    data = unpack(data)
    check_count(data.count(b"\n") + data.count(b"\r"), MAX_EVENTS, "lines")
    queries: list[LoggedQuery] = []
    for line in data.splitlines():
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError, OverflowError):
            queries.append(_parse(line))
    return parquet.to_table(LoggedQuery, queries)


def _parse(text: bytes) -> LoggedQuery:
    line = decode(text, _Line)
    scope, wildcard, _ = line.scope.partition("*")
    return LoggedQuery(
        line.request_id, line.at.astimezone(UTC), normal(scope), line.is_path or bool(wildcard), line.text
    )
