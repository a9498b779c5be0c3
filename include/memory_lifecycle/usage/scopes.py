"""Which records could a search have returned?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.model.namespaces import normal

NAMESPACE, WHOLE_MEMORY = -1, 0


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
