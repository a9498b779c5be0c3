"""A user's long-term records: in the catalog, in the store and in the archive."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import content_at, describe_record, with_history
from memory_lifecycle.catalog.listing import listing
from memory_lifecycle.catalog.ownership import Owner
from memory_lifecycle.catalog.packs import IS_PACK, LIVE, SHARED, lines_of
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.governance.search.found import Wanted
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import PATH
from memory_lifecycle.model.rows import MOVED, NOT_BY_US, PACKED, REMOVALS, VANISHED, Action, Entry, Record
from memory_lifecycle.parallel import in_parallel

OWNER_FROM = ["namespace", "strategy_id", "record_type", "actor", "former_owner"]


def find_records(tables: Tables, memory: Memory, wanted: Wanted, whole: bool) -> None:
    catalog, now = tables.catalog(), clock.now()
    entries = {entry.record_id: entry for batch in catalog.batches() for entry in claimed(batch, wanted)}
    entries |= _lost_to_catalog(tables, wanted, whole)
    listed = _listed(memory, catalog, wanted, entries, whole)
    removed = _just_removed(tables, {*entries, *listed})
    # The catalog is old, and listings omit records, so the store is asked about each that they leave in doubt.
    unlisted = [entries[name] for name in sorted(entries.keys() - listed.keys() - removed.keys())]
    doubtful = [entry for entry in unlisted if _may_be_there(entry, whole) and _is_in_reach(tables, memory, entry)]
    for entry, found in zip(doubtful, in_parallel(memory.find, doubtful, 8), strict=True):
        if own := memory.own(found):
            listed[entry.record_id] = own
        else:
            entries[entry.record_id] = replace(entry, gone=entry.gone or now, gone_reason=MOVED if found else VANISHED)
    known = catalog.by_id(listed)
    for name, stored in listed.items():
        if name in entries and entries[name].packed:  # listings lag
            continue
        record = describe_record(tables.lake, memory.strategies, stored, now)
        entries[name] = _as_listed(record, known.get(name), wanted)
    if catalog.has_packs:
        there = {name: own for name, own in listed.items() if name not in removed and not entries[name].packed}
        _see_through_packs(tables, entries, there)
    for name, entry in entries.items():
        wanted.add_entry(_as_it_stands(tables, memory, entry, removed.get(name)), listed.get(name))


def _see_through_packs(tables: Tables, entries: dict[str, Entry], there: Mapping[str, Stored]) -> None:
    """A packed record is in the store, and is whose its pack is, as long as that has its text.

    The pack may have been moved or reissued since the inventory. One with no line in it counts as any other record.
    """
    catalog = tables.catalog()
    alike = among("record_id", there) | among("content_hash", [entries[name].content_hash for name in there])
    packs = catalog.entries(IS_PACK & alike & (LIVE | among("gone_reason", NOT_BY_US)))
    new_ids = there.keys() - catalog.by_id(there).keys()
    twins = {entries[name].content_hash: name for name in new_ids}
    found = {}
    for pack in packs:
        stored = there.get(pack.record_id) or there.get(twins.pop(pack.content_hash, ""))
        if stored and content_at(tables.lake, pack.namespace, stored.text) == pack.content_hash:
            found[pack.record_id] = replace(entries[stored.record_id], lines=pack.lines)

    for name, entry in entries.items():
        if entry.packed and not entry.gone:
            entries[name] = replace(entry, gone=clock.now(), gone_reason=VANISHED)
        elif entry.lines and name in there:
            entries[name] = replace(entry, lines=0)
    for former_id, lines in lines_of(catalog, found).items():
        pack = found[str(former_id)]
        entries[pack.record_id] = pack
        for line in lines:
            entries[line.record_id] = replace(line, pack=pack.record_id, **{key: getattr(pack, key) for key in SHARED})


def _listed(memory: Memory, catalog: Catalog, wanted: Wanted, known: Collection[str], whole: bool) -> dict[str, Stored]:
    records = (
        _own_paths(memory, wanted)
        if _is_enough(catalog, wanted, whole) and not memory.trouble
        else listing(memory, catalog)
    )
    found = {}
    for stored in records:
        owner = wanted.ownership.of(stored.namespace, stored.strategy_id, stored.record_type, None)
        wanted.owners.add(owner.actor or "")
        if stored.record_id in known or wanted.claiming(owner, stored.namespace):
            found[stored.record_id] = stored
    return found


def _may_be_there(entry: Entry, whole: bool) -> bool:
    return not entry.packed and (entry.gone_reason is None or (whole and entry.gone_reason == VANISHED))


def _is_in_reach(tables: Tables, memory: Memory, entry: Entry) -> bool:
    return bool(memory.exists and tables.scope and tables.scope.holds(entry))


def _as_it_stands(tables: Tables, memory: Memory, entry: Entry, removal: Action | None) -> Entry:
    if removal:
        return replace(entry, gone=removal.at, gone_reason=removal.reason)
    if entry.gone or _is_in_reach(tables, memory, entry):
        return entry
    return replace(entry, gone=clock.now())  # all that the tenant still has of it is in the lake


def _just_removed(tables: Tables, record_ids: set[str]) -> dict[str | None, Action]:
    """Listings lag, and so does the catalog while a night has batches to settle."""
    removals = pc.field("action").isin(REMOVALS) & (pc.field("status") == "done") & among("record_id", record_ids)
    removals &= pc.field("reason") != PACKED
    rows = tables.actions.where(removals, clock.today() - 2 * clock.DAY) if record_ids else []
    return {row.record_id: row for row in rows}


def _as_listed(record: Record, old: Entry | None, wanted: Wanted) -> Entry:
    """One that has been moved since the inventory may still be its former owner's."""
    if not old or old.erased:
        return wanted.ownership.assign(record)
    if old.namespace != record.namespace:
        moved = wanted.ownership.assign(replace(record, origin=old.origin, first_seen=old.first_seen))
        return replace(moved, claimants=f"{moved.claimants} {old.actor or old.former_owner or ''}".strip())
    record = with_history(record, old)
    fresh = {field: getattr(record, field) for field in ("actor", "legal_hold", "content_hash", "lines")}
    return wanted.ownership.assign(replace(old, gone=None, gone_reason=None, memory_id=None, **fresh))


def find_stray_copies(tables: Tables, memory: Memory, wanted: Wanted, thaw: bool) -> None:
    """Reads each file that the catalog does not know, unless it lies under the name of another user."""
    folder = tables.archive.folder
    others = {actor for actor in wanted.owners if wanted.ownership.is_sure(actor) and not wanted.named(actor)}
    shelves = set(folder.names()) - set(map(tables.archive.shelf, others))
    paths = {path for found in in_parallel(folder.paths, sorted(shelves)) for path in found}
    if paths:
        paths -= set(tables.catalog().columns("archive", where=among("archive", paths)).archive)
        paths -= {step.archive for step in Journal(tables, memory).in_doubt()}

    def read(path: str) -> list[Record] | str:
        try:
            records = tables.archive.read(path, thaw)
        except DamagedError as error:
            return str(error)
        if records is None:
            return f"{folder.url(path)} is on no list of ours, and must come back from Glacier to be searched"
        return [replace(record, archive=path, gone=clock.now()) for record in records]

    for result in in_parallel(read, sorted(paths), 16):
        if isinstance(result, str):
            for user in wanted:
                user.unread.append(result)
            continue
        for copy in map(wanted.ownership.assign, result):
            for user in wanted.claiming(Owner(copy.actor, copy.claimants), copy.namespace):
                user.strays.append(copy)


def claimed(batch: pa.Table, wanted: Wanted) -> Iterable[Entry]:
    """Each namespace is read again: the tenant may have declared a template since, or the service listed an actor."""
    batch = batch.filter(pc.field("erased").is_null())
    wanted.owners.update(pc.unique(batch["actor"]).drop_null().to_pylist())
    distinct = batch.group_by(OWNER_FROM, use_threads=False).aggregate([]).select(OWNER_FROM)
    theirs = [
        namespace
        for namespace, *rest in zip(*distinct.to_pydict().values(), strict=True)
        if wanted.claiming(wanted.ownership.of(namespace, *rest), namespace)
    ]
    return map(wanted.ownership.assign, parquet.to_rows(Entry, batch.filter(among("namespace", theirs))))


def _lost_to_catalog(tables: Tables, wanted: Wanted, whole: bool) -> dict[str, Entry]:
    """What only a working copy knows of. A fleet's listing is ahead of the catalog; any other, if that is restored."""
    found: dict[str, Entry] = {}
    for table in (tables.listings, tables.plans):
        for path in (path for path in table.paths() if whole or "/" not in path):
            with dispensable():  # its night may have just ended
                for batch in table.open(path).batches(list(Entry.__struct_fields__)):
                    found |= {entry.record_id: entry for entry in claimed(batch, wanted)}
    lost = found.keys() - {name for name, e in tables.catalog().by_id(found).items() if not e.erased} if found else ()
    return {name: replace(found[name], gone=clock.now(), gone_reason=VANISHED) for name in lost}


def _is_enough(catalog: Catalog, wanted: Wanted, whole: bool) -> bool:
    """Can the catalog and the users' own paths stand in for a listing of the tenant?"""
    can_be_listed = wanted.are_named and all(PATH.fullmatch(str(user.actor)) for user in wanted)
    return can_be_listed and not whole and bool(catalog.header.last_inventory)


def _own_paths(memory: Memory, wanted: Wanted) -> Iterator[Stored]:
    templates, outer = [template for template in memory.strategies.templates if template.is_personal], None
    for path in sorted({template.path(user.actor) for template in templates for user in wanted if user.actor}):
        if not (outer and path.startswith(outer)):
            yield from memory.records(outer := path)
