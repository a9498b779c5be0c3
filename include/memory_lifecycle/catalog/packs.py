"""What the catalog knows of packs.

A pack is a view. Its lines stay the truth: each keeps its row, which is not `gone`, and a copy that does not lapse.
The pack has a row too, since the store lists it, but no rule and no book counts that as a record.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow.compute as pc

from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.screening import PERSONAL
from memory_lifecycle.clock import SKEW
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.table import ParquetFile, among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import ABSORBED, DROPPED, NOT_BY_US, PACK_DELETED, UNPACKED, VANISHED, Entry, Record
from memory_lifecycle.text.packs import repeats

LIVE = pc.field("gone").is_null()
IS_PACK = pc.field("lines") > 0
IS_PACKED = pc.field("packed").is_valid() & LIVE
# What the application can change of a pack without touching its text. It then holds for each line.
SHARED = ["namespace", "actor", "claimants", "legal_hold", "flagged", "risky", "retention_policy"]


class Stock(NamedTuple):
    packs: int = 0
    lines: int = 0

    @property
    def saved(self) -> int:
        """The records that the service does not bill."""
        return self.lines - self.packs


def stock(catalog: Catalog, as_of: datetime | None = None) -> Stock:
    if not catalog.has_packs:
        return Stock()
    are_packs, are_lines = IS_PACK & LIVE, IS_PACKED
    if as_of:
        there = (LIVE | (pc.field("gone") > as_of)) & pc.field("erased").is_null()
        are_packs, are_lines = IS_PACK & there & (pc.field("created") < as_of), there & (pc.field("packed") < as_of)
    rows = catalog.columns("lines", "packed", "created", "gone", "erased", where=are_packs | are_lines)
    packs = int((rows.lines > 0).sum())
    return Stock(packs, len(rows) - packs)


def lines_of(catalog: Catalog, pack_ids: Iterable[str]) -> defaultdict[str | None, list[Entry]]:
    """By pack, the records that are in it now."""
    found = defaultdict[str | None, list[Entry]](list)
    for line in catalog.entries(IS_PACKED & among("pack", pack_ids)):
        found[line.pack].append(line)
    return found


def unsound(catalog: Catalog) -> set[str]:
    """The packs that must be undone whoever is away: half made, half undone, moved, or found to be sensitive."""
    if not catalog.has_packs:
        return set()
    counts = Counter[str]()
    for batch in catalog.batches(["pack", "packed", "gone"]):
        counts.update(batch.filter(IS_PACKED)["pack"].to_pylist())
    packs = catalog.columns("record_id", "lines", "gone", "gone_reason", "moved", "labels", where=IS_PACK)
    held = packs.record_id.map(counts)
    is_faulty = (packs.lines != held) | packs.moved.notna() | packs.labels.str.contains("|".join(PERSONAL))
    # A source's delete can land after its pack was taken back.
    is_overtaken = (packs.gone_reason == UNPACKED) & (held > 0)
    return set(packs.record_id[(packs.gone.isna() & is_faulty) | is_overtaken])


def follow(tables: Tables, listing: ParquetFile[Record], as_of: datetime) -> list[Entry]:
    """After an inventory, brings the lines up to date with what others have done to their packs.

    Returns those that have left the store by it. None comes back unasked, since its user may have had it deleted.
    """
    if not (catalog := tables.catalog()).has_packs:
        return []
    if not (names := _out_of_step(catalog)):
        return []
    lines, lineage = catalog.entries(among("record_id", names)), Lineage(catalog)
    latest = {str(line.pack): lineage.latest(str(line.pack)) for line in lines}
    packs, changes, orphans = catalog.by_id(latest.values()), dict[str, dict[str, Any]](), []
    for line in lines:
        pack = packs.get(latest[str(line.pack)])
        if pack and pack.lines and not pack.gone:
            changes |= _rejoined(line, pack, as_of)
        elif not line.gone and not (pack and pack.gone_reason == UNPACKED):
            orphans.append(line)

    heirs = _heirs(tables, listing, orphans)
    edited = {name for name, last in latest.items() if last in packs and not packs[last].gone}
    catalog.amend(changes | _fates(orphans, heirs, edited, as_of))
    lost = [line for line in orphans if line.record_id not in heirs]
    has_new_records = any("lines" in fields for fields in changes.values())  # their other lines have no pack now
    return lost + follow(tables, listing, as_of) if has_new_records else lost


def _fates(orphans: list[Entry], heirs: dict[str, str], edited: set[str], as_of: datetime) -> dict[str, dict[str, Any]]:
    """A pack that has gone was replaced, and not deleted, if another record has one of its lines."""
    rewritten, fates = edited | {line.pack for line in orphans if line.record_id in heirs}, {}
    for line in orphans:
        heir, otherwise = heirs.get(line.record_id), DROPPED if line.pack in rewritten else PACK_DELETED
        fates[line.record_id] = {"gone": as_of, "gone_reason": ABSORBED if heir else otherwise, "heir": heir}
    return fates


def take_in(catalog: Catalog, seen: Sequence[Entry], now: datetime) -> None:
    """Needs the lease. Notes the packs that a search has found reissued or moved, as an inventory would."""
    packs = {entry.record_id: entry for entry in seen if entry.lines and not entry.gone}
    lines = [entry for entry in seen if entry.packed and not entry.gone and entry.pack in packs]
    known, changes = catalog.by_id(line.record_id for line in lines) if lines else {}, dict[str, dict[str, Any]]()
    for line in lines:
        was, pack = known[line.record_id], packs[str(line.pack)]
        if was.pack != line.pack:
            changes[str(was.pack)] = {"gone": now, "gone_reason": VANISHED, "heir": line.pack}
        elif was.namespace != line.namespace:
            place = {name: getattr(pack, name) for name in (*SHARED, "content_hash", "fingerprint")}
            changes[pack.record_id] = place | {"moved": now}
        else:
            continue
        changes |= _rejoined(line, pack, now)
    catalog.amend(changes, list(packs.values()) if changes else [])


def _out_of_step(catalog: Catalog) -> list[str]:
    """Lines that differ from their pack or have none, and lost ones whose pack is there after all."""
    packs = catalog.columns("record_id", "lines", "gone", *SHARED, where=IS_PACK & LIVE)
    wanted = pc.field("packed").is_valid() & (LIVE | among("gone_reason", NOT_BY_US))
    reissued = catalog.columns("record_id", "lines", "heir", where=IS_PACK & pc.field("heir").is_valid()).record_id
    packs, found = packs.set_index("record_id")[SHARED].astype(object).fillna(""), list[str]()
    for batch in catalog.batches(["record_id", "pack", "packed", "gone", "gone_reason", *SHARED]):
        lines = batch.filter(wanted).to_pandas()
        theirs = packs.reindex(lines["pack"]).set_axis(lines.index)
        differs = (lines[SHARED].astype(object).fillna("") != theirs).any(axis=1)
        may_be_back = theirs.namespace.notna() | lines["pack"].isin(reissued)
        found += lines.record_id[differs.where(lines.gone.isna(), may_be_back)].tolist()
    return found


def _rejoined(line: Entry, pack: Entry, as_of: datetime) -> dict[str, dict[str, Any]]:
    """By record id. A listing can miss a pack, and an application can move one away and back."""
    shared = {"pack": pack.record_id} | {name: getattr(pack, name) for name in SHARED}
    if not line.gone:
        return {line.record_id: shared}
    if line.restored_as:
        return {}
    if not line.archive:  # only the pack has its words now, so it must never be undone
        return {pack.record_id: {"lines": 0, "first_seen": as_of}}
    alive = dict.fromkeys(["gone", "gone_reason", "heir", "memory_id"])
    return {line.record_id: shared | alive | {"first_seen": as_of}}


def _heirs(tables: Tables, listing: ParquetFile[Record], lines: list[Entry]) -> dict[str, str]:
    """By a line's id, the record that has been written in its namespace since it was packed, and has its words."""
    if not lines:
        return {}
    packs = tables.catalog().columns("record_id", "lines", where=IS_PACK).record_id
    others = ~among("record_id", [*packs, *(line.record_id for line in lines)])
    wanted = among("namespace", {line.namespace for line in lines}) & others
    nearby, by_id = defaultdict[str, list[dict[str, Any]]](list), {line.record_id: line for line in lines}
    for batch in listing.batches(["record_id", "namespace", "text", "stated"]):
        for record in batch.filter(wanted).to_pylist():
            nearby[record["namespace"]].append(record)
    heirs = {}
    for copy in Copies(tables).of(line for line in lines if line.namespace in nearby):
        line = by_id[copy.record_id]
        for record in nearby[line.namespace]:
            if record["stated"] + SKEW > line.packed and repeats(record["text"], copy.text):
                heirs[line.record_id] = record["record_id"]
    return heirs
