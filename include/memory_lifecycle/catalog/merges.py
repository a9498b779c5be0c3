"""Merged records that may have to go again: their sources come back, or the merge was never finished."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import VANISHED, Action, Entry, Record

MADE = (pc.field("action") == "create") & (pc.field("status") == "done")


def creations(
    tables: Tables, entries: Sequence[Entry], since: date | None = None
) -> defaultdict[str | None, list[Action]]:
    """By content hash, the audit rows of the merges that made these records. One that was edited since has none."""
    found: defaultdict[str | None, list[Action]] = defaultdict(list)
    if entries:
        first = since or min(entry.origin for entry in entries).date()  # a restore or a reissue changes `created`
        for row in tables.actions.where(MADE & among("content_hash", [e.content_hash for e in entries]), first):
            found[row.content_hash].append(row)
    return found


def abandoned(tables: Tables, since: date) -> list[Action]:
    """The recent merges that were stopped before any source gave way, and whose sources have all gone or changed."""
    rows = tables.actions.where(MADE, since)
    names = [name for row in rows for name in (str(row.record_id), *row.consolidated_from)]
    entries = tables.catalog().by_id(names) if names else {}

    def is_abandoned(row: Action) -> bool:
        merged, *sources = (entries.get(name) for name in (str(row.record_id), *row.consolidated_from))
        if not merged or merged.gone or merged.content_hash != row.content_hash:
            return False
        return all(e and (e.gone_reason == VANISHED or not (e.gone or e.heir == merged.record_id)) for e in sources)

    return list(filter(is_abandoned, rows))


def unedited(tables: Tables, memory: Memory, record_ids: Iterable[str]) -> dict[str, Record]:
    """The merged records that still say what the merge made them say. An edited one holds more than its sources."""
    current = []
    for entry in tables.catalog().by_id(record_ids).values():
        clock.sleep_until(entry.created + tables.settings.list_lag)
        if not entry.gone and (stored := memory.get(entry.record_id)):
            record = describe_record(tables.lake, memory.strategies, stored, entry.first_seen)
            known = {name: getattr(entry, name) for name in ("origin", "inherits_delete", "actor", "claimants")}
            current.append(replace(record, **known))
    made = creations(tables, current)
    return {record.record_id: record for record in current if made[record.content_hash]}
