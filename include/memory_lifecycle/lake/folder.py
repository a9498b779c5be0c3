"""What the lake needs of a folder. `local` and `s3` have the kinds."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, field, replace
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, Self, TypeVar

import msgspec

from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import REPAIR, DamagedError
from memory_lifecycle.lake.lease import PATIENCE_SECONDS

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

    def skim(self, paths: Iterable[str]) -> Iterator[bytes | None]:
        """Many small files by a quicker way than `read`, in order. It may end early, and give None for any."""
        return iter(())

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
