"""The records that the holdout has spared under the present settings, and how many of them were read since."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

import pandas as pd
from msgspec import Struct

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables

FILE = "holdout.parquet"


class Spared(Struct):
    content_hash: str  # which outlasts a new id
    reason: str
    since: datetime
    policy_version: str


class Holdout:
    """Once spared, a record counts as removed for good, though a read has lifted its score."""

    def __init__(self, tables: Tables, as_of: datetime) -> None:
        self._table, self._as_of = Table(Spared, tables.private("measures")), as_of
        self._version = tables.settings.policy_version
        self.problems: list[str] = []
        spared = parquet.to_table(Spared, []).to_pandas()
        try:
            with suppress(FileNotFoundError):
                spared = self._table.read(FILE).to_pandas()
        except DamagedError:
            self.problems.append(f"{self._table.folder.url(FILE)} was damaged, so the holdout's count starts again")
        self._earlier = spared[spared.policy_version == self._version].set_index("content_hash")
        self._tonight = [spared[:0]]
        self.regret = Counter(spared=0, read=0, blind=0)

    def join(self, entries: pd.DataFrame) -> pd.DataFrame:
        """Adds `would_prune` and `spared_since`. The same words, said again later, are another record."""
        earlier = self._earlier.reindex(entries.content_hash).set_axis(entries.index)
        binds = earlier.since >= entries.origin
        return entries.assign(would_prune=earlier.reason.where(binds), spared_since=earlier.since.where(binds))

    def count(self, decided: pd.DataFrame) -> None:
        spared = decided[decided.would_prune.notna()]
        since = spared.spared_since.fillna(self._as_of)
        is_read = spared.last_read_at >= since
        is_blind = ~is_read & (spared.last_accessed_at >= since)
        self.regret.update(spared=len(spared), read=int(is_read.sum()), blind=int(is_blind.sum()))
        self._tonight.append(
            spared[["content_hash"]].assign(reason=spared.would_prune, since=since, policy_version=self._version)
        )

    def save(self) -> None:
        with self._table.writing(FILE) as append:
            append(pd.concat(self._tonight).drop_duplicates("content_hash"))
