"""A look at the store between inventories."""

from collections.abc import Iterable, Sequence

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import content_hash, describe_record
from memory_lifecycle.catalog.ownership import outlasts_edit
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Record
from memory_lifecycle.parallel import in_parallel

HISTORY = (
    "actor",
    "kind",
    "record_type",
    "origin",
    "first_seen",
    "inherits_delete",
    "restored",
    "restored_in_bulk",
    "corrected",
    "moved",
    "former_owner",
    "heir",
)


def with_history(record: Record, was: Entry | None) -> Record:
    """`was` is its row in the catalog, or that of the id which it had before."""
    if not was or was.namespace != record.namespace:
        return record
    history = {name: getattr(was, name) for name in HISTORY}
    if was.record_id != record.record_id or was.gone:
        history["first_seen"] = record.first_seen
    if was.content_hash != record.content_hash and not outlasts_edit(was.actor, was.namespace):
        history["actor"] = None
    if was.inherits_metadata or was.record_id != record.record_id:  # the service can drop metadata as it reissues
        history |= {name: getattr(record, name) or getattr(was, name) for name in ("legal_hold", "retention_policy")}
    return replace(record, **history)


def confirmed(tables: Tables, memory: Memory, entries: Iterable[Entry]) -> list[Record]:
    """Those that are there, as they are now. Listings go on showing a deleted record."""
    found = in_parallel(lambda entry: memory.own(memory.find(entry)), entries, 8)
    return [_described(tables, memory, stored) for stored in found if stored]


def twins(tables: Tables, memory: Memory, entries: Sequence[Entry]) -> list[Record]:
    """The records that say what one of these does. The catalog knows ours that listings do not show yet."""
    contents = {entry.content_hash for entry in entries}
    listed = memory.records_in({entry.namespace for entry in entries})
    found = [_described(tables, memory, stored) for stored in listed if content_hash(tables.lake, stored) in contents]
    known = tables.catalog().entries(among("content_hash", contents) & pc.field("gone").is_null())
    there = confirmed(tables, memory, {entry.record_id: entry for entry in [*known, *found]}.values())
    return [record for record in there if record.content_hash in contents]


def _described(tables: Tables, memory: Memory, stored: Stored) -> Record:
    return describe_record(tables.lake, memory.strategies, stored, clock.now())
