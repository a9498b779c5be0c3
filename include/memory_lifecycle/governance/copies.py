"""Reads records' archive copies, and destroys them `archive_days` after their record was removed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Record
from memory_lifecycle.model.run import Authority, DestroyCopy, Run
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import applying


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


def caveat(memory: Memory, entry: Entry) -> str | None:
    losses = {
        f"the service stores it as a BASE record, no longer as {entry.record_type}": entry.record_type != "BASE",
        "its strategy has been deleted, so it has none now": entry.strategy_id
        and not memory.strategies.has(entry.strategy_id),
    }
    return "; ".join(applying(losses)) or None


def older_copies(tables: Tables, days: int) -> list[Entry]:
    """The records whose copies are that old and not held, file by file."""
    now, catalog = clock.now(), tables.catalog()
    old = pc.field("archive").is_valid() & (pc.field("gone") < now - days * clock.DAY)
    if catalog.columns("archive", "gone", where=old).empty:
        return []
    held = Holds(tables, now).held_ids(entries := catalog.entries(old))
    return sorted((entry for entry in entries if entry.record_id not in held), key=lambda entry: str(entry.archive))


def early_copies(tables: Tables) -> int:
    """How many more would go if the settings' shorter window were accepted."""
    days = tables.settings.archive_days
    return (
        0 if days == tables.copy_days else len(older_copies(tables, days)) - len(older_copies(tables, tables.copy_days))
    )


def lapse(tables: Tables, memory: Memory, run: Run) -> Outcomes:
    if not older_copies(tables, tables.copy_days):
        return Outcomes()
    with writing(tables, memory):
        changes = (
            DestroyCopy(tables.actions.row(run, "lapse", "archive_days", e.record_id, content_hash=e.content_hash), e)
            for e in older_copies(tables, tables.copy_days)
        )
        return commit(tables, memory, changes, Authority("lapse", run, clock.now()))
