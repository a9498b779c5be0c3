"""Where log files are written. A file appears whole or not at all."""

import os
import uuid
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from memory_lifecycle.private import make_private

# An exiting process waits for its last file.
IMPATIENT = Config(connect_timeout=2, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 2})


@dataclass(frozen=True)
class Directory:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def write(self, name: str, data: bytes) -> None:
        target = self.path / name
        if name.startswith("private/"):  # queries, in the lake
            make_private(self.path / "private")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")  # the lake's name for what a purge may destroy
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Bucket:
    s3: Any
    name: str
    prefix: str

    def __str__(self) -> str:
        return f"s3://{self.name}/{self.prefix}"

    def write(self, name: str, data: bytes) -> None:
        self.s3.put_object(Bucket=self.name, Key=f"{self.prefix}/{name}".lstrip("/"), Body=data)


Destination = Directory | Bucket


def destination(location: str | os.PathLike[str], session: Any) -> Destination:
    text = os.fspath(location).strip()
    scheme, separator, path = text.partition("://")
    if text and not separator:
        return Directory(Path(text).expanduser().absolute())
    if scheme.lower() != "s3" or not path.strip("/"):
        raise ValueError(f"{text!r} must be s3://bucket/prefix or a folder")
    return _bucket(path.strip("/"), session)


@lru_cache(32)  # so that an agent which tracks a new client for each request still fills one file
def _bucket(path: str, session: Any) -> Bucket:
    name, _, prefix = path.partition("/")
    return Bucket((session or boto3.Session()).client("s3", config=IMPATIENT), name, prefix)
