"""Which records have been compared as they now are, so that a quiet night costs no model call."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle.config import Consolidation
from memory_lifecycle.consolidation.groups import LOW_VALUE
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.keys import digests
from memory_lifecycle.lake.rows import UNSCREENED, record_key

FILE = "marks.parquet"
COLUMNS = ["key", "fingerprint", "decision", "reason", "sensitive", "labels"]


def is_eligible(plan: pd.DataFrame) -> pd.Series:
    """Held, restored, expiring and sensitive records are never consolidated, nor those that may prove sensitive."""
    settled = plan.reason.isin(["legal_hold", "grace"]) | plan.decision.isin(["expire", "review"])
    return ~(settled | plan.sensitive | plan.labels.str.contains(UNSCREENED))


class Marks:
    """A mark is a record's key, a stamp of its content and the models, its band, and the run that spared it."""

    def __init__(self, folder: Folder, settings: Consolidation) -> None:
        self._folder = folder
        self._salt = record_key(f"{settings.model_id} {settings.embedding_model_id}")
        try:
            marks = parquet.read(folder, FILE).to_pandas()
            self._marks = marks.set_axis(pd.Index(marks.pop("key")))  # `set_index` overflows on two distant keys
        except FileNotFoundError:
            self._marks = pd.DataFrame({"stamp": 0, "band": 0, "spared_in": 0}, pd.Index([], "int64", name="key"))

    def is_fresh(self, plan: pd.DataFrame) -> pd.Series:
        """Eligible, and new, changed or newly in a low-value band."""
        now, then = self._state(plan), self._of(plan.key)
        differs = (now.stamp != then.stamp) | ((now.band != then.band) & (now.band > 0))
        return is_eligible(plan) & differs.to_numpy()

    def is_cleared(self, plan: pd.DataFrame, run_id: str) -> pd.Series:
        """Has had its chance at consolidation, and was not part of a claim in this very run."""
        return ~self.is_fresh(plan) & (self._of(plan.key).spared_in != record_key(run_id)).to_numpy()

    def save(self, plan: list[pd.DataFrame], unfinished: Collection[int], spared: Collection[int], run_id: str) -> None:
        marks = pd.concat(plan)
        marks["spared_in"] = self._of(marks.index).spared_in.mask(marks.index.isin(spared), record_key(run_id))
        marks.loc[marks.index.isin(unfinished), "stamp"] = 0
        self._folder.write(FILE, parquet.encode(pa.Table.from_pandas(marks.reset_index(), preserve_index=False)))

    def of_eligible(self, plan: pd.DataFrame) -> pd.DataFrame:
        return self._state(plan[is_eligible(plan)])

    def _state(self, plan: pd.DataFrame) -> pd.DataFrame:
        stamps = digests(plan.fingerprint) ^ self._salt
        bands = pd.Index(LOW_VALUE).get_indexer(plan.decision) + 1
        return pd.DataFrame({"stamp": stamps, "band": bands.astype(np.int8)}, pd.Index(plan.key, name="key"))

    def _of(self, keys: Any) -> pd.DataFrame:
        return self._marks.reindex(pd.Index(keys, name="key"), fill_value=0)
