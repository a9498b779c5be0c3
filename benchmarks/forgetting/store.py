"""A store that is cut night after night by the product's own counting, scoring and budget, with no files between."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.performance.scene import Scene
from memory_lifecycle.clock import EPOCH
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Record
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.scoring import Scoring, Texts, over_budget
from memory_lifecycle.usage.evidence import Chunk
from memory_lifecycle.usage.tally import Tallies
from memory_lifecycle.usage.totals import RECENT, UsageCounter

BASELINES = ("random", "newest")
RANKINGS = ("value", *BASELINES, "decay", "four_signal", "retention")
NO_TTL = {"kinds": {"fact": {"ttl_days": None}}}


def settings(ranking: str) -> dict[str, Any]:
    """No trail covers these nights, so only the budget removes anything."""
    return {"scorer": "decay" if ranking in BASELINES else ranking, "mode": "soft", **NO_TTL}


class Store:
    """Of the records in the stage's memory, by their position there. Each is present from its time until it is cut."""

    def __init__(self, stage: Scene, ranking: str, seed: int) -> None:
        stage.catalogue()
        self._stage, self._ranking, self._chance = stage, ranking, np.random.default_rng(seed)
        tables = stage.tables
        self._counter = UsageCounter(tables, tables.settings, tables.catalog(), [])
        self._tallies = Tallies.empty(len(self._counter.index))
        self._counts = [(EPOCH, self._tallies.accesses)]
        texts = [record.text for record in stage.memory.records.values()]
        self._records = pa.concat_tables(tables.catalog().batches()).to_pandas().assign(text=texts, metadata="{}")
        self._is_cut = np.zeros(len(texts), bool)

    def present(self, at: datetime) -> Any:
        return (self._records.created <= at).to_numpy() & ~self._is_cut

    def log(self, at: datetime, read: Sequence[int], used: Sequence[int] = (), searched: bool = True) -> None:
        """What one call returned. If it was a search, it covered every user's namespace."""
        keys, second = self._records.key.to_numpy()[[*read, *used]], int(at.timestamp())
        is_use = pa.array([False] * len(read) + [True] * len(used), pa.bool_())
        reads = pa.table({"at": pa.repeat(at, len(keys)), "record_key": keys, "is_use": is_use})
        scopes = [self._stage.tables.lake.keyed(name) for name in self._records.namespace.unique() if searched]
        searches = pd.DataFrame({"scope": pd.array(scopes, "str")}).assign(
            scope_length=np.nan, strategy_id=None, second=second, blind=False, narrowed=False
        )
        self._counter.index.count(Chunk(reads, searches), self._tallies, watched_since=0)
        self._counts.append((at, self._tallies.accesses))

    def cut(self, at: datetime, share: float, texts_differ: bool = True) -> None:
        """Each user down to that share of all the records that they have had. What is `recent` stays."""
        decided = self._decide(at, texts_differ)
        had = self._records.actor[self._records.created <= at].value_counts()
        decided["expendable"] &= decided.reason != "recent"
        if self._ranking in BASELINES:
            noise = self._chance.random(len(decided))
            decided["score"] = noise - decided.age_days * 1e6 * (self._ranking == "newest")
        for user, own in decided.groupby("actor"):
            self._is_cut[own.index] = over_budget([own], round(share * had[user])).find(own.key) >= 0

    def _decide(self, at: datetime, texts_differ: bool) -> pd.DataFrame:
        tables, records = self._stage.tables, self._records[self.present(at)]
        listing = [parquet.conform(Record, records)]
        texts = Texts(
            text_signals.measured(tables, self._stage.store, listing if texts_differ else [], at),
            worth.measure(tables, listing) if worth.is_wanted(tables.settings) else worth.UNMEASURED,
        )
        older = next(count for then, count in reversed(self._counts) if then <= at - RECENT)
        return Scoring(tables, at, self._counter.inherited(self._tallies.copy(), older, at), texts).decide(records)
