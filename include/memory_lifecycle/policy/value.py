"""The `value` scorer. Nothing in it moves with the calendar: a user's clock stops while they are away."""

import numpy as np
import pandas as pd

from memory_lifecycle.config import Tenant

USE_WEIGHT = 3  # reads that one `used` is worth
ORIGIN_WEIGHT = 0.25  # of a read: being written only decides between records that nobody has read
HALF_USE = 1.5  # the activation that earns half of the term `use`, such as 7 reads spread over the last month
UNMEASURED = 0.5


def activation(records: pd.DataFrame) -> pd.Series:
    """The sum of (days since each read + 1)^-0.5, with the reads spread evenly from the origin to the last of them."""
    age = ((records.active_at - records.origin) / pd.Timedelta(days=1)).fillna(0).clip(lower=0)
    since_read = np.fmin(age, (records.active_at - records.last_read_at) / pd.Timedelta(days=1)).clip(lower=0)
    return ORIGIN_WEIGHT / np.sqrt(age + 1) + 2 * _weight(records) / (np.sqrt(age + 1) + np.sqrt(since_read + 1))


def idleness(signals: pd.DataFrame) -> pd.Series:
    """In days of searches that passed it over. A record that has been of use is given longer."""
    return signals.missed_days / np.sqrt(1 + _weight(signals))


def terms(signals: pd.DataFrame, tenant: Tenant) -> dict[str, pd.Series]:
    specific = tenant.weights["specificity"] * signals.specificity.fillna(UNMEASURED)
    fading = (tenant.prune_days / idleness(signals).clip(lower=tenant.prune_days)) ** 2
    return {
        "specificity": specific,
        "use": tenant.weights["use"] * signals.activation**2 / (signals.activation**2 + HALF_USE**2),
        "passed_over": specific * (fading - 1),
    }


def _weight(signals: pd.DataFrame) -> pd.Series:
    return signals.reads + (USE_WEIGHT - 1) * signals.uses
