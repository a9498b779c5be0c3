"""Counts accesses per record. Times are whole seconds since 1970, in arrays that run parallel to the catalog."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from memory_lifecycle.catalog.lineage import walk
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import FOREVER, Ints, Keys, seconds
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import record_key
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage.evidence import Chunk

NAMESPACE, WHOLE_MEMORY = -1, 0
SLICE = 50_000  # records at a time, so that the temporary arrays stay small
DAY_SECONDS = 86_400

Small = NDArray[np.uint32]


class Place(NamedTuple):
    strategy_id: str
    actor: str
    namespace: str


class Match(NamedTuple):
    """Searches whose scopes are equal or disjoint, with a scope number for each of them and for each place."""

    searches: pd.DataFrame
    of_search: Ints
    of_place: Ints  # -1 where none of the searches reaches it


class ScopeIndex:
    """The distinct places of a tenant's records. Searches are matched to these, not to records."""

    def __init__(self, places: Sequence[Place], keyed: Callable[[str], str]) -> None:
        self._namespaces = [normal(place.namespace) for place in places]
        self.actors = [place.actor for place in places]
        self._strategies = pa.array([place.strategy_id for place in places], pa.string())
        # The shortest path that is about one user alone.
        self._own_length = np.array([_own_length(place) for place in places], np.int32)
        self._depth = max((namespace.count("/") - 1 for namespace in self._namespaces), default=0)
        self.owner = pd.factorize(pd.Series([place.actor or place.namespace for place in places], dtype="str"))[0]
        self._keyed = keyed
        self._hashed: dict[int, pa.Array] = {}

    def __len__(self) -> int:
        return len(self._namespaces)

    def possibly_reached(self, searches: pd.DataFrame) -> Iterator[Match]:
        """By the widest reading: the service may take `namespace` for a prefix."""
        for length, family in _families(searches):
            cuts = range(-self._depth, 0) if length == NAMESPACE else [length]
            matches = (self._match(family, cut) for cut in cuts)
            yield from (match for match in matches if (match.of_place >= 0).any())

    def surely_reached(self, searches: pd.DataFrame) -> Iterator[Match]:
        """By the narrowest reading, and only by a search of the owner's own records."""
        for length, family in _families(searches[~searches.narrowed]):
            match = self._match(family, length)
            if length != NAMESPACE:
                match.of_place[length < self._own_length] = -1
            yield match

    def scopes_over(self, lengths: Iterable[int]) -> set[str]:
        """Each that could reach a place, where paths of these lengths were searched. Empty is the whole memory."""
        return {"", *(scope for cut in {*range(-self._depth, 0), *lengths} for scope in self._scopes(cut).to_pylist())}

    def _match(self, family: pd.DataFrame, cut: int) -> Match:
        asked, offered = _codes(family.scope, self._scopes(cut))
        if not family.strategy_id.array.isna().all():
            asked_strategy, offered_strategy = _codes(family.strategy_id, self._strategies)
            asked, offered = asked << 32 | asked_strategy, offered << 32 | offered_strategy
        numbers, distinct = pd.factorize(asked)
        return Match(family, numbers, pd.Index(distinct).get_indexer(offered))

    def _scopes(self, cut: int) -> pa.Array:
        """Keyed, each namespace's first `cut` characters. -1 is the whole of it, -2 its parent, and so on."""
        if cut not in self._hashed:
            starts = [name[:cut] if cut >= 0 else f"{name.rsplit('/', -cut)[0]}/" for name in self._namespaces]
            hashes = {start: self._keyed(start) if start else "" for start in set(starts)}
            self._hashed[cut] = pa.array([hashes[start] for start in starts], pa.string())
        return self._hashed[cut]


def _own_length(place: Place) -> int:
    """Where the owner is not known, any segment may be a user's."""
    namespace, actor = normal(place.namespace), place.actor
    starts = (namespace.find(f"/{actor}/") + 1, namespace.find(actor), len(namespace) - len(actor))
    return next(start for start in starts if start > 0) + len(actor) if actor else len(namespace)


def _families(searches: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """Those with one length of scope, that all name a strategy or all name none."""
    given = searches.scope_length.to_numpy(float, na_value=NAMESPACE)
    lengths = np.where(searches.scope.array.isna(), WHOLE_MEMORY, given).astype(int)
    kinds = 2 * lengths + searches.strategy_id.array.isna()
    distinct = np.unique(kinds).tolist()
    return ((kind // 2, searches[kinds == kind] if distinct[1:] else searches) for kind in distinct)


def _codes(asked: pd.Series, offered: pa.Array) -> tuple[Ints, Ints]:
    """Equal values get equal numbers. Null, which asks for the whole memory, equals the empty string."""
    coded = pa.table({"": asked})[0].combine_chunks().dictionary_encode()
    found = pc.index_in(offered, coded.dictionary.cast(pa.string())).fill_null(-2).to_numpy().astype(np.int64) + 2
    is_whole = pc.equal(offered, "").to_numpy(zero_copy_only=False)
    return coded.indices.fill_null(-1).to_numpy().astype(np.int64) + 2, np.where(is_whole, 1, found)


@dataclass
class Tally:
    count: Small
    last: Small

    def add(self, rows: Ints, count: Any, last: Any) -> None:
        np.add.at(self.count, rows, np.uint32(count))
        np.maximum.at(self.last, rows, np.uint32(last))


class Tallies(NamedTuple):
    reads: Tally  # that name the record
    uses: Tally  # those of them in which an answer relied on it
    blind: Tally  # searches that could have returned it
    missed: Tally  # since its last access, the days on which a logged search could have returned it and did not

    @classmethod
    def empty(cls, size: int) -> "Tallies":
        return cls(*(Tally(np.zeros(size, np.uint32), np.zeros(size, np.uint32)) for _ in cls._fields))

    def copy(self) -> "Tallies":
        return Tallies(*(Tally(tally.count.copy(), tally.last.copy()) for tally in self))

    @property
    def accesses(self) -> Small:
        return self.reads.count + self.blind.count

    @property
    def last_access(self) -> Small:
        return np.maximum(self.reads.last, self.blind.last)


class RecordIndex:
    """Every record in the catalog, gone ones too, cut down to the few integers that counting needs."""

    def __init__(self, catalog: Catalog, keyed: Callable[[str], str]) -> None:
        size, start = len(catalog), 0
        keys, self.place = np.empty(size, np.int64), np.empty(size, np.int32)
        self.created, self.origin, self.gone = (np.empty(size, np.uint32) for _ in range(3))
        self._written = np.empty(size, np.uint32)  # by its user: what we write is no sign of life
        self._shown_until = np.empty(size, np.uint32)  # no search can return a packed record, or pass it over
        places: dict[str, int] = {}
        heirs: dict[int, int] = {}
        columns = ["key", *Place._fields, "created", "origin", "stated", "moved", "gone", "packed"]
        for batch in ahead(catalog.batches([*columns, "heir", "restored_as"])):
            rows = slice(start, start := start + len(batch))
            keys[rows] = batch["key"].to_numpy()
            self.created[rows], self.gone[rows] = seconds(batch["created"]), seconds(batch["gone"])
            self._written[rows] = np.minimum(self.created[rows], seconds(batch["stated"]))
            self._shown_until[rows] = np.minimum(self.gone[rows], seconds(batch["packed"]))
            arrived = pc.coalesce(batch["moved"], batch["origin"])  # no search of its place passed it over before
            self.origin[rows] = np.maximum(seconds(batch["origin"]), seconds(arrived))
            names = pc.binary_join_element_wise(*(batch[name].fill_null("") for name in Place._fields), "\n")
            self.place[rows] = [places.setdefault(name, len(places)) for name in names.to_numpy()]
            heir = pc.coalesce(batch["restored_as"], batch["heir"])
            with_heir = np.flatnonzero(heir.is_valid().to_numpy()) + rows.start
            heirs.update(zip(with_heir.tolist(), map(record_key, heir.drop_null().to_pylist()), strict=True))
        self.keys = Keys(keys)
        self.heir = np.full(size, -1, np.int32)
        self.heir[list(heirs)] = self.keys.find(np.array(list(heirs.values()), np.int64))
        self.places = ScopeIndex([Place(*name.split("\n", 2)) for name in places], keyed)

    def __len__(self) -> int:
        return len(self.keys)

    def count(self, chunk: Chunk, into: Tallies, watched_since: int) -> None:
        """Chunks must come in the order of their days. Before `watched_since`, a read could have gone unseen."""
        searches, before = chunk.searches, into.last_access
        self._count_reads(chunk.reads, into.reads)
        self._count_reads(chunk.reads.filter(chunk.reads["is_use"]), into.uses)
        is_blind = searches.blind.to_numpy()
        self._count_blind(searches if is_blind.all() else searches[is_blind], into.blind)
        accessed = into.last_access
        into.missed.count[accessed > before] = 0
        if (is_watched := ~is_blind & (searches.second.to_numpy() >= watched_since)).any():
            self._count_misses(searches[is_watched], accessed, into.missed)

    def places_reached(self, searches: pd.DataFrame) -> Any:
        reached = np.zeros(len(self.places), bool)
        for match in self.places.possibly_reached(searches):
            reached |= match.of_place >= 0
        return reached

    def searches_reaching(self, searches: pd.DataFrame) -> pd.Series:
        """Which searches concern this tenant; a memory can have others."""
        reaching = pd.Series(False, searches.index)
        for family, scope_of_search, scope_of_place in self.places.possibly_reached(searches):
            reaching[family.index] |= np.isin(scope_of_search, scope_of_place)
        return reaching

    def last_active(self, tallies: Tallies, as_of: int) -> Small:
        """For each record, when its owner last had a record made, read or searched for."""
        written = self._written * (self.created <= as_of)
        seen = np.maximum(written, np.maximum(tallies.last_access, tallies.missed.last))
        owner, latest = self.places.owner.astype(np.int32)[self.place], np.zeros(len(self.places), np.uint32)
        np.maximum.at(latest, owner, seen)
        active: Small = latest[owner]
        return active

    def visitors(self, chunks: Iterable[Chunk]) -> set[str]:
        """The users of whom a record or a pack was read, or a path of their own searched."""
        seen = np.zeros(len(self.places), bool)
        for reads, searches in chunks:
            rows = self.keys.find(reads["record_key"].to_numpy())
            seen[self.place[rows[rows >= 0]]] = True
            for match in self.places.surely_reached(searches.assign(narrowed=False)):
                seen |= match.of_place >= 0
        return set(compress(self.places.actors, seen))

    def pass_on(self, tallies: Iterable[Tally], as_of: int) -> None:
        """Gives the usage of each record that is gone by `as_of` to the end of its line of heirs."""
        sources = np.flatnonzero((self.gone <= as_of) & (self.heir >= 0))
        heirs = dict(zip(sources.tolist(), self.heir[sources].tolist(), strict=True))
        ends = np.array([walk(source, heirs.get)[-1] for source in heirs], np.int64)
        for tally in tallies:
            tally.add(ends, tally.count[sources], tally.last[sources])

    def _count_reads(self, reads: pa.Table, into: Tally) -> None:
        rows = self.keys.find(reads["record_key"].to_numpy())
        known = rows >= 0
        into.add(rows[known], 1, seconds(reads["at"])[known])

    def _count_blind(self, searches: pd.DataFrame, into: Tally) -> None:
        """A search counts for each record that was in its scope at the time."""
        for family, scope_of_search, scope_of_place in self.places.possibly_reached(searches):
            # With scope and time in one integer, a record's searches are one slice of a sorted array.
            times = family.second.to_numpy()
            line = np.sort(scope_of_search << 32 | times)
            starts, earliest, latest = np.append(0, np.bincount(scope_of_search).cumsum()), times.min(), times.max()
            reached = (scope_of_place >= 0)[self.place] & (self.created <= latest) & (self.gone >= earliest)
            for rows in _rows_of(reached):
                scope, created, gone = scope_of_place[self.place[rows]], self.created[rows], self.gone[rows]
                first, end = starts[scope], starts[scope + 1]
                late, early = created > earliest, gone < latest  # only these missed some of their scope's searches
                first[late] = line.searchsorted(scope[late] << 32 | created[late])
                end[early] = line.searchsorted(scope[early] << 32 | gone[early], side="right")
                hit = end > first
                into.add(rows[hit], (end - first)[hit], line[end[hit] - 1] & FOREVER)

    def _count_misses(self, searches: pd.DataFrame, accessed: Small, into: Tally) -> None:
        """By the day, so that one talkative session leaves nothing idle. The day of an access is no miss."""
        matches = list(self.places.surely_reached(searches))
        for midnight in np.unique(searches.second // DAY_SECONDS * DAY_SECONDS).tolist():
            latest = np.zeros(len(self.places), np.int64)
            for family, scope_of_search, scope_of_place in matches:
                times, by_scope = family.second.to_numpy(), np.zeros(scope_of_search.max() + 2, np.int64)
                today = (times >= midnight) & (times < midnight + DAY_SECONDS)
                np.maximum.at(by_scope, scope_of_search[today], times[today])
                latest = np.maximum(latest, by_scope[scope_of_place])
            is_there = (self.created < midnight) & (self.origin < midnight) & (self._shown_until > midnight)
            for rows in _rows_of((latest > 0)[self.place] & is_there):
                into.add(rows, (accessed[rows] < midnight) & (into.last[rows] < midnight), latest[self.place[rows]])


def _rows_of(marks: Any) -> Iterator[Ints]:
    return (start + np.flatnonzero(marks[start : start + SLICE]) for start in range(0, len(marks), SLICE))
