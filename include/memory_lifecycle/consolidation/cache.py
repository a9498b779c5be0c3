"""Which records have been compared as they now are, so that a quiet night costs no model call."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from msgspec import Struct

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.groups import LOW_VALUE
from memory_lifecycle.lake.keys import Keys, digests
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import JUNK, SPARED, UNSCREENED, record_key

FILE = "marks.parquet"
COLUMNS = ["key", "fingerprint", "decision", "reason", "sensitive", "labels", "corrected"]


def is_eligible(plan: pd.DataFrame) -> pd.Series:
    """Never what is held, restored, exempt, junk, expiring or a correction, nor what is or may prove sensitive."""
    settled = plan.reason.isin([*SPARED, JUNK]) | plan.decision.isin(["expire", "review"])
    return ~(settled | plan.corrected.notna() | plan.sensitive | plan.labels.str.contains(UNSCREENED))


def salt(tenant: Tenant) -> int:
    """Of all that could give another answer about the same records."""
    settings = tenant.consolidation
    models = settings.model_id, settings.verify_model_id, settings.embedding_model_id
    return record_key(repr((models, tenant.models_name_junk)))


class Mark(Struct):
    key: int
    stamp: int  # of the record's content and the models
    band: int
    spared_in: int  # the key of a run's id


class ComparisonCache:
    def __init__(self, tables: Tables) -> None:
        self._table, self._salt = Table(Mark, tables.private("marks")), salt(tables.settings)
        try:
            marks = self._table.read(FILE).to_pandas()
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

    def save(self, plan: Iterable[pd.DataFrame], unfinished: Keys, spared: Keys, run_id: str) -> None:
        with self._table.writing(FILE) as append:
            for batch in plan:
                marks = self._state(batch[is_eligible(batch)])
                keys = marks.index
                marks["spared_in"] = self._of(keys).spared_in.mask(spared.find(keys) >= 0, record_key(run_id))
                marks.loc[unfinished.find(keys) >= 0, "stamp"] = 0
                append(marks.reset_index())

    def _state(self, plan: pd.DataFrame) -> pd.DataFrame:
        stamps = digests(plan.fingerprint) ^ self._salt
        bands = pd.Index(LOW_VALUE).get_indexer(plan.decision) + 1
        return pd.DataFrame({"stamp": stamps, "band": bands}, pd.Index(plan.key, name="key"))

    def _of(self, keys: Any) -> pd.DataFrame:
        return self._marks.reindex(pd.Index(keys, name="key"), fill_value=0)
