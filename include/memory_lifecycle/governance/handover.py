"""What a tenant knows of a path passes to the tenant that takes the path over: history, copies and decisions."""

from datetime import datetime
from itertools import groupby
from typing import Any

import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.commit import commit, copy_in
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance.erase.scrub import forget_embeddings
from memory_lifecycle.lake.catalog import tombstone
from memory_lifecycle.lake.registers import Register
from memory_lifecycle.lake.registry import Former, Scope
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, DestroyCopy
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import MOVED, Entry
from memory_lifecycle.model.run import Run


class Share(Struct, frozen=True):
    giver: str
    records: int
    copies: int
    holds: int
    erasures: int


def leave(tables: Tables, after: Scope | None, now: datetime | None = None) -> set[str]:
    """The records in the store that fall outside the new scope. With `now`, the catalog says that they have gone."""
    before, catalog = tables.scope, tables.catalog()
    if not (before and len(catalog)):
        return set()
    same_memory = bool(after and after.memory_id == before.memory_id)
    rows = catalog.columns("record_id", "namespace", "gone", "memory_id")
    staying = rows.namespace.map(lambda path: bool(after and same_memory and normal(path).startswith(after.namespace)))
    leaving = set(rows.record_id[rows.gone.isna() & ~staying & rows.memory_id.isin([None, before.memory_id])])
    if now:
        stamp = {"memory_id": before.memory_id}
        changes: dict[str, dict[str, Any]] = (
            {} if same_memory else dict.fromkeys(rows.record_id[rows.memory_id.isna()], stamp)
        )
        catalog.amend(changes | dict.fromkeys(leaving, stamp | {"gone": now, "gone_reason": MOVED}))
    return leaving


class Handover:
    def __init__(self, giver: Tables, taker: Tables, now: datetime) -> None:
        self.giver, self.taker, self.scope = giver, taker, Scope.of(taker.settings)
        # What was decided after the giver had left the path was not about it.
        had = [Former(giver.scope, now)] if giver.scope else []
        until = max(former.until for former in had + giver.registration.former if self.scope.overlaps(former.scope))
        catalog, self._entries = giver.catalog(), list[Entry]()
        paths = [
            p for p in catalog.columns("namespace").namespace.unique() if normal(p).startswith(self.scope.namespace)
        ]
        present = giver.scope.memory_id if giver.scope else None
        for entry in catalog.entries(among("namespace", paths) & pc.field("erased").is_null()):
            if (entry.memory_id or present) == self.scope.memory_id:
                self._entries.append(replace(entry, memory_id=self.scope.memory_id))
        self._holds = [hold for hold in giver.holds.all() if hold.is_active(now) and hold.at <= until]
        self._erasures = [e for e in giver.erasures.all() if not e.swept and e.first_requested <= until]
        self._until, copies = until, sum(bool(entry.archive) for entry in self._entries)
        live = sum(entry.gone_reason in (None, MOVED) for entry in self._entries)
        self.share = Share(giver.name, live, copies, len(self._holds), len(self._erasures))

    def carry_out(self, memory: Memory, run: Run) -> None:
        """Needs both tenants' leases. The taker has everything before the giver loses anything."""
        giver, taker = self.giver, self.taker
        contents = {entry.content_hash for entry in self._entries}
        _add(taker.holds, self._holds)
        _add(taker.erasures, [replace(erasure, at=min(erasure.at, self._until)) for erasure in self._erasures])
        _add(taker.answers, [answer for answer in giver.answers.all() if answer.content_hash in contents])
        archived = sorted((entry for entry in self._entries if entry.archive), key=lambda entry: str(entry.archive))
        self._catalogue(self._copy(archived))

        changes = (DestroyCopy(giver.action(run, "lapse", MOVED, entry.record_id), entry) for entry in archived)
        commit(giver, memory, changes, Authority("move", run, clock.now())).raise_failures()
        record_ids = [entry.record_id for entry in self._entries]
        for table in giver.personal():
            table.scrub(record_ids, confirm=True)
        forget_embeddings(giver, record_ids)
        giver.catalog().amend(dict.fromkeys(record_ids, tombstone()))
        giver.purge()

    def _copy(self, archived: list[Entry]) -> dict[str, str]:
        """Returns where each record's copy lies in the taker's archive."""
        places, frozen = dict[str, str](), 0
        for path, entries in groupby(archived, lambda entry: str(entry.archive)):
            wanted, records = {entry.record_id for entry in entries}, self.giver.archive.read(path, thaw=True)
            frozen += records is None
            if theirs := [record for record in records or () if record.record_id in wanted]:
                place = f"{path.rpartition('/')[0]}/{self.taker.lake.keyed(' '.join(sorted(wanted)))}.parquet"
                copy_in(self.taker, place, theirs)
                places |= {record.record_id: place for record in theirs}
        if frozen:
            raise LifecycleError(f"{frozen} archive files are being fetched from Glacier; run this again in some hours")
        return places

    def _catalogue(self, copies: dict[str, str]) -> None:
        catalog, now = self.taker.catalog(), clock.now()
        known, last_inventory = catalog.by_id(e.record_id for e in self._entries), catalog.header.last_inventory or now
        changes: dict[str, dict[str, Any]] = {name: {"archive": place} for name, place in copies.items()}
        arriving = []
        for entry in self._entries:
            was, entry = known.get(entry.record_id), replace(entry, archive=copies.get(entry.record_id))
            # One that comes back before a night has seen it go is still in the taker's books.
            in_books = was if was and was.gone and was.gone > last_inventory else None
            if entry.gone_reason in (None, MOVED):
                first_seen = in_books.first_seen if in_books else now
                entry = replace(entry, gone=None, gone_reason=None, first_seen=first_seen, handed_over=False)
            else:
                entry = replace(entry, handed_over=True)
            arriving.append(entry)
            if was and was.erased:  # a path that comes back finds only the blank rows that it left
                changes[entry.record_id] = asdict(entry)
        catalog.amend(changes, arriving)


def _add(register: Register[Any], items: list[Any]) -> None:
    known = {item.id for item in register.all()}
    for item in items:
        if item.id not in known:
            register.put(item)
