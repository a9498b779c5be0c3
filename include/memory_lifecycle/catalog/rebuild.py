"""Brings a catalog that is lost, or was put back from a backup, into line with the audit, archive and erasures."""

import uuid
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow.compute as pc
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.catalog.describe import rehashed
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.errors import REPAIR, DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import SETTLED
from memory_lifecycle.lake.catalog import tombstone
from memory_lifecycle.lake.erasures import EVERYONE, Erasure
from memory_lifecycle.lake.table import among, day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import (
    ERASED,
    MOVED,
    PACKED,
    REMOVALS,
    UNKNOWN,
    UNPACKED,
    UNSCREENED,
    VANISHED,
    Action,
    Entry,
    Record,
    record_key,
)
from memory_lifecycle.model.run import Run

CHANGES = (*REMOVALS, "lapse", "create", "restore", "correct")
ALIVE = dict.fromkeys(["gone", "gone_reason", "heir", "restored_as", "archive", "pack", "packed"])


class Rebuild:
    """Damage must be tolerated while it is made. `in_doubt` are the archive files that the journal answers for."""

    def __init__(self, tables: Tables, in_doubt: Collection[str | None], thaw: bool) -> None:
        self._tables, self._catalog = tables, tables.catalog()
        self.unread: list[str] = []  # why an archive file could not be taken in
        self._missed, self._erased = self._missed_rows(), Erased(tables)
        rows = [row for row in self._missed if row.action in CHANGES]
        copies = self._strays(in_doubt, {row.record_id for row in rows if row.action == "lapse"}, thaw)
        names = {*copies, *(name for row in rows for name in (row.record_id, *row.consolidated_from) if name)}
        self._known = (
            self._catalog.by_id([*names, *self._erased.including]) | self._of_erased_users() | self._handed_over()
        )
        self._entries = {name: replace(copy, **ALIVE) for name, copy in copies.items()} | self._known
        for row in rows:
            self._replay(row)
        self.adopted = sum(map(self._adopt, copies.values()))
        self._reopened = self._erase_again()
        self._follow_moves()
        self.changed = {name: entry for name, entry in self._entries.items() if entry != self._known.get(name)}

    def __str__(self) -> str:
        erased = sum(bool(entry.erased) for entry in self.changed.values())
        return f"{len(self.changed):,} rows to update, {self.adopted:,} copies to adopt, {erased:,} rows to erase again"

    def require_registers(self) -> None:
        """If more than the catalog was put back, a person must see what else."""
        tables = self._tables
        has = {erasure.id for erasure in tables.erasures.all()} | {hold.id for hold in tables.holds.all()}
        has |= ended_holds(tables, self._missed)
        for row in self._missed:
            if (row.action == "hold" or (row.action, row.reason) == ("erasure", "requested")) and row.detail not in has:
                raise tables.private(f"{row.action}s").damaged(f"{row.detail}.json", "missing")

    def carry_out(self, run: Run) -> None:
        """Needs both of the tenant's leases. Its audit row tells the next night that the books begin anew."""
        tables, new = self._tables, [entry for name, entry in self.changed.items() if name not in self._known]
        detail = "; ".join([str(self), *self.unread[:3]])
        row = tables.actions.row(run, "repair", "catalog", status="failed" if self.unread else "done", detail=detail)
        tables.actions.append(run.date, f"repair-{uuid.uuid4().hex}", [row])
        tables.erasures.put(*(replace(erasure, swept=False) for erasure in self._reopened))
        self._catalog.rewrite({name: asdict(self.changed[name]) for name in self.changed.keys() & self._known}, new)
        if any(entry.erased for entry in self.changed.values()):
            tables.private("catalog").purge()

    def _strays(self, in_doubt: Collection[str | None], lapsed: set[str | None], thaw: bool) -> dict[str, Entry]:
        """The copies in the files that the catalog does not know, or that should have been destroyed since."""
        archive, found = self._tables.archive, dict[str, Entry]()
        copied = self._catalog.columns("record_id", "archive", where=pc.field("archive").is_valid())
        known = set(copied.archive) - set(copied.archive[copied.record_id.isin(lapsed)])
        for path in sorted(set(archive.folder.paths()) - {*known, *in_doubt}):
            try:
                if (records := archive.read(path, thaw)) is None:
                    self.unread.append(f"{archive.folder.url(path)} must come back from Glacier; then {REPAIR}")
            except DamagedError as error:
                records = None
                self.unread.append(str(error))
            for record in records or ():
                found[record.record_id] = as_entry(replace(rehashed(self._tables.lake, record), archive=path))
        return found

    def _missed_rows(self) -> list[Action]:
        if self._catalog.is_current:
            return []
        since = (self._catalog.header.last_inventory or clock.EPOCH + SETTLED).date() - SETTLED
        return parquet.to_rows(Action, self._tables.actions.during(since, where=pc.field("status") == "done"))

    def _of_erased_users(self) -> dict[str, Entry]:
        subjects = {erasure.subject for erasure in self._tables.erasures.all()}
        wanted = pc.field("erased").is_null()
        if EVERYONE not in subjects:
            actors = self._catalog.columns("actor").actor.dropna().unique()
            wanted &= among("actor", [actor for actor in actors if self._tables.lake.keyed(actor) in subjects])
        return {entry.record_id: entry for entry in self._catalog.entries(wanted)}

    def _handed_over(self) -> dict[str, Entry]:
        if not any(former.taken for former in self._tables.registration.former):
            return {}
        paths = filter(self._is_taken, self._catalog.columns("namespace").namespace.unique())
        return {entry.record_id: entry for entry in self._catalog.entries(among("namespace", paths))}

    def _is_taken(self, namespace: str) -> bool:
        scope, taken = self._tables.scope, [path for own in self._tables.registration.former for path in own.taken]
        return (
            bool(namespace) and normal(namespace).startswith(tuple(taken)) and not (scope and scope.has_path(namespace))
        )

    def _follow_moves(self) -> None:
        """As `tenant move` left the catalog: a copy keeps its memory, and what was handed over is blank."""
        if self._catalog.is_current:
            return
        for name, entry in list(self._entries.items()):
            before = [own for own in self._tables.registration.former if entry.gone and entry.gone <= own.until]
            if before and not entry.memory_id and before[0].scope.memory_id != self._tables.settings.memory_id:
                self._set(name, memory_id=before[0].scope.memory_id)
            elif self._is_taken(entry.namespace) and not entry.archive:
                self._set(name, **tombstone() | ({} if entry.gone else {"gone": clock.now(), "gone_reason": MOVED}))

    def _replay(self, row: Action) -> None:
        name = str(row.record_id)
        if row.action not in (*REMOVALS, "lapse"):
            self._replay_creation(row)
        elif entry := self._entries.get(name):
            if row.action == "lapse":
                self._set(name, archive=None)
            elif row.reason == PACKED:
                self._set(name, pack=row.consolidated_into, packed=row.at)
            elif not entry.gone and entry.created <= row.at:
                self._set(name, gone=row.at, gone_reason=row.reason, heir=row.consolidated_into or entry.heir)
            if row.reason == ERASED:
                self._set(name, **tombstone() | {"gone": self._entries[name].gone or row.at})

    def _replay_creation(self, row: Action) -> None:
        name, sources = (
            str(row.record_id),
            [self._entries[own] for own in row.consolidated_from if own in self._entries],
        )
        sources = [source for source in sources if not source.erased]
        if sources and name not in self._entries:
            born: dict[str, Any] = {"record_id": name, "key": record_key(name), "created": row.at, "first_seen": row.at}
            born |= _by_birth(row, sources)
            self._entries[name] = replace(sources[-1], content_hash=row.content_hash, **ALIVE | born)
        for source in sources:
            self._set(source.record_id, **succession(row))

    def _adopt(self, copy: Entry) -> bool:
        """Without an audit row, only the file's partition says when the record went, and nothing says why."""
        entry = self._entries[copy.record_id]
        if entry.archive:
            return False
        if entry.erased:  # the copy has come back too, and its row must lead an erasure to it
            entry = self._entries[copy.record_id] = replace(copy, gone=entry.gone, gone_reason=entry.gone_reason)
        day = day_of(str(copy.archive).partition("/")[2]) or clock.today()
        went = {} if entry.gone or entry.packed else {"gone": clock.midnight(day), "gone_reason": UNKNOWN}
        self._set(copy.record_id, archive=copy.archive, **went)
        return True

    def _erase_again(self) -> list[Erasure]:
        """Blanks the rows that finished erasures cover. Returns those that have a copy to destroy once more."""
        reopened: dict[str, Erasure] = {}
        for name, entry in list(self._entries.items()):
            if entry.erased or not (finished := [own for own in self._erased.covering(entry) if own.finished]):
                continue
            if entry.archive:
                reopened |= {erasure.id: erasure for erasure in finished if erasure.swept}
            elif not self._catalog.is_current:
                self._set(name, **tombstone() | ({} if entry.gone else {"gone": clock.now(), "gone_reason": VANISHED}))
        return list(reopened.values())

    def _set(self, name: str, **fields: Any) -> None:
        if not self._entries[name].erased:
            self._entries[name] = replace(self._entries[name], **fields)


def succession(creation: Action) -> dict[str, Any]:
    """What a new record's audit row means for each source's row in the catalog. Making a pack means nothing yet."""
    if creation.reason == UNPACKED:
        return {"restored_as": creation.record_id, "gone": creation.at, "gone_reason": UNPACKED}
    if creation.reason == PACKED:
        return {}
    return {"restored_as" if creation.action == "restore" else "heir": creation.record_id}


def _by_birth(row: Action, sources: list[Entry]) -> dict[str, Any]:
    """In what a new record differs from its last source."""
    if row.action == "restore":
        return {} if row.reason == UNPACKED else {"restored": row.at, "restored_in_bulk": False}
    if row.action == "correct":
        return {"corrected": row.at, "origin": row.at, "stated": row.at, "labels": UNSCREENED}
    # A pack with a line that the lake no longer knows must never be undone, so it counts as any other record.
    is_pack = row.reason == PACKED and len(sources) == len(row.consolidated_from)
    return {"origin": min(e.origin for e in sources), "labels": UNSCREENED, "lines": len(sources) if is_pack else 0}


def ended_holds(tables: Tables, rows: Sequence[Action]) -> set[str]:
    """Of those that these rows place, the ones that need no file: released, or ended and then taken by an erasure."""
    completed = {own.subject: own.completed for own in tables.erasures.all() if own.completed}
    erased = {row.record_id for row in rows if row.record_id and row.reason == ERASED}

    def is_ended(row: Action) -> bool:
        if row.action == "release" or row.record_id in erased:
            return True
        return any(completed[name] > row.at for name in completed.keys() & {row.subject, EVERYONE})

    return {str(row.detail) for row in rows if row.action in ("hold", "release") and is_ended(row)}


def as_entry(record: Record) -> Entry:
    return Entry(**{name: getattr(record, name) for name in Entry.__struct_fields__})
