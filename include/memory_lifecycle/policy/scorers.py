"""Scores. Each built-in scorer is a sum of named terms, so that a score can be explained."""

import math
import pkgutil
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.policy import value

Terms = dict[str, pd.Series]


# All that a scorer sees: nothing here is personal data.
SIGNALS = [
    "record_id",
    "kind",
    "age_days",
    "idle_days",
    "access_count",
    "recent_accesses",
    "confidence",
    "flagged",
    "density",
    "redundancy",
    "size",
    "specificity",
    "junk",
    "reads",
    "uses",
    "activation",
    "missed_days",
]


def by_kind(records: pd.DataFrame, tenant: Tenant, setting: str) -> pd.Series:
    codes, kinds = pd.factorize(records.kind)
    return pd.Series(
        pd.Series([getattr(tenant.kinds[kind], setting) for kind in kinds]).array.take(codes), records.index
    )


def days_since(moments: pd.Series, as_of: datetime) -> pd.Series:
    return ((as_of - moments) / pd.Timedelta(days=1)).clip(lower=0)


def with_ages(records: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    """With no access, a record has been idle since its origin."""
    age = days_since(records.origin, as_of)
    return records.assign(age_days=age, idle_days=np.fmin(age, days_since(records.last_accessed_at, as_of)))


def decay(signals: pd.DataFrame, tenant: Tenant) -> Terms:
    rate = -math.log(tenant.threshold) / tenant.prune_days
    return {
        "age": np.exp(-rate * signals.age_days),
        "idle": np.exp(-rate * signals.idle_days),
        "accesses": (signals.access_count / 50).clip(upper=1),
    }


def four_signal(signals: pd.DataFrame, tenant: Tenant) -> Terms:
    return {
        "idle": (1 - signals.idle_days / 30).clip(lower=0),
        "accesses": (signals.access_count / 10).clip(upper=1),
        "density": signals.density,
        "compliance": 1.0 - signals.flagged,
    }


def retention(signals: pd.DataFrame, tenant: Tenant) -> Terms:
    return {
        "age": (1 - signals.age_days / 90).clip(lower=0),
        "accesses": (signals.recent_accesses / 10).clip(upper=1),
        "confidence": signals.confidence,
        "redundancy": -signals.redundancy,
    }


PUBLISHED: dict[str, Callable[[pd.DataFrame, Tenant], Terms]] = {
    "decay": decay,
    "four_signal": four_signal,
    "retention": retention,
}
BUILT_IN = ("value", *PUBLISHED)


def terms(signals: pd.DataFrame, tenant: Tenant) -> Terms:
    """The weighted terms that add up to the score."""
    if tenant.scorer == "value":
        return value.terms(signals, tenant)
    if tenant.scorer not in PUBLISHED:
        return {tenant.scorer: _custom(signals, tenant.scorer)}
    return {name: tenant.weights[name] * term for name, term in PUBLISHED[tenant.scorer](signals, tenant).items()}


def score(signals: pd.DataFrame, tenant: Tenant) -> pd.Series:
    return sum(terms(signals, tenant).values())


def _custom(signals: pd.DataFrame, name: str) -> pd.Series:
    try:
        scorer = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise RefusedError(f"the scorer {name} cannot be imported: {error}") from None
    if not callable(scorer):
        raise RefusedError(f"the scorer {name} is not a function")
    scores = scorer(signals[SIGNALS].fillna({"specificity": value.UNMEASURED}))
    if not isinstance(scores, pd.Series) or not scores.index.sort_values().equals(signals.index.sort_values()):
        raise RefusedError(f"the scorer {name} must return a Series with the index of the DataFrame it is given")
    scores = pd.to_numeric(scores, errors="coerce").astype(float).reindex(signals.index)
    if not np.isfinite(scores).all():
        raise RefusedError(f"the scorer {name} must return a finite number for every record")
    return scores
