"""Copies of removed records. A file holds one owner's records, so erasure can delete it without thawing it."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import date

from memory_lifecycle.config.tenant import ArchiveStorage
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import S3Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.rows import Entry, Record

FROZEN_CLASSES = ("GLACIER", "DEEP_ARCHIVE")
THAW_DAYS = 7


class Archive:
    def __init__(self, lake: Lake, tenant: str, storage: ArchiveStorage) -> None:
        self.folder = lake.private("archive", tenant)
        self._lake = lake
        self._options = {"StorageClass": storage.storage_class.upper()}
        if storage.kms_key_id:
            self._options |= {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": storage.kms_key_id}

    def shelf(self, owner: str) -> str:
        return f"owner={self._lake.keyed(owner)}"

    def path(self, record: Entry, day: date, batch: str) -> str:
        return f"{self.shelf(record.actor or record.namespace)}/date={day}/{batch}.parquet"

    def store(self, path: str, records: Sequence[Record]) -> None:
        """Makes the file hold exactly these records, and verifies it."""
        if not records:
            self.folder.delete([path])
            return
        data = parquet.encode(parquet.to_table(Record, records))
        digest = base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
        self.folder.write(path, data, ContentMD5=digest, **self._options)
        # A frozen object cannot be read back; S3 has checked the digest.
        frozen = isinstance(self.folder, S3Folder) and self._options["StorageClass"] in FROZEN_CLASSES
        if not (self.folder.exists(path) if frozen else self.folder.read(path) == data):
            raise LifecycleError(f"the archive copy {path} did not read back as it was written")

    def read(self, path: str, thaw: bool = False) -> list[Record] | None:
        """None while the file is frozen in Glacier; `thaw` then asks S3 to fetch it."""
        if isinstance(self.folder, S3Folder):
            head = self.folder.call("head_object", path)
            tiered = "ArchiveStatus" in head
            if (tiered or head.get("StorageClass") in FROZEN_CLASSES) and '"false"' not in head.get("Restore", ""):
                if thaw and "Restore" not in head:
                    self.folder.call("restore_object", path, RestoreRequest={} if tiered else {"Days": THAW_DAYS})
                return None
        return parquet.to_rows(Record, parquet.read(self.folder, path))
