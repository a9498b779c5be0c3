"""Which records could a blind search have returned?"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.model.namespaces import normal

EXACT, WHOLE_MEMORY = -1, 0


class ScopeIndex:
    """The distinct (namespace, strategy) pairs of a tenant's records. Searches are matched to these, not to records."""

    def __init__(self, namespaces: Any, strategies: Any, keyed: Callable[[str], str]) -> None:
        self._namespaces = [normal(namespace) for namespace in namespaces]
        self._strategies = pd.Series(strategies, dtype="str").fillna("")
        self._keyed = keyed
        self._scopes: dict[int, pd.Series] = {}

    def __len__(self) -> int:
        return len(self._namespaces)

    def match(self, searches: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, Ints, Ints]]:
        """Splits searches into families whose scopes are equal or disjoint.

        Yields each family with two arrays of scope numbers: one for its searches, and one for the places, in which
        -1 means that none of them reaches the place.
        """
        lengths = searches.scope_length.fillna(EXACT).where(searches.scope.notna(), WHOLE_MEMORY).astype(int)
        for (length, names_strategy), family in searches.groupby([lengths, searches.strategy_id.notna()]):
            asked, offered = _codes(family.scope, self._scopes_at(length))
            if names_strategy:
                asked_strategy, offered_strategy = _codes(family.strategy_id, self._strategies)
                asked, offered = asked << 32 | asked_strategy, offered << 32 | offered_strategy
            numbers, distinct = pd.factorize(asked)
            yield family, numbers, pd.Index(distinct).get_indexer(offered)

    def _scopes_at(self, length: int) -> pd.Series:
        if length not in self._scopes:
            starts = self._namespaces if length == EXACT else [namespace[:length] for namespace in self._namespaces]
            hashes = {start: self._keyed(start) if start else "" for start in set(starts)}
            self._scopes[length] = pd.Series([hashes[start] for start in starts], dtype="str")
        return self._scopes[length]


def _codes(asked: pd.Series, offered: pd.Series) -> tuple[Ints, Ints]:
    """Equal values get equal numbers. Null, which asks for the whole memory, equals the empty string."""
    coded = asked.astype("category").cat
    found = coded.categories.get_indexer(offered) + 2
    return coded.codes.to_numpy(np.int64) + 2, np.where(offered == "", 1, np.where(found > 1, found, 0))
