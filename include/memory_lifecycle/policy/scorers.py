"""Scores. Each built-in scorer is a sum of named terms, so that a score can be explained."""

import math
import pkgutil
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError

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
USE_WEIGHT = 3  # reads that one `used` is worth
ORIGIN_WEIGHT = 0.25  # of a read: being written only decides between records that nobody has read
HALF_USE = 1.5  # the activation that earns half of the term `use`, such as 7 reads spread over the last month
USUAL_SPECIFICITY = 0.5


def by_kind(records: pd.DataFrame, tenant: Tenant, setting: str) -> pd.Series:
    codes, kinds = pd.factorize(records.kind)
    return pd.Series(
        pd.Series([getattr(tenant.kinds[kind], setting) for kind in kinds]).array.take(codes), records.index
    )


def days_since(moments: pd.Series, as_of: datetime) -> pd.Series:
    return np.maximum((as_of - moments) / pd.Timedelta(days=1), 0)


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
        return value_terms(signals, tenant)
    if tenant.scorer not in PUBLISHED:
        return {tenant.scorer: _custom(signals, tenant.scorer)}
    return {name: tenant.weights[name] * term for name, term in PUBLISHED[tenant.scorer](signals, tenant).items()}


def score(signals: pd.DataFrame, tenant: Tenant) -> pd.Series:
    return sum(terms(signals, tenant).values())


class NoScorerError(RefusedError):
    code = "no_scorer"


def _custom(signals: pd.DataFrame, name: str) -> pd.Series:
    try:
        scorer = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise NoScorerError(f"the scorer {name} cannot be imported: {error}") from None
    if not callable(scorer):
        raise RefusedError(f"the scorer {name} is not a function")
    scores = scorer(signals[SIGNALS].fillna({"specificity": USUAL_SPECIFICITY}))
    if not isinstance(scores, pd.Series) or not scores.index.sort_values().equals(signals.index.sort_values()):
        raise RefusedError(f"the scorer {name} must return a Series with the index of the DataFrame it is given")
    scores = pd.to_numeric(scores, errors="coerce").astype(float).reindex(signals.index)
    if not np.isfinite(scores).all():
        raise RefusedError(f"the scorer {name} must return a finite number for every record")
    return scores


def activation(records: pd.DataFrame) -> pd.Series:
    """The sum of (days since each read + 1)^-0.5, with the reads spread evenly from the origin to the last of them."""
    age = np.fmax((records.active_at - records.origin) / pd.Timedelta(days=1), 0)
    since_read = np.maximum(np.fmin(age, (records.active_at - records.last_read_at) / pd.Timedelta(days=1)), 0)
    return ORIGIN_WEIGHT / np.sqrt(age + 1) + 2 * _weight(records) / (np.sqrt(age + 1) + np.sqrt(since_read + 1))


def idleness(signals: pd.DataFrame) -> pd.Series:
    """In days of searches that passed it over. A record that has been of use is given longer."""
    return signals.missed_days / np.sqrt(1 + _weight(signals))


def value_terms(signals: pd.DataFrame, tenant: Tenant) -> dict[str, pd.Series]:
    """Nothing in it moves with the calendar: a user's clock stops while they are away."""
    specific = tenant.weights["specificity"] * signals.specificity.fillna(USUAL_SPECIFICITY)
    fading = (tenant.prune_days / np.maximum(idleness(signals), tenant.prune_days)) ** 2
    return {
        "specificity": specific,
        "use": tenant.weights["use"] * signals.activation**2 / (signals.activation**2 + HALF_USE**2),
        "passed_over": specific * (fading - 1),
    }


def _weight(signals: pd.DataFrame) -> pd.Series:
    return signals.reads + (USE_WEIGHT - 1) * signals.uses
