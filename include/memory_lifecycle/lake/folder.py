"""A folder on disk or on S3, with the few operations that the lake needs to be atomic."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, TypeVar

import msgspec

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.s3 import default_s3 as default_s3
from memory_lifecycle.parallel import batched
from memory_lifecycle.private import make_private

T = TypeVar("T")
PART_BYTES = 8 << 20
DELETE_KEYS = 1000  # S3's limit for one call
OpenS3 = Callable[[], Any]


class File(NamedTuple):
    path: str
    size: int
    version: str


@dataclass(frozen=True)
class Folder:
    """Paths are relative to `root`. A file appears whole or not at all."""

    fs: Any  # the client, on S3
    root: str
    # The checks of the leases taken on this folder's tree. Every write asks them first.
    fences: list[Callable[[], None]] = field(default_factory=list, compare=False)
    private: str | None = field(default=None, compare=False)  # a folder of the tree that only its owner may enter

    @staticmethod
    def at(location: str, open_s3: OpenS3 = default_s3) -> "Folder":
        if location.startswith("s3://"):
            return S3Folder(open_s3(), location.removeprefix("s3://"))
        return Folder(None, location)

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
        return sorted(entry.name for entry in self._entries(path))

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
        return Path(self.full(path)).read_bytes()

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

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        """Returns the new version. With `replacing`, only over that one; on a disk the lease sees to that."""
        return self._place(path, source, os.replace)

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

    def _entries(self, path: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self.full(path)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _walk(self, path: str) -> list[File]:
        # `os.walk` passes over a folder that it cannot read, which would look like a day without events.
        files = []
        for entry in self._entries(path):
            name = entry.path.removeprefix(f"{self.root}/")
            if entry.is_dir():
                files += self._walk(name)
                continue
            with suppress(FileNotFoundError):  # such as another writer's draft
                status = entry.stat(follow_symlinks=entry.is_file())  # a broken link is a file that cannot be read
                files.append(File(name, status.st_size, str(status.st_mtime)))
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


def _version(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}"


class S3Folder(Folder):
    def url(self, path: str = "") -> str:
        return f"s3://{self.full(path)}"

    def call(self, operation: str, path: str, **params: Any) -> Any:
        """An S3 call on one object, or on those that `Delete` names."""
        bucket, _, key = self.full(path).partition("/")
        if not operation.startswith(("get_", "head_", "abort_")):
            self.check_leases()
        return self.fs.call(operation, Bucket=bucket, **params, **{} if "Delete" in params else {"Key": key})

    def exists(self, path: str) -> bool:
        return bool(self.version(path))

    def names(self, path: str = "") -> list[str]:
        prefix, pages = self._key(path, "/"), list(self._listing(path, Delimiter="/"))
        keys = [entry["Key"] for page in pages for entry in page.get("Contents", [])]
        keys += [entry["Prefix"] for page in pages for entry in page.get("CommonPrefixes", [])]
        return sorted({key.removeprefix(prefix).rstrip("/") for key in keys} - {""})

    def version(self, path: str) -> str:
        try:
            return str(self.call("head_object", path, brief=True)["ETag"])
        except FileNotFoundError:
            return ""

    def read(self, path: str) -> bytes:
        with self.call("get_object", path)["Body"] as body:
            return bytes(body.read())

    def open(self, path: str) -> tuple[IO[bytes], str]:
        """Fetched whole, in one request: read by ranges, an object that is overwritten changes under its reader."""
        reply = self.call("get_object", path)
        return reply["Body"], reply["ETag"]

    def write(self, path: str, data: bytes, **s3_options: str) -> None:
        self.call("put_object", path, Body=data, **s3_options)

    def upload(self, path: str, source: IO[bytes], replacing: str | None = None) -> str:
        condition = {} if replacing is None else {"IfMatch": replacing} if replacing else {"IfNoneMatch": "*"}
        chunks = iter(partial(source.read, PART_BYTES), b"")
        if len(first := next(chunks, b"")) < PART_BYTES:
            return str(self.call("put_object", path, Body=first, **condition)["ETag"])
        call = partial(self.call, path=path, UploadId=self.call("create_multipart_upload", path)["UploadId"])
        try:
            parts = [
                {"PartNumber": number, "ETag": call("upload_part", PartNumber=number, Body=chunk)["ETag"]}
                for number, chunk in enumerate(chain([first], chunks), 1)
            ]
            return str(call("complete_multipart_upload", MultipartUpload={"Parts": parts}, **condition)["ETag"])
        except BaseException:
            with suppress(OSError):  # it must not hide the cause
                call("abort_multipart_upload")
            raise

    def create(self, path: str, data: bytes) -> bool:
        with suppress(FileExistsError):
            self.write(path, data, IfNoneMatch="*")
            return True
        return False

    def delete(self, paths: Iterable[str]) -> None:
        self._destroy({"Key": self._key(path)} for path in paths)

    def clear(self, path: str = "") -> None:
        self.delete(self.paths(path))

    def purge(self, path: str = "") -> int:
        """Destroys the old versions that a versioned bucket keeps of overwritten and deleted files."""
        markers = {"KeyMarker": "NextKeyMarker", "VersionIdMarker": "NextVersionIdMarker"}
        old = [
            {"Key": entry["Key"], "VersionId": entry["VersionId"]}
            for page in self._pages("list_object_versions", path, markers)
            for entry in page.get("Versions", [])
            if not entry["IsLatest"]
        ]
        self._destroy(old)
        return len(old)

    @property
    def _bucket(self) -> str:
        return self.root.partition("/")[0]

    def _key(self, path: str, ending: str = "") -> str:
        return f"{self.full(path)}{ending}".partition("/")[2]

    def _destroy(self, objects: Iterable[dict[str, str]]) -> None:
        """A bulk delete succeeds even if keys fail. Each of those gets a call of its own, which works or raises."""
        bucket = replace(self, root=self._bucket)
        for left in batched(objects, DELETE_KEYS):
            if left[1:]:
                reply = bucket.call("delete_objects", "", Delete={"Objects": left, "Quiet": True})
                failed = {error["Key"] for error in reply.get("Errors", [])}
                left = [each for each in left if each["Key"] in failed]
            for each in left:
                bucket.call("delete_object", each.pop("Key"), **each)

    def _walk(self, path: str) -> list[File]:
        return [
            File(f"{self._bucket}/{entry['Key']}".removeprefix(f"{self.root}/"), entry["Size"], entry["ETag"])
            for page in self._listing(path)
            for entry in page.get("Contents", [])
            if not entry["Key"].endswith("/")
        ]

    def _listing(self, path: str, **params: str) -> Iterator[Any]:
        return self._pages("list_objects_v2", path, {"ContinuationToken": "NextContinuationToken"}, **params)

    def _pages(self, operation: str, path: str, markers: dict[str, str], **params: str) -> Iterator[Any]:
        page = {"IsTruncated": True}
        while page["IsTruncated"]:
            position = {parameter: page[field] for parameter, field in markers.items() if field in page}
            page = self.fs.call(operation, Bucket=self._bucket, Prefix=self._key(path, "/"), **params, **position)
            yield page
