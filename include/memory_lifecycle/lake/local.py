"""The folders that need no network: one on a disk, and one that ends with its process."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import IO

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.folder import END, File, Folder, children_of, spooled, visible
from memory_lifecycle.lake.lease import PATIENCE_SECONDS, FileLease, holding
from memory_lifecycle.private import make_private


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
