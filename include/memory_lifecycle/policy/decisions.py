"""The decision table: the first rule that matches a record decides it."""

from collections.abc import Callable
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.model.rows import HOLDOUT, JUNK, OVER_BUDGET, RESTORED, UNREADABLE
from memory_lifecycle.policy import scorers
from memory_lifecycle.policy.scorers import by_kind, days_since, score, with_ages

MIN_COVERAGE = 0.9
REDUNDANT_ABOVE = 0.75
PRUNE_BAND, CONSOLIDATE_BAND, KEEP_BAND = range(3)
TTLS = ["ttl", "sensitive_ttl", "volatile_ttl"]  # each is also the reason for which a record expires
HORIZON_DAYS = 3650
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
MOMENTS = ["origin", "created", "last_accessed_at", "maybe_read_at", "spared_at"]


def decide(
    records: pd.DataFrame,
    tenant: Tenant,
    as_of: datetime,
    coverage: float,
    last_gap_end: datetime,
    lost_recent_reads: bool = False,
) -> pd.DataFrame:
    """Adds `score`, `decision`, `reason` and `disposal` to entries that carry their usage, TTLs and standing."""
    records = with_ages(records, as_of)
    scores = score(records, tenant)
    band = _band(records, scores, tenant)
    age = records.age_days
    unknown = _kept_by_an_unseen_access(records, band, tenant, as_of, last_gap_end) | (
        round(coverage, 9) < MIN_COVERAGE
    )

    is_new = days_since(records.created, as_of) < tenant.min_idle_days
    is_prunable, by_value = by_kind(records, tenant, "prune").astype(bool), tenant.scorer == "value"
    expendable = is_prunable & ~(days_since(records.maybe_read_at, as_of) < tenant.min_idle_days)
    is_due = expendable & ~is_new & (age >= tenant.min_idle_days) & (not lost_recent_reads)

    overriding = [
        ("keep", "legal_hold", records.held),
        ("keep", "grace", days_since(records.spared_at, as_of) < tenant.grace_days),
        ("keep", UNREADABLE, records["size"] == 0),
        *(("expire", reason, age > records[reason]) for reason in TTLS),
        ("expire", "reviewed", records.condemned),
        ("review", "sensitive", records.exposed | (records.sensitive & (age > tenant.sensitive_days))),
        ("keep", RESTORED, records.pinned),
    ]
    rules = [
        *overriding,
        ("prune", JUNK, is_due & records.junk & by_value),
        ("prune", OVER_BUDGET, is_due & records.over_budget),
        ("keep", "recent", is_new | (records.idle_days < tenant.min_idle_days)),
        ("keep", "usage_unknown", unknown),
        (
            "keep",
            "not_idle",
            by_value & (band < KEEP_BAND) & (scorers.idleness(records) < max(1, tenant.min_idle_days)),
        ),
        ("prune", "low_score", (band == PRUNE_BAND) & is_prunable),
        ("consolidate", "low_value", band < KEEP_BAND),
        ("keep", "useful", np.ones(len(records), bool)),
    ]
    decisions, reasons, matches = zip(*rules, strict=True)
    first = np.argmax(np.array(matches, bool), axis=0)
    decision, reason = (pd.Series(pd.array(names, "str").take(first), records.index) for names in (decisions, reasons))
    is_exempt = records.holdout & (first >= len(overriding))
    return records.assign(
        score=scores,
        ttl_days=shortest(records),
        decision=decision.mask(is_exempt, "keep"),
        reason=reason.mask(is_exempt, HOLDOUT),
        would_prune=records.would_prune.fillna(reason.where(is_exempt & (decision == "prune"))),
        disposal=disposal_of(records, tenant, reason.isin([JUNK, OVER_BUDGET])),
        expendable=expendable & (first >= len(overriding)),
    )


def _band(records: pd.DataFrame, scores: pd.Series, tenant: Tenant) -> pd.Series:
    scores = scores.round(9)  # a sum that lands on a bound must not slip below it
    middle = scores < tenant.consolidate_below
    if tenant.scorer == "four_signal":  # its middle band includes the upper bound
        middle = scores <= tenant.consolidate_below
    if tenant.scorer == "retention":
        middle |= records.redundancy > REDUNDANT_ABOVE
    low = scores < tenant.threshold
    return pd.Series(np.select([low, middle], [PRUNE_BAND, CONSOLIDATE_BAND], KEEP_BAND), records.index)


def _kept_by_an_unseen_access(
    records: pd.DataFrame, band: pd.Series, tenant: Tenant, as_of: datetime, last_gap_end: datetime
) -> pd.Series:
    """Would one access at the end of the last uncovered day have lifted a low-value record out of its band?"""
    at_stake = (band < KEEP_BAND) & (records.origin <= last_gap_end)
    if not at_stake.any():
        return at_stake
    days_ago = (as_of - last_gap_end) / pd.Timedelta(days=1)
    imagined = records.assign(
        idle_days=np.minimum(records.idle_days, days_ago),
        access_count=records.access_count + 1,
        recent_accesses=records.recent_accesses + (days_ago <= 30),
    )
    lifted = (_band(imagined, score(imagined, tenant), tenant) > band) | (days_ago < tenant.min_idle_days)
    return at_stake & lifted


def disposal_of(records: pd.DataFrame, tenant: Tenant, archived: pd.Series | None = None) -> pd.Series:
    """What the policy asks for; `archived` outranks a kind's, not a record's own. Only mode `live` honours `delete`."""
    of_kind = by_kind(records, tenant, "disposal")
    of_kind = of_kind if archived is None else of_kind.mask(archived, "archive")
    return records.retention_policy.fillna(of_kind).mask(records.inherits_delete, "delete")


class Ttls:
    """A TTL that the config names binds its kind's content in any form. A default one binds only the record itself."""

    def __init__(self, catalog: Catalog, tenant: Tenant) -> None:
        self._tenant = tenant
        self._named = {kind: own.named_ttl_days for kind, own in tenant.kinds.items() if own.named_ttl_days}
        self._distilled = self._of_distilled(catalog) if self._named.keys() & {"episode", "summary"} else {}

    def join(self, records: pd.DataFrame) -> pd.DataFrame:
        """Adds `pinned`, and a column of days for each of `TTLS`: NaN where there is none."""
        pinned = records.restored.notna() & ~records.restored_in_bulk
        named, usual = (by_kind(records, self._tenant, name).astype(float) for name in ("named_ttl_days", "ttl_days"))
        own = named.where(pinned, usual)
        return records.assign(
            pinned=pinned,
            ttl=np.fmin(own, records.record_id.map(self._distilled)) if self._distilled else own,
            sensitive_ttl=np.where(records.sensitive, self._tenant.sensitive_ttl_days or np.nan, np.nan),
            volatile_ttl=np.where(records.volatile, self._tenant.volatile_ttl_days or np.nan, np.nan),
        )

    def _of_distilled(self, catalog: Catalog) -> dict[str, int]:
        """By record id, the shortest named TTL of what it was distilled from."""
        sources = catalog.columns("record_id", "kind", "gone_reason", where=pc.field("gone_reason") == "distilled")
        if sources.empty:
            return {}
        lineage, days = Lineage(catalog), dict[str, int]()
        for kind in sorted(self._named, key=self._named.__getitem__, reverse=True):
            days |= dict.fromkeys(lineage.made_from(sources.record_id[sources.kind == kind]), self._named[kind])
        return days


def shortest(records: pd.DataFrame) -> pd.Series:
    return np.fmin(records.ttl, np.fmin(records.sensitive_ttl, records.volatile_ttl))


class Removal(Struct, frozen=True):
    date: date
    reason: str


def forecast(
    record: pd.DataFrame, tenant: Tenant, now: datetime, held: Callable[[pd.Series], pd.Series]
) -> list[Removal]:
    """The first day of pruning and of expiry. It puts the record, a day older each time, through the policy."""
    horizon = max(HORIZON_DAYS, int(record.ttl.fillna(0).iloc[0]) + 1)
    ahead = pd.Series(pd.to_timedelta(np.arange(horizon), "D"))
    days = record.iloc[np.zeros(horizon, int)].reset_index(drop=True)
    days = days.assign(held=held(now + ahead), **{name: days[name] - ahead for name in MOMENTS})
    days.loc[days.last_accessed_at < now - pd.Timedelta(days=30), "recent_accesses"] = 0
    decided = decide(days, tenant, now, coverage=1.0, last_gap_end=LONG_AGO)
    firsts = decided[decided.decision.isin(["prune", "expire"])].drop_duplicates("decision")
    return [Removal((now + ahead[day]).date(), reason) for day, reason in firsts.reason.items()]
