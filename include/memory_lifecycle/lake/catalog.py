"""The catalog of every record that a tenant was ever seen to have, and the archive of removed ones that it indexes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import cached_property
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import DamagedError, UsageError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import ParquetFile, Table, among
from memory_lifecycle.model.rows import Entry, Record

FILE = "catalog.parquet"
PACKING = ["lines", "pack"]


class Header(msgspec.Struct, frozen=True):
    first_inventory: datetime | None = None
    last_inventory: datetime | None = None
    screen: str = ""  # the rules that the labels came from
    region: str | None = None  # where the memory was found
    templates: tuple[str, ...] = ()  # all that its strategies have had
    stems: tuple[str, ...] = ()  # of those and the declared ones, the beginnings that are like `/notes/user_{actorId}/`
    revision: int = 0  # counts its versions


class Catalog:
    """One version of the catalog. Open it again to see a later one."""

    def __init__(self, table: Table[Entry], witness: Callable[[int], None] = lambda _: None) -> None:
        """`witness` is told each revision that is written."""
        self._table, self._witness = table, witness
        self._file: ParquetFile[Entry] | None = None
        self.header, self.version = Header(), ""
        self.loss: DamagedError | None = None  # it is missing or damaged, and an empty one must not take its place
        self.behind = 0  # an older version has been put back: by how many revisions
        try:
            self._file = file = table.open(FILE)
            self.header, self.version = decode(file.metadata[b"header"], Header), file.version
        except FileNotFoundError:
            pass
        except DamagedError as error:
            self.loss, self.version = error, table.folder.version(FILE)

    @property
    def is_current(self) -> bool:
        return not (self.loss or self.behind)

    def check(self) -> None:
        """Reads it all, to learn now of damage that would show halfway through some work."""
        try:
            deque(self.batches(), 0)
        except DamagedError as error:
            self.loss, self._file = error, None

    def __len__(self) -> int:
        return len(self._file or ())

    @cached_property
    def has_packs(self) -> bool:
        """Now or ever. Most of what concerns them can be skipped without."""
        counts = (pc.max(batch["lines"]).as_py() or pc.count(batch["pack"]).as_py() for batch in self.batches(PACKING))
        return any(counts)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return self._file.batches(columns) if self._file else iter(())

    def columns(self, *names: str, where: pc.Expression | None = None) -> pd.DataFrame:
        """Some columns of all rows. `where` can name only those columns."""
        # Joined, because each filter hashes its set of ids anew, and the small results that we keep pin that memory.
        parts = (batch if where is None else batch.filter(where) for batch in parquet.joined(self.batches(names)))
        return pa.concat_tables([parquet.schema(Entry).empty_table().select(names), *parts]).to_pandas()

    def entries(self, where: pc.Expression) -> list[Entry]:
        return [entry for batch in self.batches() for entry in parquet.to_rows(Entry, batch.filter(where))]

    def actors(self) -> set[str]:
        return {name for batch in self.batches(["actor"]) for name in batch["actor"].unique().drop_null().to_pylist()}

    def whole_id(self, start: str) -> str:
        found = self.columns("record_id", where=pc.starts_with(pc.field("record_id"), start)).record_id
        if len(found) != 1:
            raise UsageError(f"{len(found)} known ids begin with {start}; give the whole id")
        return str(found.iloc[0])

    def by_id(self, record_ids: Iterable[str]) -> dict[str, Entry]:
        return {entry.record_id: entry for entry in self.entries(among("record_id", record_ids))}

    @contextmanager
    def replacing(self, header: Header) -> Iterator[Callable[[Any], None]]:
        """It fails if another writer has replaced this version meanwhile."""
        header = msgspec.structs.replace(header, revision=self.header.revision + self.behind + 1)
        with self._table.writing(FILE, self.version, header=msgspec.json.encode(header).decode()) as append:
            yield append
        self._witness(header.revision)

    def amend(self, changes: dict[str, dict[str, Any]], new: Sequence[Entry] = (), once: Sequence[str] = ()) -> None:
        """Sets fields by record id, and adds those of `new` that the catalog lacks.

        A field named in `once` keeps a value that the catalog already has, unless it is cleared.
        """
        if (changes or new) and self.is_current:
            self.rewrite(changes, new, once)

    def rewrite(self, changes: dict[str, dict[str, Any]], new: Sequence[Entry] = (), once: Sequence[str] = ()) -> None:
        """As `amend`, and it is then taken to be whole and up to date."""
        missing = {entry.record_id: entry for entry in new}
        concerned = among("record_id", [*changes, *missing])

        def changed(entry: Entry, keeping: Sequence[str] = ()) -> Entry:
            own = changes.get(entry.record_id, {})
            kept = {name: getattr(entry, name) for name in keeping if getattr(entry, name) and own.get(name)}
            return msgspec.structs.replace(entry, **own | kept)

        with self.replacing(self.header) as append:
            for batch in self.batches():
                entries = parquet.to_rows(Entry, batch.filter(concerned))
                amended = parquet.to_table(Entry, [changed(entry, once) for entry in entries])
                append(pa.concat_tables([parquet.conform(Entry, batch.filter(~concerned)), amended]))
                for entry in entries:
                    missing.pop(entry.record_id, None)
            append(parquet.to_table(Entry, [changed(entry) for entry in missing.values()]))


def tombstone() -> dict[str, Any]:
    """The fields that an erased record's row gets. What stays keeps the books: its id, kind, size and times."""
    blank = dict.fromkeys(["namespace", "content_hash", "fingerprint", "labels", "claimants"], "")
    flags = dict.fromkeys(["legal_hold", "flagged", "risky"], False)
    return (
        blank
        | flags
        | dict.fromkeys(["actor", "former_owner", "heir", "restored_as", "archive"])
        | {"erased": clock.now()}
    )


class Archive:
    """A file holds one owner's copies, so that an erasure can delete it without thawing it.

    To read. `commit` writes and destroys.
    """

    def __init__(self, lake: Lake, folder: Folder) -> None:
        self._lake, self.folder = lake, folder

    def shelf(self, owner: str) -> str:
        return f"owner={self._lake.keyed(owner)}"

    def path(self, record: Entry, day: date, batch: str) -> str:
        return f"{self.shelf(record.actor or record.namespace)}/date={day}/{batch}.parquet"

    def read(self, path: str, thaw: bool = False) -> list[Record] | None:
        """None while the file is frozen in Glacier; `thaw` then asks S3 to fetch it. A missing file has no records."""
        try:
            if self.folder.is_frozen(path, thaw):
                return None
            return parquet.to_rows(Record, Table(Record, self.folder).read(path))
        except FileNotFoundError:
            return []

    def check(self, path: str) -> None:
        """Raises what `read` would, and makes no records."""
        with suppress(FileNotFoundError):
            if not self.folder.is_frozen(path, False):
                Table(Record, self.folder).read(path)
