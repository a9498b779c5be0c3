"""Copies of removed records. A file holds one owner's records, so erasure can delete it without thawing it."""

from datetime import date

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Entry, Record


class Archive:
    """To read. `changes.copies` writes and destroys."""

    def __init__(self, lake: Lake, folder: Folder) -> None:
        self._lake, self.folder = lake, folder

    def shelf(self, owner: str) -> str:
        return f"owner={self._lake.keyed(owner)}"

    def path(self, record: Entry, day: date, batch: str) -> str:
        return f"{self.shelf(record.actor or record.namespace)}/date={day}/{batch}.parquet"

    def read(self, path: str, thaw: bool = False) -> list[Record] | None:
        """None while the file is frozen in Glacier; `thaw` then asks S3 to fetch it. A missing file has no records."""
        try:
            if self.folder.is_frozen(path, thaw):
                return None
            return parquet.to_rows(Record, Table(Record, self.folder).read(path))
        except FileNotFoundError:
            return []
