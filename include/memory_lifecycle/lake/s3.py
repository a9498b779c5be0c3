"""Calls to S3, in botocore's terms. They fail as files do, with an `OSError`."""

import errno
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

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
from memory_lifecycle.lake.shortcut import SPOOL_BYTES, DeclinedError, Shortcut
from memory_lifecycle.sharing import shared

ATTEMPTS = 5
CLIENT_CONFIG = Config(max_pool_connections=64)
ERRNO = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 409: errno.EBUSY, 412: errno.EINVAL, 503: errno.EBUSY}


class NoBucketError(OSError, RefusedError):
    """No `FileNotFoundError`, or a mistyped bucket would pass for an empty one."""

    def __str__(self) -> str:
        return str(self.strerror)


class S3:
    """botocore makes a bucket's first call, and has the last word on every call that the shortcut does not settle."""

    def __init__(self, connect: Callable[[str, Config], Any]) -> None:
        self._connect, self._made = connect, None
        self._lock, self._sent = threading.Lock(), threading.local()
        self._shortcuts: dict[str, Shortcut] = {}

    def call(self, operation: str, brief: bool = False, **params: Any) -> Any:
        """A `brief` HEAD need give only the ETag. A GET's body has arrived whole, and a listing may be one page."""
        try:
            if (shortcut := self._shortcuts.get(params["Bucket"])) and (brief or operation != "head_object"):
                with suppress(DeclinedError):
                    return shortcut.call(operation, params)
            return self._persist(operation, params)
        except ClientError as error:
            raise _as_os_error(error, params) from None
        except (NoCredentialsError, AwsError) as error:
            raise PermissionError(errno.EACCES, str(error)) from None
        except BotoCoreError as error:
            raise ConnectionError(errno.EIO, str(error)) from None

    @property
    def _client(self) -> Any:
        with self._lock:
            if not self._made:
                client = self._connect("s3", CLIENT_CONFIG)
                client.meta.events.register("before-send", lambda request, **_: setattr(self._sent, "request", request))
                self._made = client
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
        try:
            reply = getattr(self._client, operation)(**params)
        finally:
            request = vars(self._sent).pop("request", None)  # it holds the body
        if params["Bucket"] not in self._shortcuts:
            self._shortcuts[params["Bucket"]] = Shortcut(self._client, request, params)
        if operation == "get_object":
            with reply["Body"]:
                shutil.copyfileobj(reply["Body"], spool := SpooledTemporaryFile(SPOOL_BYTES))  # noqa: SIM115
            spool.seek(0)
            reply["Body"] = spool
        return reply


@shared
def s3_through(connect: Callable[[str, Config], Any]) -> S3:
    return S3(connect)


@shared
def default_s3() -> S3:
    return S3(lambda service, config: botocore.session.get_session().create_client(service, config=config))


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
