"""When a record will be removed if nobody reads or searches for it again and nothing else changes."""

from collections.abc import Callable
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
from msgspec import Struct

from memory_lifecycle.config import Tenant
from memory_lifecycle.policy.decisions import decide

HORIZON_DAYS = 3650
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
MOMENTS = ["origin", "created", "last_accessed_at", "maybe_read_at", "spared_at"]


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
