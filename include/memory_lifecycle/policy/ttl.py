"""The TTLs that a record is under."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.policy.scorers import by_kind

TTLS = ["ttl", "sensitive_ttl", "volatile_ttl"]  # each is also the reason for which a record expires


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
