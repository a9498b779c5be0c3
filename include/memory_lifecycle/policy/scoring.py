"""Gathers all that is known of a tenant's records at one moment, and puts it through the policy."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.catalog.overrides import Answers, Holds
from memory_lifecycle.catalog.screening import PERSONAL
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy.decisions import decide
from memory_lifecycle.policy.text_signals import SIGNALS
from memory_lifecycle.text.screen import VOLATILE
from memory_lifecycle.usage import coverage
from memory_lifecycle.usage.totals import Usage


def present_at(catalog: Catalog, as_of: datetime) -> Iterator[pa.Table]:
    """The inventory as of any moment. Erased records are in none."""
    gone = pc.field("gone")
    there = (pc.field("created") < as_of) & (gone.is_null() | (gone > as_of)) & pc.field("erased").is_null()
    return (batch.filter(there) for batch in catalog.batches())


def with_traits(entries: pd.DataFrame, tenant: Tenant) -> pd.DataFrame:
    """What a record's metadata and labels mean under a policy."""
    personal = entries.labels.str.contains("|".join(PERSONAL))
    return entries.assign(
        personal=personal,
        sensitive=entries.risky | personal,
        exposed=personal & (entries.actor.isna() | entries.actor.isin(tenant.screening.shared_actors)),
        volatile=entries.labels.str.contains(VOLATILE),
        confidence=entries.confidence.fillna(tenant.default_confidence),
    )


class Scoring:
    """`policy` is the tenant's own settings unless others are being tried."""

    def __init__(
        self,
        tables: Tables,
        trails: Sequence[str],
        as_of: datetime,
        usage: Usage,
        text_signals: pd.DataFrame,
        policy: Tenant | None = None,
    ) -> None:
        self._as_of, self._usage, self._text_signals = as_of, usage, text_signals
        self._tenant = tenant = policy or tables.settings
        self._holds, self._answers = Holds(tables, as_of), Answers(tables, as_of)
        self.coverage = coverage.measure(usage.days, trails, tenant.memory_id, as_of, tenant.prune_days)

    def decide(self, entries: pd.DataFrame) -> pd.DataFrame:
        text = self._text_signals.reindex(entries.key).fillna(0.0)
        records = self._answers.join(self._usage.join(with_traits(entries, self._tenant))).assign(
            held=self._holds.cover(entries),
            **{name: text[name].to_numpy() for name in SIGNALS},
        )
        known = 0.0 if self._usage.damaged else self.coverage.share  # a lost day lowers every count, however old it is
        return decide(records, self._tenant, self._as_of, known, self.coverage.last_gap_end)
