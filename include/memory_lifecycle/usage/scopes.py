"""Which records could a blind search have returned?"""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.namespaces import normal

EXACT, WHOLE_MEMORY = -1, 0


class Places:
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
            asked, offered = family.scope.fillna(""), self._scopes_at(length)
            if names_strategy:
                asked, offered = asked + family.strategy_id, offered + self._strategies
            numbers, distinct = pd.factorize(asked)
            yield family, numbers, distinct.get_indexer(offered)

    def _scopes_at(self, length: int) -> pd.Series:
        if length not in self._scopes:
            starts = self._namespaces if length == EXACT else [namespace[:length] for namespace in self._namespaces]
            hashes = {start: self._keyed(start) if start else "" for start in set(starts)}
            self._scopes[length] = pd.Series([hashes[start] for start in starts], dtype="str")
        return self._scopes[length]
