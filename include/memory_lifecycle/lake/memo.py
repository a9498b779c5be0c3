"""Spares a fleet's night the requests whose answers it has had already."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from io import SEEK_END, BytesIO
from typing import IO

from memory_lifecycle.lake.folder import File, Folder

MAX_BYTES = 4 << 20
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
        return Remembered.over(self._memos.setdefault(name, Memo(folder, name in self._on)))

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

    def __init__(self, folder: Folder, is_on: bool) -> None:
        self.folder, self.is_on = folder, is_on
        self.contents: dict[str, tuple[bytes, str] | None] = {}  # each with its version; None if it is missing
        self.listing: list[File] | None = None

    def forget(self, paths: Iterable[str] | None = None) -> None:
        self.listing = None
        if paths is None:
            self.contents.clear()
        for path in paths or ():
            self.contents.pop(path, None)


class Remembered(Folder):
    """A folder that answers from its `Memo` while that is on. One listing then serves all of its subfolders."""

    fs: Memo

    @classmethod
    def over(cls, memo: Memo) -> "Remembered":
        return cls(memo, memo.folder.root, memo.folder.fences)

    def url(self, path: str = "") -> str:
        return self.fs.folder.url(self._own(path))

    def names(self, path: str = "") -> list[str]:
        if not self.fs.is_on:
            return self.fs.folder.names(self._own(path))
        return sorted({file.removeprefix(path).lstrip("/").partition("/")[0] for file in self.paths(path)})

    def files(self, path: str = "") -> list[File]:
        memo, (here, below) = self.fs, (f"{own}/".lstrip("/") for own in (self._own(), self._own(path)))
        if (found := memo.listing) is None:
            found = memo.folder.files("" if memo.is_on else self._own(path))
            memo.listing = found if memo.is_on else None
        return [file._replace(path=file.path[len(here) :]) for file in found if file.path.startswith(below)]

    def exists(self, path: str) -> bool:
        return path in self.paths() if self.fs.is_on else self.fs.folder.exists(self._own(path))

    def version(self, path: str) -> str:
        with suppress(KeyError):
            return (self.fs.contents[self._own(path)] or (b"", ""))[1]
        return self.fs.folder.version(self._own(path))

    def read(self, path: str) -> bytes:
        if not self.fs.is_on:
            return self.fs.folder.read(self._own(path))
        with self.open(path)[0] as stream:
            return stream.read()

    def open(self, path: str) -> tuple[IO[bytes], str]:
        memo, own = self.fs, self._own(path)
        if own not in memo.contents and (memo.listing is None or any(file.path == own for file in memo.listing)):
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

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.upload(path, BytesIO(data))

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        self.fs.forget([own := self._own(path)])
        self._keep(own, source, version := self.fs.folder.upload(own, source, replacing))
        return version

    def create(self, path: str, data: bytes) -> bool:
        self.fs.forget([own := self._own(path)])
        return self.fs.folder.create(own, data)

    def delete(self, paths: Iterable[str]) -> None:
        self.fs.forget(doomed := list(map(self._own, paths)))
        self.fs.folder.delete(doomed)

    def clear(self, path: str = "") -> None:
        self.fs.forget()
        self.fs.folder.clear(self._own(path))

    def purge(self, path: str = "") -> int:
        return self.fs.folder.purge(self._own(path))

    def _own(self, path: str = "") -> str:
        return self.full(path).removeprefix(self.fs.folder.root).lstrip("/")

    def _keep(self, own: str, stream: IO[bytes], version: str) -> None:
        if self.fs.is_on and stream.seek(0, SEEK_END) <= MAX_BYTES:
            stream.seek(0)
            self.fs.contents[own] = stream.read(), version
        stream.seek(0)
