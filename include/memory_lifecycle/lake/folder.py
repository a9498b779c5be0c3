"""What the lake needs of a folder, and the two kinds that are local. `s3` has the third."""

import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, Self, TypeVar

import msgspec

from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import REPAIR, DamagedError, RefusedError
from memory_lifecycle.lake.lease import PATIENCE_SECONDS, FileLease, holding
from memory_lifecycle.private import make_private

T = TypeVar("T")
IN_MEMORY_BYTES = 4 << 20
END = "\x7f"  # sorts after every name of ours


class File(NamedTuple):
    path: str
    size: int
    version: str


@dataclass(frozen=True)
class Folder(ABC):
    """Paths are relative to `root`. A file appears whole or not at all."""

    root: str
    _: KW_ONLY
    # The checks of the leases taken on this folder's tree. Every write asks them first.
    fences: list[Callable[[], None]] = field(default_factory=list, compare=False)
    private: str | None = field(default=None, compare=False)  # a folder of the tree that only its owner may enter
    remedy: str = field(default=REPAIR, compare=False)  # for a damaged file in it

    @abstractmethod
    def children(self, path: str = "") -> list[File]:
        """What lies directly in a folder, by name; nothing if it is missing. A subfolder has no version."""

    @abstractmethod
    def walk(self, path: str = "") -> list[File]:
        """Every file below a folder, in any order."""

    @abstractmethod
    def version(self, path: str) -> str:
        """It changes whenever the file is replaced. A missing file's is empty."""

    @abstractmethod
    def open(self, path: str) -> tuple[IO[bytes], str]:
        """The file and its version, which it stays whatever is written later."""

    @abstractmethod
    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        """Returns the new version. With `replacing`, only over that one; on a disk the lease sees to that."""

    @abstractmethod
    def create(self, path: str, data: bytes) -> bool:
        """Writes the file unless it exists. Of two racing writers, one wins and gets True."""

    @abstractmethod
    def delete(self, paths: Iterable[str]) -> None: ...

    @abstractmethod
    def purge(self, path: str = "") -> int:
        """Destroys what ordinary reads cannot see, such as old versions. Returns their number."""

    def leased(self, name: str, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[None]:
        """Waits for the lease. Once it is lost, every write to this tree raises, after the block as well."""
        return nullcontext()  # where no other process can reach

    def require_place(self) -> None:
        """Raises unless the folder is there, or could be made."""
        return

    def is_frozen(self, path: str, thaw: bool = False) -> bool:
        """It cannot be read until it is back from Glacier; `thaw` asks for that."""
        return False

    def store(self, path: str, data: bytes, storage_class: str, kms_key_id: str | None) -> bool:
        """Writes a file that must last. False unless it is known to be there as given."""
        self.write(path, data)
        return self.read(path) == data

    def __truediv__(self, path: str) -> Self:
        return replace(self, root=self.full(path))

    def check_leases(self) -> None:
        for check in tuple(self.fences):
            check()

    def full(self, path: str = "") -> str:
        return f"{self.root}/{path}".rstrip("/")

    def url(self, path: str = "") -> str:
        return self.full(path)

    def names(self, path: str = "") -> list[str]:
        return [child.path for child in self.children(path)]

    def files(self, path: str = "") -> list[File]:
        """Every file below a folder, but for hidden ones."""
        return visible(self.walk(path))

    def between(self, first: str, end: str = END) -> list[File]:
        """The files whose paths sort from `first` up to `end`. It costs no more for all that lies outside."""
        return [file for file in self.files() if first <= file.path < end]

    def paths(self, path: str = "") -> list[str]:
        return [file.path for file in self.files(path)]

    def exists(self, path: str) -> bool:
        return bool(self.version(path))

    def read(self, path: str) -> bytes:
        with self.open(path)[0] as stream:
            return stream.read()

    def read_one_of_many(self, path: str) -> bytes:
        return self.read(path)

    def write(self, path: str, data: bytes) -> None:
        self.upload(path, BytesIO(data))

    def clear(self, path: str = "") -> None:
        """Deletes a folder with all that it holds."""
        self.delete(self.paths(path))

    def load(self, path: str, kind: type[T]) -> T | None:
        """A JSON file; None if it is missing."""
        try:
            return decode(self.read(path), kind)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError):
            raise self.damaged(path) from None

    def damaged(self, path: str, state: str = "damaged") -> DamagedError:
        return DamagedError(self.url(path), self.remedy, state)

    def save(self, path: str, value: object) -> None:
        self.write(path, msgspec.json.encode(value))


def visible(files: Iterable[File]) -> list[File]:
    return sorted(file for file in files if not file.path.rpartition("/")[2].startswith("."))


class DiskFolder(Folder):
    def children(self, path: str = "") -> list[File]:
        return sorted(filter(None, map(_described, self._entries(path))))

    def walk(self, path: str = "") -> list[File]:
        # `os.walk` passes over a folder that it cannot read, which would look like a day without events.
        return self._below(path, self._entries(path))

    def between(self, first: str, end: str = END) -> list[File]:
        entries = [entry for entry in self._entries("") if first.partition("/")[0] <= entry.name < end]
        return [file for file in visible(self._below("", entries)) if first <= file.path < end]

    def exists(self, path: str) -> bool:
        return Path(self.full(path)).is_file()

    def version(self, path: str) -> str:
        try:
            return _version(Path(self.full(path)).stat())
        except FileNotFoundError:
            return ""

    def open(self, path: str) -> tuple[IO[bytes], str]:
        stream = Path(self.full(path)).open("rb")  # noqa: SIM115
        return stream, _version(os.fstat(stream.fileno()))

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        return self._place(path, source, os.replace)

    def create(self, path: str, data: bytes) -> bool:
        with suppress(FileExistsError):
            self._place(path, BytesIO(data), os.link)
            return True
        return False

    def delete(self, paths: Iterable[str]) -> None:
        self.check_leases()
        for path in paths:
            Path(self.full(path)).unlink(missing_ok=True)

    def clear(self, path: str = "") -> None:
        self.check_leases()
        with suppress(FileNotFoundError):
            shutil.rmtree(self.full(path))

    def purge(self, path: str = "") -> int:
        """The drafts that killed writers left."""
        drafts = [file.path for file in self.walk(path) if file.path.endswith(".draft")]
        self.delete(drafts)
        return len(drafts)

    def leased(self, name: str, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[None]:
        return holding(FileLease(Path(self.full(f"leases/{name}"))), name, self.fences, patience)

    def require_place(self) -> None:
        nearest = next(path for path in (Path(self.root), *Path(self.root).parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise RefusedError(f"{nearest} is not a folder that can be written to")

    def _entries(self, path: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self.full(path)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _below(self, path: str, entries: Iterable[os.DirEntry[str]]) -> list[File]:
        files = []
        for child in filter(None, map(_described, entries)):
            name = f"{path}/{child.path}".lstrip("/")
            files += [child._replace(path=name)] if child.version else self.walk(name)
        return files

    def _place(self, path: str, content: IO[bytes], publish: Callable[[Path, Path], None]) -> str:
        self.check_leases()
        target = Path(self.full(path))
        if self.private and target.is_relative_to(self.private):
            make_private(Path(self.private))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")
        try:
            with draft.open("wb") as stream:
                shutil.copyfileobj(content, stream)
                stream.flush()
                os.fsync(stream.fileno())
                version = _version(os.fstat(stream.fileno()))
            publish(draft, target)
            return version
        finally:
            draft.unlink(missing_ok=True)


def _described(entry: os.DirEntry[str]) -> File | None:
    """None if it has gone meanwhile, like another writer's draft."""
    if entry.is_dir():
        return File(entry.name, 0, "")
    with suppress(FileNotFoundError):
        status = entry.stat(follow_symlinks=entry.is_file())  # a broken link is a file that cannot be read
        return File(entry.name, status.st_size, _version(status))
    return None


def _version(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}"


@dataclass(frozen=True)
class Scratch(Folder):
    """Lasts as long as its process: a run's working copy, or a scan's lake. Larger files are nameless, on disk."""

    stored: dict[str, tuple[IO[bytes], str]] = field(default_factory=dict)  # each with its version

    def children(self, path: str = "") -> list[File]:
        return children_of(self.walk(path), path)

    def walk(self, path: str = "") -> list[File]:
        return [
            File(name.removeprefix(f"{self.root}/"), stream.seek(0, os.SEEK_END), version)
            for name, (stream, version) in self.stored.items()
            if name.startswith(f"{self.full(path)}/")
        ]

    def version(self, path: str) -> str:
        return self.stored.get(self.full(path), (None, ""))[1]

    def open(self, path: str) -> tuple[IO[bytes], str]:
        if not self.exists(path):
            raise FileNotFoundError(self.url(path))
        stream, version = self.stored[self.full(path)]
        return spooled(stream), version

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        self.stored[self.full(path)] = spooled(source), uuid.uuid4().hex
        return self.version(path)

    def create(self, path: str, data: bytes) -> bool:
        return not self.exists(path) and bool(self.upload(path, BytesIO(data)))

    def delete(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.stored.pop(self.full(path), None)

    def purge(self, path: str = "") -> int:
        return 0


def children_of(files: Iterable[File], path: str) -> list[File]:
    """From all that lies below it."""
    split = ((file, *file.path.removeprefix(path).lstrip("/").partition("/")) for file in files)
    return sorted({File(name, 0, "") if slash else file._replace(path=name) for file, name, slash, _ in split})


def spooled(source: IO[bytes]) -> IO[bytes]:
    """A copy, which waits on the disk if it is large."""
    if source.seekable():
        source.seek(0)
    shutil.copyfileobj(source, copy := SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
    copy.seek(0)
    return copy
