"""What a tenant knows of a path passes to the tenant that takes the path over: history, copies and decisions."""

import logging
from collections import defaultdict
from datetime import datetime
from itertools import groupby
from typing import Any

import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds, all_holds
from memory_lifecycle.changes.commit import commit, copy_in
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance.erase.apply import forget_embeddings
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import tombstone
from memory_lifecycle.lake.erasures import EVERYONE
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.lake.registry import scope_of
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import ERASED, MOVED, Entry
from memory_lifecycle.model.run import Authority, DestroyCopy, Run
from memory_lifecycle.model.scopes import Former, Scope
from memory_lifecycle.usage import bases

log = logging.getLogger(__name__)


class Share(Struct, frozen=True):
    giver: str
    records: int
    copies: int
    holds: int
    erasures: int


def leave(tables: Tables, after: Scope | None, now: datetime | None = None) -> set[str]:
    """The records in the store that fall outside the new scope. With `now`, the catalog and the erasures note it."""
    before, catalog = tables.scope, tables.catalog()
    if not before or before == after:
        return set()
    if now:
        tables.erasures.put(*(replace(own, within=tables.reaches()) for own in tables.erasures.all() if not own.within))
    if not len(catalog):
        return set()
    same_memory = bool(after and after.memory_id == before.memory_id)
    rows = catalog.columns("record_id", "namespace", "gone", "memory_id", "lines")
    staying = rows.namespace.map(lambda path: bool(after and same_memory and after.has_path(path)))
    leaving = set(rows.record_id[rows.gone.isna() & ~staying & rows.memory_id.isin([None, before.memory_id])])
    if now:
        stamp = {"memory_id": before.memory_id}
        changes: dict[str, dict[str, Any]] = (
            {} if same_memory else dict.fromkeys(rows.record_id[rows.memory_id.isna()], stamp)
        )
        catalog.amend(changes | dict.fromkeys(leaving, stamp | {"gone": now, "gone_reason": MOVED}))
    return leaving.difference(rows.record_id[rows.lines > 0])  # a pack is no record of its own


class Handover:
    def __init__(self, giver: Tables, taker: Tables, now: datetime) -> None:
        self.giver, self.taker, self.scope = giver, taker, scope_of(taker.settings)
        had = [*giver.registration.former, *([Former(giver.scope, now)] if giver.scope else [])]
        owed = [former for former in had if former.owes(self.scope)]
        until = max(former.until for former in owed)  # what was decided after the giver had left is not about the path
        self._entries = self._in_scope()
        self._holds = [hold for hold in all_holds(giver) if hold.is_active(now) and self._concerns(hold, until)]
        self._erasures = [
            replace(erasure, at=min(erasure.at, until), within=erasure.within or [former.reach for former in owed])
            for erasure in giver.erasures.all()
            if not erasure.swept and erasure.first_requested <= until and erasure.reaches_into(self.scope)
        ]
        copies = sum(bool(entry.archive) for entry in self._entries)
        live = sum(entry.gone_reason in (None, MOVED) and not entry.lines for entry in self._entries)
        self.share = Share(giver.name, live, copies, len(self._holds), len(self._erasures))

    def _in_scope(self) -> list[Entry]:
        catalog, scope, present = self.giver.catalog(), self.scope, self.giver.scope and self.giver.scope.memory_id
        paths = list(filter(scope.has_path, catalog.columns("namespace").namespace.unique()))
        entries = catalog.entries(among("namespace", paths) & pc.field("erased").is_null())
        return [replace(e, memory_id=scope.memory_id) for e in entries if (e.memory_id or present) == scope.memory_id]

    def _concerns(self, hold: Hold, until: datetime) -> bool:
        """It covers a record that is handed over, or may cover one that no inventory has seen."""
        if hold.at <= until and not (hold.record_id and self.giver.catalog().by_id([hold.record_id])):
            return True
        entries = parquet.to_table(Entry, self._entries).to_pandas()
        return bool(Holds(self.giver, clock.now(), hold).cover_by_register(entries).any())

    def carry_out(self, memory: Memory, run: Run) -> None:
        """Needs both tenants' leases. The taker has everything before the giver loses anything."""
        giver, taker = self.giver, self.taker
        bases.hand_over(giver, taker, self._entries)
        contents = {entry.content_hash for entry in self._entries}
        for hold in self._holds:  # even over the taker's own copy of it, which may have been released
            taker.holds.put(hold)
        theirs = {erasure.id: erasure.within for erasure in taker.erasures.all() if not erasure.swept}
        for erasure in self._erasures:
            taker.erasures.put(
                replace(erasure, within=list(dict.fromkeys(theirs.get(erasure.id, []) + erasure.within)))
            )
        for answer in (answer for answer in giver.answers.all() if answer.content_hash in contents):
            taker.answers.put(answer)
        if not (catalog := taker.catalog()).version:
            with catalog.replacing(catalog.header):
                pass  # copies without a catalog would look like damage
        archived = sorted((entry for entry in self._entries if entry.archive), key=lambda entry: str(entry.archive))
        self._reopen_erasures()
        self._catalogue(self._copy(archived))

        changes = (DestroyCopy(giver.actions.row(run, "lapse", MOVED, entry.record_id), entry) for entry in archived)
        commit(giver, memory, changes, Authority("move", run, clock.now())).raise_failures()
        record_ids = [entry.record_id for entry in self._entries]
        giver.leases.await_listing()
        for table in giver.personal():
            table.scrub(record_ids, confirm=True)
        forget_embeddings(giver, record_ids)
        giver.catalog().amend(dict.fromkeys(record_ids, tombstone()))
        giver.purge()

    def _reopen_erasures(self) -> None:
        """Under the first release a tenant could take a path without its history, and then erase a user of it."""
        theirs = defaultdict(list, {EVERYONE: self._entries})
        for entry in (entry for entry in self._entries if entry.actor):
            theirs[self.taker.lake.keyed(str(entry.actor))].append(entry)
        for erasure in (erasure for erasure in self.taker.erasures.all() if erasure.swept):
            if any(e.began <= erasure.at and erasure.reaches(e, self.scope.memory_id) for e in theirs[erasure.subject]):
                self.taker.erasures.put(replace(erasure, swept=False))

    def _copy(self, archived: list[Entry]) -> dict[str, str]:
        """Returns where each record's copy lies in the taker's archive."""
        places, frozen = dict[str, str](), 0
        for path, entries in groupby(archived, lambda entry: str(entry.archive)):
            wanted, records = {entry.record_id for entry in entries}, self.giver.archive.read(path, thaw=True)
            frozen += records is None
            if records == []:
                log.error("The archive file %s is missing, so its copies cannot be handed over", path)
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
            if (
                was and was.erased and was.gone_reason != ERASED
            ):  # a path that comes back finds only the blank rows that it left
                changes[entry.record_id] = asdict(entry)
        catalog.amend(changes, arriving)
