"""Reads records' archive copies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Record
from memory_lifecycle.parallel import in_parallel


class Copies:
    """Notes by record id those that it cannot read. With `thaw`, it asks for those in Glacier."""

    def __init__(self, tables: Tables, thaw: bool = False) -> None:
        self._archive, self._thaw = tables.archive, thaw
        self.frozen: set[str] = set()
        self.unreadable: dict[str, str] = {}

    def of(self, entries: Iterable[Entry]) -> Iterator[Record]:
        files = defaultdict[str, set[str]](set)
        for entry in entries:
            if entry.archive:
                files[entry.archive].add(entry.record_id)
        return (record for records in in_parallel(self._read, sorted(files.items()), 16) for record in records)

    def _read(self, file: tuple[str, set[str]]) -> list[Record]:
        path, wanted = file
        why = f"its copy is missing from {self._archive.folder.url(path)}"
        try:
            records = self._archive.read(path, self._thaw)
        except DamagedError as error:
            records, why = [], str(error)
        if records is None:
            self.frozen.update(wanted)
            return []
        self.unreadable.update(dict.fromkeys(wanted.difference(record.record_id for record in records), why))
        return [record for record in records if record.record_id in wanted]
