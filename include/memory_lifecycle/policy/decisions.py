"""The decision table: the first rule that matches a record decides it."""

from datetime import datetime

import numpy as np
import pandas as pd

from memory_lifecycle.config import Tenant
from memory_lifecycle.model.rows import HOLDOUT, JUNK, OVER_BUDGET, RESTORED, UNREADABLE
from memory_lifecycle.policy import value
from memory_lifecycle.policy.scorers import by_kind, days_since, score, with_ages
from memory_lifecycle.policy.ttl import TTLS, shortest

MIN_COVERAGE = 0.9
REDUNDANT_ABOVE = 0.75
PRUNE_BAND, CONSOLIDATE_BAND, KEEP_BAND = range(3)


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
        ("keep", "not_idle", by_value & (band < KEEP_BAND) & (value.idleness(records) < max(1, tenant.min_idle_days))),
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
    days_ago = (as_of - last_gap_end) / pd.Timedelta(days=1)
    imagined = records.assign(
        idle_days=records.idle_days.clip(upper=days_ago),
        access_count=records.access_count + 1,
        recent_accesses=records.recent_accesses + (days_ago <= 30),
    )
    lifted = (_band(imagined, score(imagined, tenant), tenant) > band) | (days_ago < tenant.min_idle_days)
    return (band < KEEP_BAND) & (records.origin <= last_gap_end) & lifted


def disposal_of(records: pd.DataFrame, tenant: Tenant, archived: pd.Series | None = None) -> pd.Series:
    """What the policy asks for; `archived` outranks a kind's, not a record's own. Only mode `live` honours `delete`."""
    of_kind = by_kind(records, tenant, "disposal")
    of_kind = of_kind if archived is None else of_kind.mask(archived, "archive")
    return records.retention_policy.fillna(of_kind).mask(records.inherits_delete, "delete")
