"""From a record as the service returns it to a record as we keep it, in an inventory or between two."""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.ownership import outlasts_edit
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import Strategies, normal
from memory_lifecycle.model.rows import Entry, Record, record_key
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.content import as_object

# Anything else counts as yes, so that a case number in `legal_hold` holds the record.
NO = frozenset({"", "false", "no", "none", "off", "0", "0.0"})
# The columns that come from metadata, and their keys.
FROM_METADATA = {
    "legal_hold": "legal_hold",
    "flagged": "compliance_flag",
    "risky": "risk",
    "confidence": "confidence",
    "retention_policy": "retention_policy",
}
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


def content_hash(lake: Lake, record: Stored | Record) -> str:
    return content_at(lake, record.namespace, record.text)


def content_at(lake: Lake, namespace: str, text: str) -> str:
    return lake.keyed(f"{normal(namespace)}\n{text}")


def fingerprint(lake: Lake, record: Stored | Record) -> str:
    return lake.keyed(f"{record.namespace}\n{record.strategy_id}\n{record.metadata}\n{record.text}")


def rehashed(lake: Lake, copy: Record) -> Record:
    """An archive can outlive the secret that its hashes were made with."""
    return replace(copy, content_hash=content_hash(lake, copy), fingerprint=fingerprint(lake, copy))


def describe_record(lake: Lake, strategies: Strategies, stored: Stored, seen: datetime) -> Record:
    """As if it had no history and no owner: the catalog and `Ownership` add those."""
    labels = {key.lower(): _plain(value) for key, value in json.loads(stored.metadata).items()}
    disposal = labels.get("retention_policy")
    return Record(
        record_id=stored.record_id,
        key=record_key(stored.record_id),
        namespace=stored.namespace,
        strategy_id=stored.strategy_id,
        record_type=stored.record_type,
        kind=strategies.kind(stored.strategy_id, stored.record_type),
        actor=None,
        created=stored.created,
        origin=max(stored.created, stored.updated),  # for all we know, an update gave it new text
        stated=stored.updated,
        first_seen=seen,
        content_hash=content_hash(lake, stored),
        fingerprint=fingerprint(lake, stored),
        size=len(stored.text),
        legal_hold=labels.get("legal_hold", "") not in NO,
        flagged=labels.get("compliance_flag", "") not in NO,
        risky=labels.get("risk", "") not in NO | {"low"},
        confidence=_confidence(labels.get("confidence"), stored.text),
        retention_policy=disposal if disposal in ("archive", "delete") else None,
        text=stored.text,
        metadata=stored.metadata,
    )


def _plain(value: dict[str, Any]) -> str:
    inner = next(iter(value.values()), "")
    return (" ".join(inner) if isinstance(inner, list) else str(inner)).strip().lower()


def _confidence(from_metadata: str | None, text: str) -> float | None:
    fields = as_object(text) if '"confidence"' in text else None
    try:
        confidence = float(from_metadata or (fields or {}).get("confidence", "nan"))
    except (TypeError, ValueError, OverflowError):
        return None
    return confidence if 0 <= confidence <= 1 else None


def with_history(record: Record, was: Entry | None) -> Record:
    """`was` is its row in the catalog, or that of the id which it had before."""
    if not was or was.namespace != record.namespace:
        return record
    history = {name: getattr(was, name) for name in HISTORY}
    if was.content_hash == record.content_hash:
        history["lines"] = was.lines
    if was.record_id == record.record_id and not was.gone:
        history |= {"pack": was.pack, "packed": was.packed}
    else:
        history["first_seen"] = record.first_seen
    if was.content_hash != record.content_hash and not outlasts_edit(was.actor, was.namespace):
        history["actor"] = None
    if was.inherits_metadata or was.record_id != record.record_id:  # the service can drop metadata as it reissues
        history |= {name: getattr(record, name) or getattr(was, name) for name in ("legal_hold", "retention_policy")}
    return replace(record, **history)


def confirmed(tables: Tables, memory: Memory, entries: Iterable[Entry]) -> list[Record]:
    """Those that are there, as they are now. Listings go on showing a deleted record."""
    entries = list(entries)
    found = in_parallel(lambda entry: memory.own(memory.find(entry)), [e for e in entries if not e.packed], 8)
    there = [_described(tables, memory, stored) for stored in found if stored]
    lines = {entry.record_id: entry for entry in entries if entry.packed}
    for name, stored in in_packs(tables, memory, lines.values()).items():
        there.append(replace(_described(tables, memory, stored), pack=lines[name].pack, packed=lines[name].packed))
    return there


def in_packs(tables: Tables, memory: Memory, lines: Collection[Entry]) -> dict[str, Stored]:
    """By id, packed records as the store would return them: those whose pack is as the catalog knows it."""
    if not lines:
        return {}
    packs = tables.catalog().by_id(str(line.pack) for line in lines)
    found = confirmed(tables, memory, (pack for pack in packs.values() if pack.lines and not pack.gone))
    intact = {now.record_id: now for now in found if now.fingerprint == packs[now.record_id].fingerprint}
    pack_of = {line.record_id: intact[line.pack] for line in lines if line.pack in intact}

    def stored(copy: Record) -> Stored:
        pack = pack_of[copy.record_id]
        times = copy.created, copy.stated
        return Stored(copy.record_id, copy.text, pack.namespace, copy.strategy_id, "BASE", *times, pack.metadata)

    return {copy.record_id: stored(copy) for copy in Copies(tables).of(e for e in lines if e.record_id in pack_of)}


def twins(tables: Tables, memory: Memory, entries: Sequence[Entry], listed: Iterable[Stored]) -> list[Record]:
    """The records that say what one of these does. The catalog knows ours that listings do not show yet."""
    contents = {entry.content_hash for entry in entries}
    found = [_described(tables, memory, stored) for stored in listed if content_hash(tables.lake, stored) in contents]
    known = tables.catalog().entries(among("content_hash", contents) & pc.field("gone").is_null())
    there = confirmed(tables, memory, {entry.record_id: entry for entry in [*found, *known]}.values())
    return [record for record in there if record.content_hash in contents]


def _described(tables: Tables, memory: Memory, stored: Stored) -> Record:
    return describe_record(tables.lake, memory.strategies, stored, clock.now())
