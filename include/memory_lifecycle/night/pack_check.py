"""Finds out whether packing is safe on this memory, and remembers when it is not."""

import random
from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple

import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.packs import stock
from memory_lifecycle.config import Tenant
from memory_lifecycle.config.tenant import digest
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import DROPPED, Entry, Record, record_key
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural
from memory_lifecycle.text.packs import query_for

FILE = "packing.json"
SEARCHES = 30  # a night
TOP_K, DEPTH = 10, 100  # the service's default, and its most
TOLERANCE = 0.2  # of the records that are found, the share whose packs need not be: one sample is noisy
# Packs that have lost lines to rewrites in this time are many if they are this share of all, within these bounds.
LATELY, MANY_SHARE, MANY_LEAST, MANY_MOST = timedelta(days=30), 0.05, 3, 100


class Stop(Struct, frozen=True):
    why: str
    at: datetime
    settings: str  # it holds until these change

    def __str__(self) -> str:
        return (
            f"packing is stopped since {self.at:%Y-%m-%d}, and nights unpack everyone: {self.why}. "
            "It is tried again once `packing` or `min_read_score` is changed"
        )


def stop(tables: Tables, why: str) -> Stop:
    """Needs the lease."""
    tables.private("measures").save(FILE, stopped := Stop(why, clock.now(), _settings(tables.settings)))
    return stopped


def in_force(tables: Tables) -> Stop | None:
    last = _last(tables) if tables.settings.packing else None
    return last if last and last.settings == _settings(tables.settings) else None


def _last(tables: Tables) -> Stop | None:
    with dispensable():
        return tables.private("measures").load(FILE, Stop)
    return None


def _settings(tenant: Tenant) -> str:
    return digest(tenant.model_dump(include={"packing", "min_read_score"}))


def rewrites(tables: Tables, as_of: datetime) -> str | None:
    """Why packing must stop, if many packs have been rewritten with lines left out."""
    catalog, last = tables.catalog(), _last(tables)
    since = max(as_of - LATELY, last.at if last else clock.EPOCH)
    lately = (pc.field("gone_reason") == DROPPED) & (pc.field("gone") > since)
    dropped = catalog.columns("pack", "gone", "gone_reason", where=lately)["pack"]
    many = min(max(MANY_SHARE * (stock(catalog).packs + dropped.nunique()), MANY_LEAST), MANY_MOST)
    if dropped.nunique() < many:
        return None
    packs = plural(dropped.nunique(), "pack was", "packs were")
    return f"{packs} rewritten by someone else, and lost {plural(len(dropped), 'record')}"


class Sighting(NamedTuple):
    score: float | None  # None if it is not among the hits
    is_found: bool  # an agent would be shown it


class Check(NamedTuple):
    """For each search, how the record fared and how its pack did."""

    records: list[Sighting]
    packs: list[Sighting]

    @property
    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {"searches": len(self.records)}
        for name, sightings in (("record", self.records), ("pack", self.packs)):
            scores = [own.score for own in sightings if own.score is not None]
            figures |= {f"{name}s_found": _found(sightings), f"{name}_score": round(fmean(scores or [0]), 3)}
        return figures

    def failure(self, least: float) -> str | None:
        records, packs, figures = _found(self.records), _found(self.packs), self.figures
        if records - packs <= TOLERANCE * records or (packs and records - packs == 1):
            return None
        return (
            f"{len(self.records)} searches found {records} records but only {packs} of their packs; the records scored "
            f"{figures['record_score']:g} and the packs {figures['pack_score']:g}, with `min_read_score` at {least:g}"
        )


def _found(sightings: list[Sighting]) -> int:
    return sum(sighting.is_found for sighting in sightings)


def search(memory: Memory, pairs: Sequence[tuple[Record, Entry]], sources: Keys) -> Check:
    """`pairs` are records and their packs, while the store has both.

    A record is ranked as if the packs were gone, and a pack as if all `sources` were, which can take more nights.
    """
    packs, least = Keys.of(pack.key for _, pack in pairs), memory.settings.min_read_score

    def ask(pair: tuple[Record, Entry]) -> tuple[Sighting | None, Sighting | None]:
        record, pack = pair
        hits = memory.search(normal(record.namespace), query_for(record.text), DEPTH)
        packed = _sighting(hits, pack.record_id, sources, least)
        if packed and packed.score is None and not memory.get(pack.record_id):
            return None, None  # someone has deleted it, which says nothing of the search
        return _sighting(hits, record.record_id, packs, least), packed

    sample = random.Random(pairs[0][0].key).sample(pairs, min(SEARCHES, len(pairs)))
    answers = [(record, pack) for record, pack in in_parallel(ask, sample, 4) if record and pack]
    return Check([record for record, _ in answers], [pack for _, pack in answers])


def _sighting(hits: list[Stored], wanted: str, ignored: Keys, least: float) -> Sighting | None:
    """None if those that are ignored fill so much of the answer that it cannot tell."""
    others = [hit for hit in hits if record_key(hit.record_id) not in ignored]
    for rank, hit in enumerate(others):
        if hit.record_id == wanted:
            return Sighting(hit.score, rank < TOP_K and hit.score >= least)
    is_crowded_out = len(hits) == DEPTH and len(others) < TOP_K and hits[-1].score >= least
    return None if is_crowded_out else Sighting(None, False)
