"""The commonest S3 calls through obstore, which needs a fraction of botocore's CPU."""

import errno
import os
import re
import threading
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import quote

from obstore.exceptions import BaseError
from obstore.store import S3Store

SPOOL_BYTES = 1 << 20  # a larger body waits on the disk
GIVE_UP_AFTER = 3  # calls in a row without an answer, as where only botocore has a route
PARAMETERS = {
    "get_object": {"Bucket", "Key"},
    "head_object": {"Bucket", "Key"},
    "list_objects_v2": {"Bucket", "Prefix", "Delimiter"},
    "put_object": {"Bucket", "Key", "Body", "IfMatch", "IfNoneMatch", "Metadata"},
}
SIGNED_FOR = re.compile(r"AWS4-HMAC-SHA256 Credential=[^/]+/\d+/([^/]+)/s3/")
ANSWERED = re.compile(r" - Server returned non-2xx status code: (\d+)")


class DeclinedError(Exception):
    """The call is botocore's to make."""


class Shortcut:
    """To one bucket. It follows a request that botocore got through: its address, its region and its credentials."""

    def __init__(self, client: Any, request: Any, params: dict[str, Any]) -> None:
        self._client, self._bucket, config = client, params["Bucket"], client.meta.config
        url, key = request.url.partition("?")[0], quote(params.get("Key", ""), safe="/~")
        self._url = url.removesuffix(key).rstrip("/")
        signed = SIGNED_FOR.match(request.headers.get("Authorization", b"").decode())
        # obstore would take these variables for orders to encrypt our files otherwise.
        is_steered = any(name.startswith(("AWS_SSE_", "AWS_SERVER_SIDE_")) for name in os.environ)
        can_follow = url.endswith(key) and not (is_steered or config.proxies or config.client_cert)
        self._region = signed[1] if signed and can_follow else None
        self._lock, self._unanswered = threading.Lock(), 0
        self._made: tuple[Any, S3Store] | None = None

    def call(self, operation: str, params: dict[str, Any]) -> Any:
        """Of failures it settles only a missing key and a create that lost. To obstore a 409 is such a loss too."""
        name = params.get("Key", params.get("Prefix", ""))
        is_plain = params.keys() <= PARAMETERS.get(operation, set()) and not name.startswith("/")
        if not (is_plain and self._region) or self._unanswered >= GIVE_UP_AFTER:
            raise DeclinedError
        keys = self._client._get_credentials().get_frozen_credentials()  # botocore renews them in time
        try:
            reply = getattr(self, f"_{operation}")(self._store(keys), name, params)
        except ValueError:  # a key with `//`, `..` or a control character
            raise DeclinedError from None
        except (BaseError, OSError) as error:
            status = int(found[1]) if (found := ANSWERED.search(str(error))) else None
            self._unanswered = 0 if status else self._unanswered + 1
            if status == 404 and (operation == "head_object" or "<Code>NoSuchKey<" in str(error)):
                raise FileNotFoundError(errno.ENOENT, f"no such key in the bucket {self._bucket}") from None
            if status == 412 and "IfNoneMatch" in params:
                raise FileExistsError(errno.EEXIST, f"PreconditionFailed in the bucket {self._bucket}") from None
            raise DeclinedError from None
        self._unanswered = 0
        return reply

    def _store(self, keys: Any) -> S3Store:
        with self._lock:
            if not self._made or self._made[0] != keys:
                self._made = keys, self._open(keys)
            return self._made[1]

    def _open(self, keys: Any) -> S3Store:
        config, verify = self._client.meta.config, self._client._endpoint.http_session._verify
        given: Any = {"access_key_id": keys.access_key, "secret_access_key": keys.secret_key, "token": keys.token}
        options: Any = {
            "allow_http": self._url.startswith("http:"),
            "allow_invalid_certificates": not verify,
            "connect_timeout": timedelta(seconds=config.connect_timeout or 60),
            "read_timeout": timedelta(seconds=config.read_timeout or 60),
            "timeout": timedelta(hours=1),
        }
        if isinstance(verify, str) and self._url.startswith("https:"):
            options["root_certificate"] = Path(verify).read_bytes()
        return S3Store(
            self._bucket,
            aws_endpoint_url_s3=self._url,
            virtual_hosted_style_request=True,  # that is, the address names the bucket already
            region=str(self._region),
            skip_signature=False,
            s3_express=False,
            request_payer=False,
            conditional_put="etag",
            credential_provider=lambda: given | {"expires_at": None},  # with one, obstore looks nowhere else
            client_options=options,
            retry_config={"max_retries": 0},
        )

    def _get_object(self, store: S3Store, key: str, _: object) -> Any:
        got = store.get(key)
        meta = got.meta
        if meta["size"] <= SPOOL_BYTES:
            return {"ETag": meta["e_tag"], "Body": BytesIO(got.bytes())}
        spool = TemporaryFile()  # noqa: SIM115
        spool.writelines(got.stream(SPOOL_BYTES))
        spool.seek(0)
        return {"ETag": meta["e_tag"], "Body": spool}

    def _head_object(self, store: S3Store, key: str, _: object) -> Any:
        return {"ETag": store.head(key)["e_tag"]}

    def _list_objects_v2(self, store: S3Store, prefix: str, params: dict[str, Any]) -> Any:
        found: Any = (
            store.list_with_delimiter(prefix or None)
            if "Delimiter" in params
            else {"objects": store.list(prefix or None).collect(), "common_prefixes": []}
        )
        # obstore drops the slash that tells a folder's marker from an empty file.
        if not all(entry["size"] for entry in found["objects"]):
            raise DeclinedError
        return {
            "Contents": [{"Key": e["path"], "Size": e["size"], "ETag": e["e_tag"]} for e in found["objects"]],
            "CommonPrefixes": [{"Prefix": f"{name}/"} for name in found["common_prefixes"]],
            "IsTruncated": False,
        }

    def _put_object(self, store: S3Store, key: str, params: dict[str, Any]) -> Any:
        mode: Any = "create" if "IfNoneMatch" in params else "overwrite"
        mode = {"e_tag": params["IfMatch"]} if "IfMatch" in params else mode
        put = store.put(key, params["Body"], mode=mode, attributes=params.get("Metadata"), use_multipart=False)
        return {"ETag": put["e_tag"]}
