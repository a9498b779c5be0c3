"""The decision table: the first rule that matches a record decides it."""

from datetime import datetime

import numpy as np
import pandas as pd

from memory_lifecycle.config import Tenant
from memory_lifecycle.policy.scorers import days_since, score, with_ages

MIN_COVERAGE = 0.9
REDUNDANT_ABOVE = 0.75
PRUNE_BAND, CONSOLIDATE_BAND, KEEP_BAND = range(3)


def decide(
    records: pd.DataFrame, tenant: Tenant, as_of: datetime, coverage: float, last_gap_end: datetime
) -> pd.DataFrame:
    """Adds `score`, `decision`, `reason` and `disposal` to catalog entries that carry their usage and standing."""
    records = with_ages(records, as_of)
    scores = score(records, tenant)
    band = _band(records, scores, tenant)
    age = records.age_days
    unknown = _kept_by_an_unseen_access(records, band, tenant, as_of, last_gap_end) | (
        round(coverage, 9) < MIN_COVERAGE
    )

    rules = [
        ("keep", "legal_hold", records.held),
        ("keep", "grace", days_since(records.spared_at, as_of) < tenant.grace_days),
        *(("expire", reason, age > days) for reason, days in ttl_days(records, tenant).items()),
        ("expire", "reviewed", records.condemned),
        ("review", "sensitive", records.exposed | (records.sensitive & (age > tenant.sensitive_days))),
        ("keep", "recent", np.fmin(days_since(records.created, as_of), records.idle_days) < tenant.min_idle_days),
        ("keep", "usage_unknown", unknown),
        ("prune", "low_score", (band == PRUNE_BAND) & by_kind(records, tenant, "prune").astype(bool)),
        ("consolidate", "low_value", band < KEEP_BAND),
        ("keep", "useful", np.ones(len(records), bool)),
    ]
    decisions, reasons, matches = zip(*rules, strict=True)
    first = np.argmax(np.array(matches, bool), axis=0)
    return records.assign(
        score=scores,
        decision=pd.array(decisions, "str").take(first),
        reason=pd.array(reasons, "str").take(first),
        disposal=disposal_of(records, tenant),
    )


def ttl_days(records: pd.DataFrame, tenant: Tenant) -> dict[str, pd.Series]:
    """Each TTL that a record is under, by its reason; NaN where there is none."""
    return {
        "ttl": by_kind(records, tenant, "ttl_days").astype(float),
        "sensitive_ttl": pd.Series(tenant.sensitive_ttl_days, records.index, float).where(records.sensitive),
        "volatile_ttl": pd.Series(tenant.volatile_ttl_days, records.index, float).where(records.volatile),
    }


def by_kind(records: pd.DataFrame, tenant: Tenant, setting: str) -> pd.Series:
    codes, kinds = pd.factorize(records.kind)
    return pd.Series(
        pd.Series([getattr(tenant.kinds[kind], setting) for kind in kinds]).array.take(codes), records.index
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
    days_ago = (as_of - last_gap_end) / pd.Timedelta(days=1)
    imagined = records.assign(
        idle_days=records.idle_days.clip(upper=days_ago),
        access_count=records.access_count + 1,
        recent_accesses=records.recent_accesses + (days_ago <= 30),
    )
    lifted = (_band(imagined, score(imagined, tenant), tenant) > band) | (days_ago < tenant.min_idle_days)
    return (band < KEEP_BAND) & (records.origin <= last_gap_end) & lifted


def disposal_of(records: pd.DataFrame, tenant: Tenant) -> pd.Series:
    """What the policy asks for. Only mode `live` honours `delete`."""
    own = records.retention_policy.fillna(by_kind(records, tenant, "disposal"))
    return own.mask(records.inherits_delete, "delete")
