"""A folder on S3. Its calls fail as files do, with an `OSError`."""

import base64
import errno
import hashlib
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, takewhile
from os.path import commonprefix
from typing import IO, Any
from urllib.request import getproxies

import botocore.session
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    IncompleteReadError,
    NoCredentialsError,
    ReadTimeoutError,
    ResponseStreamingError,
)

from memory_lifecycle.errors import AwsError, RefusedError
from memory_lifecycle.lake.folder import END, File, Folder, spooled, visible
from memory_lifecycle.lake.lease import PATIENCE_SECONDS, S3Lease, holding
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.parallel import ahead, batched, shared

ATTEMPTS = 5
PART_BYTES = 8 << 20
DELETE_KEYS = 1000  # S3's limit for one call
FROZEN_CLASSES = ("GLACIER", "DEEP_ARCHIVE")
THAW_DAYS = 7
CLIENT_CONFIG = Config(max_pool_connections=64, parameter_validation=False, signature_version="s3v4")
ERRNO = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 409: errno.EBUSY, 412: errno.EINVAL, 503: errno.EBUSY}


class NoBucketError(OSError, RefusedError):
    """No `FileNotFoundError`, or a mistyped bucket would pass for an empty one."""

    def __str__(self) -> str:
        return str(self.strerror)


class S3:
    """It connects at its first call."""

    def __init__(self, connect: Callable[[str, Config], Any]) -> None:
        self._connect, self._made, self._lock = connect, None, threading.Lock()
        self._takes_presigned = not getproxies()

    def call(self, operation: str, **params: Any) -> Any:
        """A GET's body has arrived whole."""
        try:
            return self._persist(operation, params)
        except ClientError as error:
            raise _as_os_error(error, params) from None
        except (NoCredentialsError, AwsError) as error:
            raise PermissionError(errno.EACCES, str(error)) from None
        except BotoCoreError as error:
            raise ConnectionError(errno.EIO, str(error)) from None

    def fetch(self, bucket: str, keys: Iterable[str]) -> Iterator[list[bytes | None]]:
        """By presigned URLs, in batches. It ends for good after one with a failure: a call will say why."""
        from memory_lifecycle.lake import presigned  # most tasks have no use for aiohttp's 15 MB

        def sign(key: str) -> str:
            return str(self._client.generate_presigned_url("get_object", {"Bucket": bucket, "Key": key}, ExpiresIn=360))

        if self._takes_presigned and not self._client.meta.config.proxies:
            for batch in presigned.fetch(keys, sign):
                yield batch
                if None in batch:
                    self._takes_presigned = False
                    return

    @property
    def _client(self) -> Any:
        with self._lock:
            if not self._made:
                self._made = self._connect("s3", CLIENT_CONFIG)
                self._made.meta.events.register("before-parse.s3.ListObjectsV2", _drop_dates, unique_id=__name__)
            return self._made

    def _persist(self, operation: str, params: dict[str, Any]) -> Any:
        """botocore tries again after most mishaps, but not after a body that broke off or two writes that crossed."""
        for attempt in range(ATTEMPTS - 1):
            try:
                return self._send(operation, params)
            except (IncompleteReadError, ReadTimeoutError, ResponseStreamingError):
                if operation != "get_object":
                    raise
            except ClientError as error:
                if operation != "put_object" or _status(error) != 409:
                    raise
            time.sleep(0.05 * 2**attempt)
        return self._send(operation, params)

    def _send(self, operation: str, params: dict[str, Any]) -> Any:
        reply = getattr(self._client, operation)(**params)
        if operation == "get_object":
            with (body := reply["Body"]):
                reply["Body"] = spooled(body)
        return reply


def _drop_dates(response_dict: dict[str, Any], **_: Any) -> None:
    """Nothing needs a listed file's date, and parsing it is half of the cost of a listing."""
    response_dict["body"] = re.sub(rb"<LastModified>[^<]*</LastModified>", b"", response_dict["body"])


@shared
def s3_through(connect: Callable[[str, Config], Any]) -> S3:
    return S3(connect)


@shared
def default_s3() -> S3:
    return S3(lambda service, config: botocore.session.get_session().create_client(service, config=config))


@dataclass(frozen=True)
class S3Folder(Folder):
    s3: S3

    def url(self, path: str = "") -> str:
        return f"s3://{self.full(path)}"

    def call(self, operation: str, path: str, **params: Any) -> Any:
        """An S3 call on one object, or on those that `Delete` names."""
        bucket, _, key = self.full(path).partition("/")
        if not operation.startswith(("get_", "head_", "abort_")):
            self.check_leases()
        return self.s3.call(operation, Bucket=bucket, **params, **{} if "Delete" in params else {"Key": key})

    def children(self, path: str = "") -> list[File]:
        prefix, found = self._key(path, "/"), set()
        for page in self._listing(prefix, Delimiter="/"):
            found |= {
                File(own["Key"].removeprefix(prefix), own["Size"], own["ETag"]) for own in page.get("Contents", [])
            }
            found |= {File(own["Prefix"].removeprefix(prefix)[:-1], 0, "") for own in page.get("CommonPrefixes", [])}
        return sorted(child for child in found if child.path)

    def walk(self, path: str = "") -> list[File]:
        return list(self._files(self._key(path, "/")))

    def between(self, first: str, end: str = END) -> list[File]:
        root = self._key("", "/")
        shared = commonprefix([first, end])  # noqa: RUF071 - S3 matches a prefix by its characters
        files = self._files(root + shared, StartAfter=root + first[:-1])
        return visible(file for file in takewhile(lambda file: file.path < end, files) if first <= file.path)

    def version(self, path: str) -> str:
        try:
            return str(self.call("head_object", path)["ETag"])
        except FileNotFoundError:
            return ""

    def open(self, path: str) -> tuple[IO[bytes], str]:
        """Fetched whole, in one request: read by ranges, an object that is overwritten changes under its reader."""
        reply = self.call("get_object", path)
        return reply["Body"], reply["ETag"]

    def store(self, path: str, data: bytes, storage_class: str, kms_key_id: str | None) -> bool:
        """A frozen object cannot be read back, but S3 has checked its digest."""
        digest = base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
        key = {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": kms_key_id} if kms_key_id else {}
        self.call("put_object", path, Body=data, ContentMD5=digest, StorageClass=storage_class, **key)
        return self.exists(path) if storage_class in FROZEN_CLASSES else self.read(path) == data

    def is_frozen(self, path: str, thaw: bool = False) -> bool:
        head = self.call("head_object", path)
        is_tiered = "ArchiveStatus" in head
        if not (is_tiered or head.get("StorageClass") in FROZEN_CLASSES) or '"false"' in head.get("Restore", ""):
            return False
        if thaw and "Restore" not in head:
            self.call("restore_object", path, RestoreRequest={} if is_tiered else {"Days": THAW_DAYS})
        return True

    def leased(self, name: str, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[None]:
        unfenced = replace(self, fences=[])
        lease = S3Lease(lambda operation, **params: unfenced.call(operation, f"leases/{name}", **params))
        return holding(lease, name, self.fences, patience)

    def require_place(self) -> None:
        self.s3.call("head_bucket", Bucket=self._bucket)

    def skim(self, paths: Iterable[str]) -> Iterator[bytes | None]:
        return chain.from_iterable(ahead(self.s3.fetch(self._bucket, map(self._key, paths))))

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
            self.call("put_object", path, Body=data, IfNoneMatch="*")
            return True
        return False

    def delete(self, paths: Iterable[str]) -> None:
        self._destroy({"Key": self._key(path)} for path in paths)

    def purge(self, path: str = "") -> int:
        """Destroys the old versions that a versioned bucket keeps of overwritten and deleted files."""
        markers = {"KeyMarker": "NextKeyMarker", "VersionIdMarker": "NextVersionIdMarker"}
        old = [
            {"Key": entry["Key"], "VersionId": entry["VersionId"]}
            for page in self._pages("list_object_versions", self._key(path, "/"), markers)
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

    def _files(self, prefix: str, **params: str) -> Iterator[File]:
        root = self._key("", "/")
        for page in self._listing(prefix, **params):
            for own in page.get("Contents", []):
                if not own["Key"].endswith("/"):
                    yield File(own["Key"].removeprefix(root), own["Size"], own["ETag"])

    def _listing(self, prefix: str, **params: str) -> Iterator[Any]:
        return self._pages("list_objects_v2", prefix, {"ContinuationToken": "NextContinuationToken"}, **params)

    def _pages(self, operation: str, prefix: str, markers: dict[str, str], **params: str) -> Iterator[Any]:
        page = {"IsTruncated": True}
        while page["IsTruncated"]:
            position = {parameter: page[field] for parameter, field in markers.items() if field in page}
            page = self.s3.call(operation, Bucket=self._bucket, Prefix=prefix, **params, **position)
            yield page


def folder_at(location: str, open_s3: Callable[[], S3] = default_s3) -> Folder:
    if location.startswith("s3://"):
        return S3Folder(location.removeprefix("s3://"), open_s3())
    return DiskFolder(location)


def _status(error: ClientError) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])


def _as_os_error(error: ClientError, params: dict[str, Any]) -> OSError:
    """Without S3's own message, which can name the caller's session."""
    code, status = error.response["Error"].get("Code"), _status(error)
    if code == "NoSuchBucket":
        return NoBucketError(errno.ENODEV, f"the bucket {params['Bucket']} does not exist")
    number = ERRNO.get(status, errno.EIO)
    if status == 412 and "IfNoneMatch" in params:
        number = errno.EEXIST
    elif code in ("ExpiredToken", "InvalidToken") or error.operation_name.startswith("AssumeRole"):
        number = errno.EACCES
    return OSError(number, f"{error.operation_name} failed for the bucket {params['Bucket']}: {code}")
