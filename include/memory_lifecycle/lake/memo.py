"""Spares a fleet's night the requests whose answers it has had already."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from io import SEEK_END, BytesIO
from typing import IO

from memory_lifecycle import clock
from memory_lifecycle.lake.folder import END, File, Folder, children_of

MAX_BYTES = 4 << 20
RECENT = timedelta(days=8)
# A night that holds the tenant's lease has the first to itself. Anyone may write to the second.
LEASED = ("catalog", "marks", "measures", "queue", "runs", "totals", "work")
OPEN = ("actions", "answers", "chain", "holds", "intents", "late")


class Memos:
    """A tenant's, by the name of the folder. Unless they `are_wanted`, there is none."""

    def __init__(self, are_wanted: bool) -> None:
        self._names = LEASED + OPEN if are_wanted else ()
        self._memos: dict[str, Memo] = {}
        self._on: Collection[str] = ()

    def over(self, name: str, folder: Folder) -> Folder:
        if name not in self._names:
            return folder
        recent = f"date={clock.today() - RECENT}" if name in ("actions", "runs") else ""
        memo = self._memos.setdefault(name, Memo(folder, name in self._on, recent))
        return Remembered(folder.root, memo, fences=folder.fences, remedy=folder.remedy)

    def remembering(self) -> AbstractContextManager[None]:
        """Needs the tenant's lease."""
        return self._only(LEASED + OPEN)

    def afresh(self) -> AbstractContextManager[None]:
        """In the block, what others may write is read each time."""
        return self._only([name for name in self._on if name in LEASED])

    def forget_open(self) -> None:
        """After the wait for a lease."""
        for name in self._memos.keys() & OPEN:
            self._memos[name].forget()

    @contextmanager
    def _only(self, names: Collection[str]) -> Iterator[None]:
        before = self._on
        self._switch(names)
        try:
            yield
        finally:
            self._switch(before)

    def _switch(self, names: Collection[str]) -> None:
        self._on = names
        for name, memo in self._memos.items():
            if memo.is_on != (name in names):
                memo.is_on = name in names
                memo.forget()


class Memo:
    """What is known of one folder. It is on only while nobody else writes there, or a moment's delay does no harm."""

    def __init__(self, folder: Folder, is_on: bool, recent: str) -> None:
        self.folder, self.is_on, self._recent = folder, is_on, recent
        self.contents: dict[str, tuple[bytes, str] | None] = {}  # each with its version; None if it is missing
        self._first, self._listing = END, list[File]()

    def files_from(self, first: str) -> list[File]:
        """And perhaps earlier ones: a listing goes back to `recent` at least, to serve the next question too."""
        if first < self._first:
            start = min(first, self._recent)
            self._first, self._listing = start, self.folder.between(start)
        return self._listing

    def lacks(self, path: str) -> bool:
        return path >= self._first and all(file.path != path for file in self._listing)

    def forget(self, paths: Iterable[str] | None = None) -> None:
        self._first, self._listing = END, []
        if paths is None:
            self.contents.clear()
        for path in paths or ():
            self.contents.pop(path, None)


@dataclass(frozen=True)
class Remembered(Folder):
    """A folder that answers from its `Memo` while that is on. One listing then serves all of its subfolders."""

    memo: Memo

    def url(self, path: str = "") -> str:
        return self.memo.folder.url(self._own(path))

    def children(self, path: str = "") -> list[File]:
        return children_of(self.walk(path), path) if self.memo.is_on else self.memo.folder.children(self._own(path))

    def walk(self, path: str = "") -> list[File]:
        below = f"{path}/".lstrip("/")
        return self.between(below, below + END)

    def between(self, first: str, end: str = END) -> list[File]:
        memo, here = self.memo, f"{self._own()}/".lstrip("/")
        first, end = here + first, here + end
        found = memo.files_from(first) if memo.is_on else memo.folder.between(first, end)
        return [file._replace(path=file.path[len(here) :]) for file in found if first <= file.path < end]

    def exists(self, path: str) -> bool:
        return path in self.paths() if self.memo.is_on else self.memo.folder.exists(self._own(path))

    def version(self, path: str) -> str:
        with suppress(KeyError):
            return (self.memo.contents[self._own(path)] or (b"", ""))[1]
        return self.memo.folder.version(self._own(path))

    def open(self, path: str) -> tuple[IO[bytes], str]:
        memo, own = self.memo, self._own(path)
        if own not in memo.contents and not memo.lacks(own):
            try:
                stream, version = memo.folder.open(own)
            except FileNotFoundError:
                memo.contents |= {own: None} if memo.is_on else {}
                raise
            self._keep(own, stream, version)
            return stream, version
        if not (known := memo.contents.get(own)):
            raise FileNotFoundError(self.url(path))
        return BytesIO(known[0]), known[1]

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        self.memo.forget([own := self._own(path)])
        self._keep(own, source, version := self.memo.folder.upload(own, source, replacing))
        return version

    def create(self, path: str, data: bytes) -> bool:
        self.memo.forget([own := self._own(path)])
        return self.memo.folder.create(own, data)

    def delete(self, paths: Iterable[str]) -> None:
        self.memo.forget(doomed := list(map(self._own, paths)))
        self.memo.folder.delete(doomed)

    def clear(self, path: str = "") -> None:
        self.memo.forget()
        self.memo.folder.clear(self._own(path))

    def purge(self, path: str = "") -> int:
        return self.memo.folder.purge(self._own(path))

    def _own(self, path: str = "") -> str:
        return self.full(path).removeprefix(self.memo.folder.root).lstrip("/")

    def _keep(self, own: str, stream: IO[bytes], version: str) -> None:
        if self.memo.is_on and stream.seek(0, SEEK_END) <= MAX_BYTES:
            stream.seek(0)
            self.memo.contents[own] = stream.read(), version
        stream.seek(0)
