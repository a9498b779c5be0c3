"""Where a record's words stay once it has gone: in its twins and its kin, and in its user's records that quote it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.describe import confirmed, content_hash, twins
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import NOT_BY_US, Entry, Record
from memory_lifecycle.text.packs import quotes, repeats


class Traces(NamedTuple):
    staying: list[str]  # in the store: they have its text, or are of its line
    quoting: list[str]  # in the store, a pack or the archive
    destroyed: list[str]  # other records' copies, which `delete` takes with it


class Neighbours:
    """All that lies beside some records, or is their users'. Each namespace is listed once."""

    def __init__(self, tables: Tables, memory: Memory, entries: Sequence[Entry], leaving: Collection[str]) -> None:
        self._memory, self._leaving, catalog = memory, leaving, tables.catalog()
        self._lineage = Lineage(catalog)
        places, users = {entry.namespace for entry in entries}, {entry.actor for entry in entries if entry.actor}
        known = catalog.entries((among("namespace", places) | among("actor", users)) & pc.field("erased").is_null())
        self._owners = {entry.namespace: entry.actor for entry in [*known, *entries]}
        listed = list(memory.records_in(places | {entry.namespace for entry in known if not entry.gone}))
        self._twins = twins(tables, memory, entries, listed)

        packs = [entry for entry in known if entry.lines]
        undone = {(pack.record_id, pack.content_hash) for pack in packs if pack.gone_reason not in NOT_BY_US}
        self._had_packs = {pack.namespace for pack in packs}
        self._stored = [own for own in listed if (own.record_id, content_hash(tables.lake, own)) not in undone]
        self._copies = list(Copies(tables).of(entry for entry in known if entry.gone or entry.packed))
        self._texts = {own.record_id: own.text for own in [*self._copies, *entries] if isinstance(own, Record)}
        self._packed = {entry.record_id for entry in known if entry.packed and not entry.gone}
        self._live_kin = {own.record_id for own in confirmed(tables, memory, self._kin(catalog, entries))}

    def traces(self, entry: Entry, disposal: str) -> Traces:
        text, kin = self._texts.get(entry.record_id, ""), self._lineage.kin(entry.record_id)
        stored = [own for own in self._stored if self._is_near(own, entry) and quotes(own.text, text)]
        staying = {twin.record_id for twin in self._twins if twin.content_hash == entry.content_hash}
        staying |= (kin & self._live_kin) | {own.record_id for own in stored if self._was_its_pack(own, entry, text)}
        copies = [own for own in self._copies if self._is_near(own, entry) and quotes(own.text, text)]
        going = {own.record_id for own in self._copies if disposal == "delete" and _goes_with(own, entry, kin)}
        going -= self._packed
        apart = {*self._leaving, entry.record_id}
        quoting = {own.record_id for own in stored} | ({own.record_id for own in copies} - going)
        return Traces(sorted(staying - apart), sorted(quoting - staying - apart), sorted(going - apart))

    def _kin(self, catalog: Catalog, entries: Sequence[Entry]) -> list[Entry]:
        names = {name for entry in entries for name in self._lineage.kin(entry.record_id)}
        return [entry for entry in catalog.by_id(names - set(self._leaving)).values() if not entry.gone]

    def _is_near(self, other: Stored | Record, entry: Entry) -> bool:
        return other.namespace == entry.namespace or bool(
            entry.actor and self._owners.get(other.namespace) == entry.actor
        )

    def _was_its_pack(self, other: Stored, entry: Entry, text: str) -> bool:
        """One that was edited, reissued or missed by a listing."""
        is_beside = other.namespace == entry.namespace and entry.namespace in self._had_packs
        return is_beside and repeats(other.text, text) and bool(self._memory.get(other.record_id))


def _goes_with(copy: Record, entry: Entry, kin: Collection[str]) -> bool:
    return copy.record_id in kin or copy.content_hash == entry.content_hash
