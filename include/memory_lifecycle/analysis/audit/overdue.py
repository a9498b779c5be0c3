"""Records that are past their TTL and still in the store, each with the reason."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import Answers, Holds
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy.scorers import days_since
from memory_lifecycle.policy.scoring import with_traits
from memory_lifecycle.policy.ttl import Ttls, shortest


class Overdue(Struct, frozen=True):
    tenant: str
    record_id: str
    kind: str
    due: date
    days: int
    why: str  # legal_hold, grace, shadow_mode or not_removed


def overdue(tables: Tables) -> Iterator[Overdue]:
    """As of the last inventory's records, and today's date."""
    tenant, now = tables.settings, clock.now()
    holds, answers, ttls = Holds(tables, now), Answers(tables, now), Ttls(tables.catalog(), tenant)
    for batch in tables.catalog().batches():
        entries = with_traits(batch.filter(pc.field("gone").is_null()).to_pandas(), tenant)
        late = days_since(entries.origin, now) - shortest(ttls.join(entries))
        entries = answers.join(entries.assign(late=late)[late > 0])
        why = np.select(
            [holds.cover(entries), days_since(entries.spared_at, now) < tenant.grace_days],
            ["legal_hold", "grace"],
            "shadow_mode" if tenant.mode == "shadow" else "not_removed",
        )
        for row in entries.assign(why=why).itertuples():
            due = (now - row.late * clock.DAY).date()
            yield Overdue(tables.name, row.record_id, row.kind, due, int(row.late), row.why)
