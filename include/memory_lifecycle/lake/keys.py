"""Records as integers, for the joins that must fit millions of them into a worker's memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
NEVER, FOREVER = 0, 2**32 - 1


class Keys:
    """Finds the rows of keys by binary search, in a third of a hash table's memory."""

    def __init__(self, keys: Ints) -> None:
        self._rows = np.argsort(keys).astype(np.int32)
        self._sorted = keys[self._rows]

    @classmethod
    def of(cls, keys: Iterable[int]) -> "Keys":
        return cls(np.fromiter(keys, np.int64))

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: Any) -> bool:
        place = self._sorted.searchsorted(key)
        return bool(place < len(self._sorted) and self._sorted[place] == key)

    def find(self, wanted: Any) -> Ints:
        """-1 for a key that is not there."""
        wanted = np.asarray(wanted, np.int64)
        if not len(self):
            return np.full(len(wanted), -1)
        order, places = np.argsort(wanted), np.empty(len(wanted), np.int64)  # in order, most steps are in the cache
        places[order] = self._sorted.searchsorted(wanted[order]).clip(max=len(self) - 1)
        return np.where(self._sorted[places] == wanted, self._rows[places], -1).astype(np.int64)

    def values(self) -> Ints:
        """In the order of their rows."""
        keys = np.empty(len(self), np.int64)
        keys[self._rows] = self._sorted
        return keys

    def are_first(self) -> NDArray[np.bool_]:
        """Marks one row for each distinct key."""
        marks = np.ones(len(self), bool)
        marks[self._rows[1:]] = self._sorted[1:] != self._sorted[:-1]
        return marks


def seconds(column: Any) -> Ints:
    """Whole seconds since 1970; a null is `FOREVER`."""
    whole: Ints = pc.fill_null(pc.divide(column.cast(pa.int64()), 1_000_000), FOREVER).to_numpy()
    return whole.clip(NEVER, FOREVER)


def digests(hashes: pd.Series) -> Ints:
    """The first 64 bits of keyed hashes; 0 for an erased one."""
    return np.frombuffer(bytes.fromhex("".join(hashes.str.pad(16, fillchar="0").str[:16].tolist())), np.int64)
