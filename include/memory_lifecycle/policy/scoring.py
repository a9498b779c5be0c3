"""Gathers all that is known of a tenant's records at one moment, and puts it through the policy."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.catalog.overrides import Answers, Holds
from memory_lifecycle.catalog.packs import IS_PACK
from memory_lifecycle.catalog.screening import PERSONAL
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.holdout import in_holdout
from memory_lifecycle.policy import worth
from memory_lifecycle.policy.decisions import Ttls, decide
from memory_lifecycle.policy.scorers import activation
from memory_lifecycle.policy.text_signals import NO_SIGNALS, SIGNALS
from memory_lifecycle.policy.worth import UNMEASURED
from memory_lifecycle.text.screen import VOLATILE
from memory_lifecycle.usage.totals import Usage


def present_at(catalog: Catalog, as_of: datetime) -> Iterator[pa.Table]:
    """The inventory as of any moment. Erased records are in none, and packed ones stand for their packs."""
    gone = pc.field("gone")
    there = (pc.field("created") < as_of) & (gone.is_null() | (gone > as_of)) & pc.field("erased").is_null()
    return (batch.filter(there & ~IS_PACK) for batch in catalog.batches())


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


def with_holdout(entries: pd.DataFrame, tenant: Tenant) -> pd.DataFrame:
    users = entries.actor.dropna().unique() if tenant.holdout else ()
    return entries.assign(holdout=entries.actor.isin([user for user in users if in_holdout(user, tenant.holdout)]))


class Texts(NamedTuple):
    """What was measured of the records' texts, by record key."""

    signals: pd.DataFrame = NO_SIGNALS
    worth: pd.DataFrame = UNMEASURED


class Scoring:
    """`policy` is the tenant's own settings unless others are being tried."""

    def __init__(
        self, tables: Tables, as_of: datetime, usage: Usage, texts: Texts, policy: Tenant | None = None
    ) -> None:
        self._as_of, self._usage, self._texts = as_of, usage, texts
        self._tenant = tenant = policy or tables.settings
        self._holds, self._answers = Holds(tables, as_of), Answers(tables, as_of)
        self._ttls, self._over_budget = Ttls(tables.catalog(), tenant), Keys.of([])
        self.coverage = usage.counter.coverage(as_of, tenant.prune_days)
        # A lost day lowers every count, however old it is.
        self.known_share = 0.0 if usage.counter.damaged else self.coverage.share
        recently = (as_of - timedelta(days=tenant.min_idle_days)).date()
        self.lost_recent_reads = usage.counter.has_lost_reads(recently, as_of.date())

    def weigh(self, batches: Iterable[pd.DataFrame]) -> None:
        """A budget needs all of the records before one can be decided. Without a budget, none is read."""
        if budget := self._tenant.max_records_per_user:
            own = (batch[~batch.actor.isin(self._tenant.screening.shared_actors)] for batch in batches)
            self._over_budget = over_budget(map(self.decide, filter(len, own)), budget)

    def decide(self, entries: pd.DataFrame) -> pd.DataFrame:
        """`entries` may have `would_prune`, from an earlier night of the holdout."""
        tenant, signals = self._tenant, self._texts.signals.reindex(entries.key).fillna(0.0)
        specificity, junk = worth.of(self._texts.worth, entries.key)
        records = self._ttls.join(with_holdout(with_traits(entries, tenant), tenant))
        records = self._answers.join(self._usage.join(records)).assign(
            held=self._holds.cover(entries),
            **{name: signals[name].to_numpy() for name in SIGNALS},
            specificity=specificity,
            junk=junk,
            activation=activation,
            # Where agents log their searches, a blind one has lost its line, which may have named any record in reach.
            maybe_read_at=itemgetter("last_accessed_at" if self._usage.counter.has_logs else "last_read_at"),
            over_budget=self._over_budget.find(entries.key) >= 0,
            would_prune=entries.get("would_prune", pd.Series(None, entries.index, "str")),
        )
        return decide(
            records, tenant, self._as_of, self.known_share, self.coverage.last_gap_end, self.lost_recent_reads
        )


def over_budget(batches: Iterable[pd.DataFrame], budget: int) -> Keys:
    """From all of a tenant's records, decided as if there were no budget.

    Those that must stay take their places first, and the rest compete by score. A new record competes too, and waits
    if it loses: were it given a place, a talkative fortnight would push out all that came before.
    A restored record takes no other's place: if it must stay it is not counted, and otherwise it comes last.
    """
    users: dict[str, int] = {}
    parts = [np.empty(0, [("user", "i4"), ("competes", "?"), ("score", "f8"), ("origin", "i8"), ("key", "i8")])]
    for decided in batches:
        staying = decided[decided.actor.notna() & (decided.decision != "expire") & decided.would_prune.isna()]
        staying = staying[(staying.decision != "prune") & (staying.restored.isna() | staying.expendable)]
        codes, actors = pd.factorize(staying.actor)
        user = np.array([users.setdefault(actor, len(users)) for actor in actors], int)[codes]
        score = staying.score.mask(staying.restored.notna(), -np.inf)
        columns = [user, staying.expendable, -score, -staying.origin.astype("int64"), staying.key]
        parts.append(np.rec.fromarrays(columns, parts[0].dtype))
    records = np.concatenate(parts)
    records = records[np.lexsort([records[name] for name in reversed(records.dtype.names or ())])]
    place = np.arange(len(records)) - records["user"].searchsorted(records["user"])
    return Keys(records["key"][records["competes"] & (place >= budget)])
