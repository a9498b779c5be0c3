"""Removes records that a person names. They come back from the archive only when named again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import content_hash, describe_record, in_packs, with_history
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.catalog.ownership import Ownership
from memory_lifecycle.catalog.packs import lines_of, unsound
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.changes.preconditions import GONE
from memory_lifecycle.changes.unpacking import removal_of
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.governance.traces import Neighbours, Traces
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_record_id
from memory_lifecycle.model.rows import CORRECTED, FORGOTTEN, NOT_BY_US, VANISHED, Entry, Record
from memory_lifecycle.model.run import Authority, DestroyCopy, Remove, Run
from memory_lifecycle.policy.decisions import disposal_of


class Result(Struct, frozen=True, kw_only=True):
    """What became of one record. It holds no text."""

    record_id: str
    kind: str
    status: str  # preview, forgotten, corrected, already_gone, already_corrected, lives_on, held or failed
    disposal: str  # archive: a copy of the original is kept; delete: none is
    new_id: str | None = None  # the correction, or the record in which it lives on
    note: str | None = None
    copy_until: date | None = None  # the day on which its archive copy is destroyed, if it has one
    quoted_in: list[str] = []  # its user's other records and copies that have its words among others

    @property
    def ok(self) -> bool:
        return self.status not in ("lives_on", "held", "failed")


@dataclass(frozen=True)
class Target:
    name: str  # as given; the record may have had a new id since
    entry: Entry
    record: Record | None  # None if it is not in the store
    disposal: str
    is_held: bool
    copy_until: date | None

    def result(self, status: str, note: str | None = None, new_id: str | None = None) -> Result:
        renamed = f"its id was by then {self.entry.record_id}" if self.entry.record_id != self.name else None
        note = "; ".join(filter(None, [note, renamed])) or None
        return Result(
            record_id=self.name,
            kind=self.entry.kind,
            status=status,
            disposal=self.disposal,
            new_id=new_id,
            note=note,
            copy_until=self.copy_until,
        )


def look_up(
    tables: Tables, memory: Memory, record_ids: Sequence[str], patient: bool = False, destroy: bool = False
) -> list[Target]:
    """Refuses them all if one is unknown. If `patient`, it waits for listings before it takes a record for gone."""
    tables.registry.require_configured(tables.name)
    catalog, holds = tables.catalog(), Holds(tables, clock.now())
    ownership = Ownership(memory, catalog.header)
    lineage, targets = Lineage(catalog), []
    latest = {name: lineage.latest(name) for name in map(checked_record_id, record_ids)}
    known = catalog.by_id(latest.values())
    listed_by = clock.now() + tables.settings.list_lag if patient else clock.now()
    for name, last in latest.items():
        was = known.get(last)
        if was and (was.erased or not (tables.scope and tables.scope.holds(was))):
            raise UsageError(f"{name} was erased, or is no longer this tenant's")
        stored = _in_store(tables, memory, was, listed_by) if was else memory.get(last)
        record = describe_record(tables.lake, memory.strategies, stored, clock.now()) if stored else None
        record = record and ownership.assign(with_history(record, was))
        if not (entry := record or was):
            raise UsageError(f"tenant {tables.name} has no record {name}; a new one can take some minutes to show")
        _require_no_pack(catalog, entry)
        [disposal] = disposal_of(parquet.to_table(Entry, [entry]).to_pandas(), tables.settings)
        disposal = "delete" if destroy else disposal if tables.settings.mode == "live" else "archive"
        until = _copy_until(tables, lineage, entry, record) if disposal == "archive" else None
        targets.append(Target(name, entry, record, disposal, _is_held(catalog, holds, entry, was), until))
    return targets


def _copy_until(tables: Tables, lineage: Lineage, entry: Entry, record: Record | None) -> date | None:
    """One that has left already may have a copy under any of its ids."""
    earlier = [] if record else tables.catalog().by_id(lineage.kin(entry.record_id)).values()
    copied = [own.gone for own in earlier if own.archive and own.gone and own.content_hash == entry.content_hash]
    left = clock.now() if record else max(copied, default=None)
    return (left + tables.copy_days * clock.DAY).date() if left else None


def _require_no_pack(catalog: Catalog, entry: Entry) -> None:
    if entry.lines:
        lines = ", ".join(line.record_id for line in lines_of(catalog, [entry.record_id])[entry.record_id])
        raise UsageError(f"{entry.record_id} is a pack; name the records that you mean ({lines or 'it has none now'})")


def _is_held(catalog: Catalog, holds: Holds, entry: Entry, was: Entry | None) -> bool:
    """The service may have reissued a held record since the inventory."""
    alike = catalog.entries(among("content_hash", [entry.content_hash]) & pc.field("gone").is_null())
    others = [other for other in alike if not was or other.record_id != was.record_id]
    if was:
        others.append(replace(was, legal_hold=False))
    return bool(holds.held_ids([entry, *others]))


def take_in(tables: Tables, targets: Sequence[Target]) -> None:
    """Needs the lease. A record that no inventory has seen enters the books before it leaves them."""
    tables.catalog().amend({}, [target.record for target in targets if target.record])


def remove(
    tables: Tables,
    memory: Memory,
    targets: Sequence[Target],
    reason: str,
    authority: Authority,
    heir: Entry | None = None,
) -> dict[str | None, str | None]:
    """Needs the lease. Returns, by record id, why a record or a copy of it is still there."""
    run, records = authority.run, {t.entry.record_id: (t.record, t.disposal) for t in targets if t.record}
    removals = (
        Remove(
            tables.actions.row(
                run, disposal, reason, name, content_hash=record.content_hash, consolidated_into=heir and heir.record_id
            ),
            record,
            [heir] if heir else [],
        )
        for name, (record, disposal) in records.items()
    )
    left = {row.record_id: row.detail for row in commit(tables, memory, removals, authority).undone}
    left = _undo_unfinished_packs(tables, memory, targets, authority) | left
    for target in (t for t in targets if t.disposal == "delete" and t.entry.record_id not in left):
        if why := _destroy_copies(tables, memory, target.entry, reason, authority):
            left[target.entry.record_id] = f"it has left the store, but a copy is still there: {why}"
    return left


def _undo_unfinished_packs(
    tables: Tables, memory: Memory, targets: Sequence[Target], authority: Authority
) -> dict[str | None, str | None]:
    """One that a killed night has left can repeat a record that is not in it. Returns what `remove` does."""
    places, catalog = {target.entry.namespace for target in targets}, tables.catalog()
    packs = {name: pack for name, pack in catalog.by_id(unsound(catalog)).items() if pack.namespace in places}
    removals = [removal_of(tables, authority.run, pack) for pack in packs.values()]
    undone = commit(tables, memory, removals, authority).undone
    return {
        target.entry.record_id: f"the pack {row.record_id} may still have it: {row.detail}"
        for row in undone
        for target in targets
        if row.record_id in packs and row.detail != GONE and packs[row.record_id].namespace == target.entry.namespace
    }


def _destroy_copies(tables: Tables, memory: Memory, entry: Entry, reason: str, authority: Authority) -> str | None:
    """Under `delete`, no copy may go on saying it: not one from before a restore, nor of a merge or its sources."""
    catalog = tables.catalog()
    kin = among("record_id", Lineage(catalog).kin(entry.record_id))
    related = [e for e in catalog.entries(kin | among("content_hash", [entry.content_hash])) if e.gone]
    copies = sorted((e for e in related if e.archive), key=lambda e: str(e.archive))
    changes = (DestroyCopy(tables.actions.row(authority.run, "lapse", reason, e.record_id), e) for e in copies)
    undone = commit(tables, memory, changes, authority).undone
    tables.leases.await_listing()
    for table in tables.personal():
        table.scrub([e.record_id for e in related], confirm=True)
    tables.outbox.drop([tables.lake.keyed(entry.actor)] if entry.actor else None)
    return undone[0].detail if undone else None


def _in_store(tables: Tables, memory: Memory, entry: Entry, listed_by: datetime) -> Stored | None:
    """Under its id, or one that the service has given it since the inventory."""
    if entry.gone_reason not in (None, VANISHED):
        return None
    if entry.packed and not entry.gone:
        if stored := in_packs(tables, memory, [entry]).get(entry.record_id):
            return stored
        raise RefusedError(
            f"{entry.record_id} is packed, and its pack has changed since the last night or its copy cannot be read; "
            "run a night, and then try again"
        )
    if stored := memory.find(entry):
        if not memory.own(stored):
            raise UsageError(f"{entry.record_id} has been moved to a path that is not this tenant's")
        return stored
    clock.sleep_until(listed_by)
    listed = memory.records_in([entry.namespace])
    twins = {s.record_id: s for s in listed if content_hash(tables.lake, s) == entry.content_hash}
    return next(filter(None, map(memory.get, sorted(twins.keys() - tables.catalog().by_id(twins).keys()))), None)


def forget(
    tables: Tables, memory: Memory, run: Run, record_ids: Sequence[str], confirm: bool, destroy: bool = False
) -> list[Result]:
    """One result for each distinct id, in order. Without `confirm`, a preview."""
    if not record_ids:
        raise UsageError("name at least one record")
    if not confirm:
        return preview(tables, memory, look_up(tables, memory, record_ids, destroy=destroy))
    run.require_live()
    with writing(tables, memory):
        authority = Authority("request", run, clock.now())
        targets = look_up(tables, memory, record_ids, patient=True, destroy=destroy)
        traces = traces_of(tables, memory, targets)
        going = [t for t in targets if not t.is_held and (destroy or t.record or not traces[t.name].staying)]
        take_in(tables, going)
        _mark(tables, run, [target for target in going if not target.record], [t for t in targets if t.is_held])
        left = remove(tables, memory, going, FORGOTTEN, authority)

    def result(target: Target) -> Result:
        if (name := target.entry.record_id) in left:
            return target.result("held") if left[name] == "legal_hold" else target.result("failed", left[name])
        return _result(target, traces[target.name], "forgotten" if target.record else "already_gone")

    return list(map(result, targets))


def preview(tables: Tables, memory: Memory, targets: list[Target]) -> list[Result]:
    traces = traces_of(tables, memory, targets)
    return [_result(target, traces[target.name], "preview") for target in targets]


def traces_of(tables: Tables, memory: Memory, targets: list[Target]) -> dict[str, Traces]:
    leaving = {target.entry.record_id for target in targets if not target.is_held}
    neighbours = Neighbours(tables, memory, [target.record or target.entry for target in targets], leaving)
    return {target.name: neighbours.traces(target.entry, target.disposal) for target in targets}


def _result(target: Target, traces: Traces, status: str) -> Result:
    if target.is_held:
        return target.result("held", "a legal hold keeps it")
    is_retracted = target.disposal == "delete" and target.entry.gone_reason == CORRECTED
    if traces.staying and not target.record and not is_retracted:
        result = target.result("lives_on", "another record stands for it; forget or correct that", traces.staying[0])
    elif traces.staying:
        result = target.result(status, f"what it says stays, whole or in part, in {', '.join(traces.staying)}")
    else:
        result = target.result(status, None if target.record else "it had left the store already")
    if traces.destroyed:
        also = f"the copies of {', '.join(traces.destroyed)} have its words, and go with it"
        result = replace(result, note=f"{result.note}; {also}" if result.note else also)
    return replace(result, quoted_in=traces.quoting)


def _mark(tables: Tables, run: Run, gone: list[Target], held: list[Target]) -> None:
    """Audits the requests that remove nothing. A record that had left already must now stay out of a restore."""
    entries = [target.entry for target in gone]
    rows = [
        tables.actions.row(run, "forget", "already_gone", e.record_id, content_hash=e.content_hash) for e in entries
    ]
    rows += [
        tables.actions.row(run, "forget", FORGOTTEN, t.entry.record_id, "skipped", detail="legal_hold") for t in held
    ]
    tables.actions.append(run.date, f"forget-{run.slug}", rows)
    # The reason of one that has an heir says what the heir is to it.
    plain = [entry for entry in entries if not entry.heir and entry.gone_reason not in (None, *NOT_BY_US)]
    tables.catalog().amend({entry.record_id: {"gone_reason": FORGOTTEN} for entry in plain})
