"""A folder that lasts as long as its process, and leaves nothing behind."""

import shutil
from collections.abc import Iterable
from io import SEEK_END, BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO

from memory_lifecycle.lake.folder import File, Folder

IN_MEMORY_BYTES = 4 << 20


class Scratch(Folder):
    """As much of a folder as a run's working copy needs."""

    fs: dict[str, IO[bytes]]

    def files(self, path: str = "") -> list[File]:
        found = sorted(name for name in self.fs if name.startswith(f"{self.full(path)}/"))
        return [File(name.removeprefix(f"{self.root}/"), self.fs[name].seek(0, SEEK_END), "") for name in found]

    def exists(self, path: str) -> bool:
        return self.full(path) in self.fs

    def read(self, path: str) -> bytes:
        return self.open(path)[0].read()

    def open(self, path: str) -> tuple[IO[bytes], str]:
        if not self.exists(path):
            raise FileNotFoundError(self.url(path))
        return _copy(self.fs[self.full(path)]), ""

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.upload(path, BytesIO(data))

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        self.fs[self.full(path)] = _copy(source)
        return ""

    def delete(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.fs.pop(self.full(path), None)

    def clear(self, path: str = "") -> None:
        self.delete(self.paths(path))


def _copy(source: IO[bytes]) -> IO[bytes]:
    source.seek(0)
    shutil.copyfileobj(source, copy := SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
    copy.seek(0)
    return copy
