"""Destroys archive copies `archive_days` after their record was removed."""

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.model.run import Authority, DestroyCopy, Run
from memory_lifecycle.rules import applying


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
