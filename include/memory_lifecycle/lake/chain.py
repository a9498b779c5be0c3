"""The hash chain over a tenant's audit files: `actions`, and the live rows of `runs`.

Each file that is written gets a link, which holds its SHA-256 and that of the link before. The first link holds all
the files that there were. Links are numbered and created conditionally, so writers need no lease.

A writer can die between a file and its link. So each file is also signed, in its Parquet footer, with a key under
`private/`. That tells it from a file that somebody has added, until the next night gives it a link.
"""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import msgspec
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.table import Table
from memory_lifecycle.parallel import in_parallel

SIGNED, BLANK = b"memory-lifecycle signature ", b"0" * 64


class Link(msgspec.Struct, frozen=True):
    previous: str  # the digest of the link before
    at: datetime
    files: dict[str, str]  # digests, by path in the lake
    is_restart: bool = False  # a first link that found signed files, so there has been a chain before


class Head(msgspec.Struct, frozen=True):
    number: int
    digest: str


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def link_path(number: int) -> str:
    return f"{number // 1000:06}/{number % 1000:03}.json"


class Chain:
    """`private` keeps the key and the last head, so that the loss of the last links shows."""

    def __init__(self, root: Folder, links: Folder, private: Folder, tables: Sequence[Table[Any]]) -> None:
        self.root, self.links, self._private, self._tables = root, links, private, tables
        self._known_key = b""

    def write(self, folder: Folder, path: str, table: pa.Table, replacing: bool = False) -> None:
        """Unless `replacing`, it leaves a file that exists as it is."""
        self.begin()
        name, blank = self.name(folder, path), parquet.encode(table, {"signature": SIGNED + BLANK})
        before, _, after = blank.rpartition(SIGNED + BLANK)
        data = before + SIGNED + _signature(self._key(), name, blank) + after
        if replacing:
            folder.write(path, data)
        if replacing or folder.create(path, data):
            self._append({name: digest(data)})

    def begin(self) -> None:
        """The key comes after the first link, which therefore finds no signed file."""
        if not self._key():
            self.head() or self._start()
            self._private.create("key", secrets.token_bytes(32))

    def catch_up(self, recent: Callable[[date], Iterable[str]]) -> None:
        """Links what killed writers have left since the last night. `recent` names the files from a day on."""
        since, linked = None, set[tuple[str, str]]()
        for link in self._backwards():
            if since and link.at.date() < since:
                break
            linked.update(link.files.items())
            since = since or (link.at.date() if any(name.startswith("runs/") for name in link.files) else None)
        names = set(recent(since or date.min)) - {name for name, _ in linked if not name.startswith("runs/")}
        found = {name: digest(data) for name, data in self.read(sorted(names)) if self.is_ours(name, data)}
        if unlinked := dict(found.items() - linked):
            self._append(unlinked)

    def head(self) -> Head | None:
        """As the last writer left it."""
        with suppress(DamagedError):
            if found := self._private.load("head.json", Head):
                return found
        if not (numbers := self.numbers()):
            return None
        return Head(numbers[-1], digest(self.links.read(link_path(numbers[-1]))))

    def numbers(self) -> list[int]:
        digits = {path: path.removesuffix(".json").replace("/", "") for path in self.links.paths()}
        return [int(found) for path, found in digits.items() if found.isdecimal() and link_path(int(found)) == path]

    def files(self) -> list[str]:
        """All that the chain should cover. A backfill's rows are replaced at will, and record no change."""
        folders = [folder for table in self._tables for folder in (table.folder, *table.earlier)]
        return [self.name(f, path) for f in folders for path in f.paths() if "/source=replay/" not in path]

    def name(self, folder: Folder, path: str) -> str:
        return folder.full(path).removeprefix(f"{self.root.root}/")

    def read(self, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        return zip(names, in_parallel(self.root.read, names), strict=True)

    def is_ours(self, name: str, data: bytes) -> bool:
        before, found, rest = data.rpartition(SIGNED)
        if not (found and self._key()):
            return False
        blank = before + SIGNED + BLANK + rest[len(BLANK) :]
        return hmac.compare_digest(rest[: len(BLANK)], _signature(self._key(), name, blank))

    def _key(self) -> bytes:
        """Empty if there is none."""
        with suppress(FileNotFoundError):
            self._known_key = self._known_key or self._private.read("key")
        return self._known_key

    def _start(self) -> Head:
        files, is_restart = {}, False
        for name, data in self.read(self.files()):
            files[name], is_restart = digest(data), is_restart or SIGNED in data
        self.links.create(link_path(0), msgspec.json.encode(Link("", clock.now(), files, is_restart)))
        return Head(0, digest(self.links.read(link_path(0))))

    def _append(self, files: dict[str, str]) -> None:
        head = self.head() or self._start()
        while True:
            data, path = msgspec.json.encode(Link(head.digest, clock.now(), files)), link_path(head.number + 1)
            found = data if self.links.create(path, data) else self.links.read(path)
            head = Head(head.number + 1, digest(found))
            if found == data:
                return self._private.save("head.json", head)

    def _backwards(self) -> Iterator[Link]:
        def load(number: int) -> Link | None:
            with suppress(DamagedError):  # `audit verify` names it
                return self.links.load(link_path(number), Link)
            return None

        return filter(None, in_parallel(load, range(head.number, -1, -1) if (head := self.head()) else (), 1))


def _signature(key: bytes, name: str, blank: bytes) -> bytes:
    return hmac.new(key, name.encode() + blank, "sha256").hexdigest().encode()
