"""What people's decisions mean for a record: is it held, spared, condemned or erased?"""

from collections.abc import Sequence
from datetime import datetime

import pandas as pd

from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.ownership import Owner
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.erasures import EVERYONE, Erasure
from memory_lifecycle.lake.registers import Hold, Register
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry


def all_holds(tables: Tables) -> list[Hold]:
    """Its own, and those that were placed on its paths before a fleet had them."""
    holds = _none_lost(tables.registry, tables.holds, tables.name)
    for ancestor, until in tables.registry.ancestors(tables.name):
        if ancestor.holds:
            register = Register(tables.lake.private("holds", ancestor.id), Hold)
            holds += [hold for hold in _none_lost(tables.registry, register, ancestor.names[-1]) if hold.at <= until]
    return holds


def _none_lost(registry: Registry, register: Register[Hold], name: str) -> list[Hold]:
    """Refuses to go on without one that the registry knows."""

    def known() -> set[str]:
        return set(found.holds) if (found := registry.tenants.get(name)) else set()

    holds = register.all()
    if lost := known() - {hold.id for hold in holds}:
        registry.reload()
        if lost := lost & known():
            raise register.folder.damaged(f"{min(lost)}.json", "missing")
    return holds


class Holds:
    """The holds in force at one moment, or `only` this one."""

    def __init__(self, tables: Tables, moment: datetime, only: Hold | None = None) -> None:
        placed = [only] if only else all_holds(tables)
        holds = [hold for hold in placed if hold.is_active(moment)]
        self.cover_tenant = any(not hold.actor and not hold.record_id for hold in holds)
        self._actors = {hold.actor for hold in holds if hold.actor}
        self._records: set[str] = {hold.record_id for hold in holds if hold.record_id}
        # Only the catalog can say what has become of a held record, so without it any may be that one.
        self._cover_records = self.cover_tenant or bool(self._records and not tables.catalog().is_current)
        self._contents = _contents(tables.catalog(), holds) if self._records else set[str]()
        if self._contents:
            alike = tables.catalog().columns("record_id", "content_hash", where=among("content_hash", self._contents))
            self._records.update(alike.record_id)
        if self._records:
            self._records = _carriers(tables.catalog(), self._records)

    def cover_user(self, actor: str) -> bool:
        return self.cover_tenant or self.name_user(actor)

    def name_user(self, actor: str) -> bool:
        return actor in self._actors

    def cover(self, entries: pd.DataFrame) -> pd.Series:
        return entries.legal_hold | self.cover_by_register(entries)

    def cover_by_register(self, entries: pd.DataFrame) -> pd.Series:
        held = pd.Series(self._cover_records, entries.index)
        if self._records:
            held |= entries.record_id.isin(self._records)
        if self._contents:
            held |= entries.content_hash.isin(self._contents)
        if self._actors:
            doubtful = entries[entries.actor.isna() | entries.actor.str.contains("/") | (entries.claimants != "")]
            rows = zip(doubtful.actor.fillna(""), doubtful.claimants, doubtful.namespace, strict=True)
            possibly = pd.Series([self._may_hold(*row) for row in rows], doubtful.index, bool)
            held |= entries.actor.isin(self._actors) | possibly.reindex(entries.index, fill_value=False)
        return held

    def _may_hold(self, actor: str, claimants: str, namespace: str) -> bool:
        return not self._actors.isdisjoint(Owner(actor or None, claimants).possible(namespace))

    def held_ids(self, entries: Sequence[Entry]) -> set[str]:
        if not (entries and (self.cover_tenant or self._actors or self._records)):
            return {entry.record_id for entry in entries if entry.legal_hold}
        frame = parquet.to_table(Entry, entries).to_pandas()
        return set(frame.record_id[self.cover(frame)])


def _carriers(catalog: Catalog, record_ids: set[str]) -> set[str]:
    """A hold on a pack is on each of its lines."""
    lineage = Lineage(catalog)
    held = lineage.carriers(record_ids)
    return held | lineage.carriers(catalog.columns("record_id", "pack", where=among("pack", held)).record_id)


def _contents(catalog: Catalog, holds: Sequence[Hold]) -> set[str]:
    """Of the held records that the catalog has never seen. Only its content can tell such a record under a new id."""
    found = {hold.record_id: hold.content_hash for hold in holds if hold.record_id and hold.content_hash}
    seen = set(catalog.columns("record_id", where=among("record_id", found)).record_id) if found else set()
    return {content for name, content in found.items() if name not in seen}


class Answers:
    """The reviewers' latest word on each content, as of one moment."""

    def __init__(self, tables: Tables, moment: datetime) -> None:
        latest = {a.content_hash: a for a in tables.answers.all() if a.content_hash and a.at <= moment}
        self._moment = moment
        self.by_content = latest

    def join(self, entries: pd.DataFrame) -> pd.DataFrame:
        """Adds `spared_at` and `condemned`. An answer says nothing about the same words stated or restored later."""
        restored = entries.restored.where(entries.restored <= self._moment)
        if not self.by_content:
            return entries.assign(spared_at=restored, condemned=False)
        answers = entries.content_hash.map(self.by_content).dropna()
        at = pd.Series([answer.at for answer in answers], answers.index, restored.dtype).reindex(entries.index)
        binds = (at >= entries.origin) & ~(restored > at)
        remove = entries.index.isin(answers.index[[answer.choice == "remove" for answer in answers]])
        spared_at = restored.mask(binds, at.mask(remove))
        return entries.assign(spared_at=spared_at, condemned=binds & remove)


class Erased:
    """The erasure register: what it covers must not be written anywhere again."""

    def __init__(self, tables: Tables) -> None:
        self._keyed, self._memory_id = tables.lake.keyed, tables.settings.memory_id
        self._by_subject: dict[str, list[Erasure]] = {}
        self.including: dict[str, Erasure] = {}  # by the id of a record that a person has said is the user's
        for erasure in tables.erasures.all():
            self._by_subject.setdefault(erasure.subject, []).append(erasure)
            self.including |= dict.fromkeys(erasure.included, erasure)

    def covers(self, entry: Entry) -> bool:
        return bool(self.covering(entry))

    def covering(self, entry: Entry) -> list[Erasure]:
        theirs = self._by_subject.get(self._keyed(entry.actor), []) if entry.actor and self._by_subject else []
        theirs = theirs + self._by_subject.get(EVERYONE, [])
        # No sweep is left for a backdated record that arrives later, so the policy must be free to remove it.
        in_time = (erasure for erasure in theirs if (entry.first_seen if erasure.swept else entry.began) <= erasure.at)
        named = filter(None, [self.including.get(entry.record_id)])
        return [*named, *(erasure for erasure in in_time if erasure.reaches(entry, self._memory_id))]
