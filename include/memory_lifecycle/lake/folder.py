"""A folder on disk or on S3, with the few operations that the lake needs to be atomic."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, TypeVar

import fsspec
import msgspec
from botocore.exceptions import BotoCoreError, NoCredentialsError
from fsspec.asyn import sync

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.parallel import in_parallel

T = TypeVar("T")
PART_BYTES = 8 << 20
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
    # The checks of the leases taken on this folder's tree. Every write asks them first.
    fences: list[Callable[[], None]] = field(default_factory=list, compare=False)

    @staticmethod
    def at(location: str, open_s3: OpenS3 = default_s3) -> "Folder":
        if location.startswith("s3://"):
            return S3Folder(open_s3(), location.removeprefix("s3://"))
        return Folder(fsspec.filesystem("file"), location)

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
        return Path(self.full(path)).is_file()

    def version(self, path: str) -> str:
        """It changes whenever the file is replaced. A missing file's is empty."""
        try:
            return _version(Path(self.full(path)).stat())
        except FileNotFoundError:
            return ""

    def read(self, path: str) -> bytes:
        return bytes(self.fs.cat_file(self.full(path)))

    def load(self, path: str, kind: type[T]) -> T | None:
        """A JSON file; None if it is missing."""
        try:
            return msgspec.json.decode(self.read(path), type=kind)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError):
            raise DamagedError(self.url(path)) from None

    def save(self, path: str, value: object) -> None:
        self.write(path, msgspec.json.encode(value))

    def open(self, path: str) -> tuple[IO[bytes], str]:
        """The file and its version, which it stays whatever is written later."""
        stream = Path(self.full(path)).open("rb")  # noqa: SIM115
        return stream, _version(os.fstat(stream.fileno()))

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self._place(path, BytesIO(data), os.replace)

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> None:
        """With `replacing`, only over that version. On a disk the lease sees to that: it cannot lapse."""
        self._place(path, source, os.replace)

    def create(self, path: str, data: bytes) -> bool:
        """Writes the file unless it exists. Of two racing writers, one wins and gets True."""
        with suppress(FileExistsError):
            self._place(path, BytesIO(data), os.link)
            return True
        return False

    def delete(self, paths: Iterable[str]) -> None:
        self.check_leases()
        for path in paths:
            Path(self.full(path)).unlink(missing_ok=True)

    def clear(self, path: str = "") -> None:
        """Deletes a folder with all that it holds."""
        self.check_leases()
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
        self.check_leases()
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


def _version(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}"


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """s3fs translates S3's answers, but not the failure to get one."""
    try:
        yield
    except NoCredentialsError as error:
        raise PermissionError(errno.EACCES, str(error)) from None
    except BotoCoreError as error:
        raise ConnectionError(errno.EIO, str(error)) from None


class S3Folder(Folder):
    def url(self, path: str = "") -> str:
        return f"s3://{self.full(path)}"

    @_as_os_errors()
    def call(self, operation: str, path: str, **params: Any) -> Any:
        """An S3 call on one object."""
        bucket, _, key = self.full(path).partition("/")
        if not operation.startswith(("get_", "head_", "abort_")):
            self.check_leases()
        return self.fs.call_s3(operation, Bucket=bucket, Key=key, **params)

    def exists(self, path: str) -> bool:
        return bool(self.version(path))

    def names(self, path: str = "") -> list[str]:
        with _as_os_errors():
            return super().names(path)

    def version(self, path: str) -> str:
        try:
            return str(self.call("head_object", path)["ETag"])
        except FileNotFoundError:
            return ""

    def read(self, path: str) -> bytes:
        with _as_os_errors():  # with any concurrency, s3fs first spends a request on asking for the size
            return bytes(self.fs.cat_file(self.full(path), max_concurrency=1))

    def open(self, path: str) -> tuple[IO[bytes], str]:
        """Fetched whole, in one request: read by ranges, an object that is overwritten changes under its reader."""
        reply, spool = self.call("get_object", path), tempfile.TemporaryFile()  # noqa: SIM115
        with _as_os_errors():
            spool.writelines(iter(partial(sync, self.fs.loop, reply["Body"].read, PART_BYTES), b""))
        spool.seek(0)
        return spool, reply["ETag"]

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.call("put_object", path, Body=data, **s3_options)

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> None:
        condition = {} if replacing is None else {"IfMatch": replacing} if replacing else {"IfNoneMatch": "*"}
        chunks = iter(partial(source.read, PART_BYTES), b"")
        if len(first := next(chunks, b"")) < PART_BYTES:
            return self.write(path, first, **condition)
        call = partial(self.call, path=path, UploadId=self.call("create_multipart_upload", path)["UploadId"])
        try:
            parts = [
                {"PartNumber": number, "ETag": call("upload_part", PartNumber=number, Body=chunk)["ETag"]}
                for number, chunk in enumerate(chain([first], chunks), 1)
            ]
            call("complete_multipart_upload", MultipartUpload={"Parts": parts}, **condition)
        except BaseException:
            call("abort_multipart_upload")
            raise

    def create(self, path: str, data: bytes) -> bool:
        with suppress(FileExistsError):
            self.write(path, data, IfNoneMatch="*")
            return True
        return False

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
        bucket = replace(self, root=self.root.partition("/")[0])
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
            with _as_os_errors():
                page = self.fs.call_s3(operation, Bucket=bucket, Prefix=prefix, **position)
            yield page
