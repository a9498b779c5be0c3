"""Usage per record as of a moment. Old days are summed once and kept, so a night's cost does not grow with history."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import NEVER
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage.cloudtrail import masked
from memory_lifecycle.usage.evidence import SCOPE, Evidence
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Day, Ledger
from memory_lifecycle.usage.tally import RecordIndex, Tally

RECENT = timedelta(days=30)
PRINCIPALS_NAMED = 5


class Total(Struct):
    key: int
    count: int
    last: int


@dataclass(frozen=True)
class Usage:
    keys: pd.Index
    total: Tally
    recent: Tally
    days: dict[date, Day]  # what the counts cover
    damaged: list[date]  # and the days that they should cover, but that `access` has lost
    blind_share: float  # of the last 30 days' searches
    shielding: dict[str, int]

    def join(self, records: pd.DataFrame) -> pd.DataFrame:
        rows = self.keys.get_indexer(records.key)
        last = self.total.last[rows]
        last_accessed_at = pd.Series(last.astype("datetime64[s]"), records.index).where(last != NEVER)
        return records.assign(
            access_count=self.total.count[rows],
            recent_accesses=self.recent.count[rows],
            last_accessed_at=last_accessed_at.dt.tz_localize(UTC).dt.as_unit("us"),
        )


class UsageCounter:
    """Reads one tenant's usage off the access history."""

    def __init__(self, tables: Tables, tenant: Tenant, catalog: Catalog) -> None:
        self._checkpoints, self._tenant = Table(Total, tables.private("totals")), tenant
        self._keyed = tables.lake.keyed
        self.index = RecordIndex(catalog, self._keyed)
        # Before the history is listed: an ingest that ends in between must not cover days that were not counted.
        ledger = Ledger(tables.lake)
        history = History(tables.lake, ledger)
        self.days, self.damaged = ledger.days, history.damaged
        self.evidence = Evidence(tables.lake, history, tenant)

    def usage(self, as_of: datetime, checkpoint: str) -> Usage:
        """`checkpoint` names the running totals to use: nights and replays move through time apart."""
        index, settled = self.index, clock.midnight((as_of - RECENT).date())
        total = self._settled(settled, f"{checkpoint}.parquet")
        self.count(settled, as_of - RECENT, total)
        recent = Tally.empty(len(index))
        searches = self.count(as_of - RECENT, as_of, recent, as_of)
        total.add(np.arange(len(index)), recent.count, recent.last)
        index.pass_on([total, recent], int(as_of.timestamp()))
        return Usage(index.keys, total, recent, self.days, self.damaged, *self._blindness(searches, as_of))

    def count(self, start: datetime, end: datetime, into: Tally, as_of: datetime | None = None) -> pd.DataFrame | None:
        """Adds a period's accesses to a tally. With `as_of`, returns its searches, counted by who asked for what."""
        kinds = []
        for reads, searches in ahead(self.evidence.between(start, end, as_of)):
            self.index.count_reads(reads, into)
            self.index.count_searches(searches[searches.blind], into)
            if as_of:
                kinds.append(
                    searches.groupby([*SCOPE, "blind"], dropna=False, sort=False).size().reset_index(name="count")
                )
        return pd.concat(kinds, ignore_index=True) if kinds else None

    def _blindness(self, searches: pd.DataFrame | None, as_of: datetime) -> tuple[float, dict[str, int]]:
        if searches is None or searches.empty:
            return 0.0, {}
        index = self.index
        searches = searches[index.searches_reaching(searches)]
        blind = searches[searches.blind]
        sizes = np.bincount(index.place[index.gone > as_of.timestamp()], minlength=len(index.places))
        shielded = {
            masked(principal, self._keyed): int(sizes[index.places_reached(own)].sum())
            for principal, own in blind.groupby(blind.principal.astype("str").fillna("unknown"))
        }
        most = sorted(shielded.items(), key=lambda item: -item[1])[:PRINCIPALS_NAMED]
        return float(blind["count"].sum() / max(1, searches["count"].sum())), dict(most)

    def _settled(self, until: datetime, path: str) -> Tally:
        start, total = self._resume(until, path) or (clock.EPOCH, Tally.empty(len(self.index)))
        if start < until:
            self.count(start, until, total)
            table = pa.table({"key": self.index.keys.to_numpy(), "count": total.count, "last": total.last})
            metadata = {"until": until.isoformat(), "inputs": self._inputs(until)}
            self._checkpoints.folder.write(path, parquet.encode(table.replace_schema_metadata(metadata)))
        return total

    def _resume(self, until: datetime, path: str) -> tuple[datetime, Tally] | None:
        """The stored totals, unless a late file, a setting or a backdated record has outdated them."""
        try:
            stored = self._checkpoints.read(path)
        except (FileNotFoundError, DamagedError):
            return None
        start = datetime.fromisoformat(stored.schema.metadata[b"until"].decode())
        if start > until or stored.schema.metadata[b"inputs"].decode() != self._inputs(start):
            return None
        rows = self.index.keys.get_indexer(stored["key"].to_numpy())
        known, missed = rows >= 0, self.index.created < start.timestamp()
        missed[rows[known]] = False
        if missed.any():
            return None
        total = Tally.empty(len(self.index))
        total.add(rows[known], stored["count"].to_numpy()[known], stored["last"].to_numpy()[known])
        return start, total

    def _inputs(self, until: datetime) -> str:
        files = [paths for day, paths in sorted(self.evidence.files.items()) if day <= until.date()]
        return hashlib.sha256(
            repr((files, self._tenant.memory_id, self._tenant.ignore_principals)).encode()
        ).hexdigest()
