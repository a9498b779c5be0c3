"""A folder that lasts as long as its process, and leaves nothing behind."""

import shutil
import uuid
from collections.abc import Iterable
from io import SEEK_END, BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO

from memory_lifecycle.lake.folder import File, Folder

IN_MEMORY_BYTES = 4 << 20


class Scratch(Folder):
    """As much of a folder as a run's working copy needs, or a scan's whole lake. Larger files are nameless, on disk."""

    fs: dict[str, tuple[IO[bytes], str]]  # each with its version

    def names(self, path: str = "") -> list[str]:
        return sorted({name.partition("/")[0] for name in (self / path).paths()})

    def files(self, path: str = "") -> list[File]:
        found = sorted(name for name in self.fs if name.startswith(f"{self.full(path)}/"))
        return [File(name.removeprefix(f"{self.root}/"), self.fs[name][0].seek(0, SEEK_END), "") for name in found]

    def exists(self, path: str) -> bool:
        return self.full(path) in self.fs

    def version(self, path: str) -> str:
        return self.fs[self.full(path)][1] if self.exists(path) else ""

    def read(self, path: str) -> bytes:
        return self.open(path)[0].read()

    def open(self, path: str) -> tuple[IO[bytes], str]:
        if not self.exists(path):
            raise FileNotFoundError(self.url(path))
        stream, version = self.fs[self.full(path)]
        return _copy(stream), version

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.upload(path, BytesIO(data))

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        self.fs[self.full(path)] = _copy(source), uuid.uuid4().hex
        return self.version(path)

    def create(self, path: str, data: bytes) -> bool:
        return not self.exists(path) and bool(self.upload(path, BytesIO(data)))

    def delete(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.fs.pop(self.full(path), None)

    def clear(self, path: str = "") -> None:
        self.delete(self.paths(path))

    def purge(self, path: str = "") -> int:
        return 0


def _copy(source: IO[bytes]) -> IO[bytes]:
    source.seek(0)
    shutil.copyfileobj(source, copy := SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
    copy.seek(0)
    return copy
