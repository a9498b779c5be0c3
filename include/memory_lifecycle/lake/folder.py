"""A folder on disk or on S3, with the few operations that the lake needs to be atomic."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import fsspec

from memory_lifecycle.parallel import in_parallel

OpenS3 = Callable[[], Any]


def default_s3() -> Any:
    return fsspec.filesystem("s3", skip_instance_cache=True, config_kwargs={"max_pool_connections": 64})


class File(NamedTuple):
    path: str
    size: int
    version: str


@dataclass(frozen=True)
class Folder:
    """Paths are relative to `root`. A file appears whole or not at all."""

    fs: Any
    root: str

    @staticmethod
    def at(location: str, open_s3: OpenS3 = default_s3) -> "Folder":
        if location.startswith("s3://"):
            return S3Folder(open_s3(), location.removeprefix("s3://"))
        return Folder(fsspec.filesystem("file"), location)

    def __truediv__(self, path: str) -> "Folder":
        return type(self)(self.fs, self.full(path))

    def full(self, path: str = "") -> str:
        return f"{self.root}/{path}".rstrip("/")

    def url(self, path: str = "") -> str:
        return self.full(path)

    def names(self, path: str = "") -> list[str]:
        """What lies directly in a folder; nothing if it is missing."""
        self.fs.invalidate_cache()
        try:
            return sorted(entry.rstrip("/").rpartition("/")[2] for entry in self.fs.ls(self.full(path), detail=False))
        except FileNotFoundError:
            return []

    def files(self, path: str = "") -> list[File]:
        """Every file below a folder, but for hidden ones."""
        return sorted(file for file in self._walk(path) if not file.path.rpartition("/")[2].startswith("."))

    def paths(self, path: str = "") -> list[str]:
        return [file.path for file in self.files(path)]

    def exists(self, path: str) -> bool:
        self.fs.invalidate_cache()
        return bool(self.fs.isfile(self.full(path)))

    def read(self, path: str) -> bytes:
        return bytes(self.fs.cat_file(self.full(path)))

    def open(self, path: str) -> IO[bytes]:
        return Path(self.full(path)).open("rb")

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self._place(path, BytesIO(data), os.replace)

    def upload(self, path: str, source: Path) -> None:
        with source.open("rb") as stream:
            self._place(path, stream, os.replace)

    def create(self, path: str, data: bytes) -> None:
        """Writes the file unless it exists; of two racing writers, one wins."""
        with suppress(FileExistsError):
            self._place(path, BytesIO(data), os.link)

    def delete(self, paths: Iterable[str]) -> None:
        for path in paths:
            Path(self.full(path)).unlink(missing_ok=True)

    def clear(self, path: str = "") -> None:
        """Deletes a folder with all that it holds."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.full(path))

    def purge(self, path: str = "") -> int:
        """Destroys what ordinary reads cannot see: here, the drafts that killed writers left."""
        drafts = [file.path for file in self._walk(path) if file.path.endswith(".draft")]
        self.delete(drafts)
        return len(drafts)

    def _walk(self, path: str) -> list[File]:
        # fsspec's own walk passes over a folder that it cannot read, which would look like a day without events.
        try:
            entries = self.fs.ls(self.full(path), detail=True)
        except FileNotFoundError:
            return []
        files = []
        for entry in entries:
            name = entry["name"].removeprefix(f"{self.root}/")
            files += (
                self._walk(name) if entry["type"] == "directory" else [File(name, entry["size"], str(entry["mtime"]))]
            )
        return files

    def _place(self, path: str, content: IO[bytes], publish: Callable[[Path, Path], None]) -> None:
        target = Path(self.full(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")
        try:
            with draft.open("wb") as stream:
                shutil.copyfileobj(content, stream)
                stream.flush()
                os.fsync(stream.fileno())
            publish(draft, target)
        finally:
            draft.unlink(missing_ok=True)


class S3Folder(Folder):
    def url(self, path: str = "") -> str:
        return f"s3://{self.full(path)}"

    def call(self, operation: str, path: str, **params: Any) -> Any:
        """An S3 call on one object, for what s3fs has no method."""
        bucket, _, key = self.full(path).partition("/")
        return self.fs.call_s3(operation, Bucket=bucket, Key=key, **params)

    def read(self, path: str) -> bytes:
        # With any concurrency, s3fs first spends a request on asking for the size.
        return bytes(self.fs.cat_file(self.full(path), max_concurrency=1))

    def open(self, path: str) -> IO[bytes]:
        self.fs.invalidate_cache()
        stream: IO[bytes] = self.fs.open(self.full(path), "rb", block_size=1 << 20)
        return stream

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.fs.pipe_file(self.full(path), data, **s3_options)

    def upload(self, path: str, source: Path) -> None:
        self.fs.put_file(str(source), self.full(path), chunksize=8 << 20, max_concurrency=2)

    def create(self, path: str, data: bytes) -> None:
        with suppress(FileExistsError):
            self.fs.pipe_file(self.full(path), data, mode="create")

    def delete(self, paths: Iterable[str]) -> None:
        list(in_parallel(lambda path: self.call("delete_object", path), paths))

    def clear(self, path: str = "") -> None:
        self.delete(self.paths(path))

    def purge(self, path: str = "") -> int:
        """Destroys the old versions that a versioned bucket keeps of overwritten and deleted files."""
        old = [
            (entry["Key"], entry["VersionId"])
            for page in self._pages(
                "list_object_versions", path, KeyMarker="NextKeyMarker", VersionIdMarker="NextVersionIdMarker"
            )
            for entry in page.get("Versions", [])
            if not entry["IsLatest"]
        ]
        bucket = S3Folder(self.fs, self.root.partition("/")[0])
        return len(
            list(in_parallel(lambda version: bucket.call("delete_object", version[0], VersionId=version[1]), old))
        )

    def _walk(self, path: str) -> list[File]:
        return [
            File(f"{page['Name']}/{entry['Key']}".removeprefix(f"{self.root}/"), entry["Size"], entry["ETag"])
            for page in self._pages("list_objects_v2", path, ContinuationToken="NextContinuationToken")
            for entry in page.get("Contents", [])
            if not entry["Key"].endswith("/")
        ]

    def _pages(self, operation: str, path: str, **markers: str) -> Iterable[Any]:
        bucket, _, prefix = f"{self.full(path)}/".partition("/")
        page = {"IsTruncated": True}
        while page["IsTruncated"]:
            position = {parameter: page[field] for parameter, field in markers.items() if field in page}
            page = self.fs.call_s3(operation, Bucket=bucket, Prefix=prefix, **position)
            yield page
