"""Usage per record as of a moment. Old days are summed once and kept, so a night's cost does not grow with history."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage.evidence import SCOPE, Evidence
from memory_lifecycle.usage.ledger import Day, Ledger
from memory_lifecycle.usage.tally import NEVER, Population, Tally

RECENT = timedelta(days=30)
BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)
PRINCIPALS_NAMED = 5


@dataclass(frozen=True)
class Usage:
    keys: pd.Index
    total: Tally
    recent: Tally
    days: dict[date, Day]  # what the counts cover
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


class Meter:
    """Reads one tenant's usage off the access history."""

    def __init__(self, lake: Lake, name: str, tenant: Tenant, catalog: Catalog) -> None:
        self._checkpoints = lake.private("totals", name)
        self._tenant = tenant
        self.population = Population(catalog, lake.keyed)
        # Before the history is listed: an ingest that ends in between must not cover days that were not counted.
        self._days = Ledger(lake).days
        self.evidence = Evidence(lake, tenant)

    def usage(self, as_of: datetime, checkpoint: str) -> Usage:
        """`checkpoint` names the running totals to use: nights and replays move through time apart."""
        population, settled = self.population, clock.midnight((as_of - RECENT).date())
        total = self._settled(settled, f"{checkpoint}.parquet")
        self.count(settled, as_of - RECENT, total)
        recent = Tally.empty(len(population))
        searches = self.count(as_of - RECENT, as_of, recent, as_of)
        total.add(np.arange(len(population)), recent.count, recent.last)
        population.pass_on([total, recent], int(as_of.timestamp()))
        return Usage(population.keys, total, recent, self._days, *self._blindness(searches, as_of))

    def count(self, start: datetime, end: datetime, into: Tally, as_of: datetime | None = None) -> pd.DataFrame | None:
        """Adds a period's accesses to a tally. With `as_of`, returns its searches, counted by who asked for what."""
        kinds = []
        for reads, searches in ahead(self.evidence.between(start, end, as_of)):
            self.population.count_reads(reads, into)
            self.population.count_searches(searches[searches.blind], into)
            if as_of:
                kinds.append(
                    searches.groupby([*SCOPE, "blind"], dropna=False, sort=False).size().reset_index(name="count")
                )
        return pd.concat(kinds, ignore_index=True) if kinds else None

    def _blindness(self, searches: pd.DataFrame | None, as_of: datetime) -> tuple[float, dict[str, int]]:
        if searches is None or searches.empty:
            return 0.0, {}
        population = self.population
        searches = searches[population.searches_reaching(searches)]
        blind = searches[searches.blind]
        sizes = np.bincount(population.place[population.gone > as_of.timestamp()], minlength=len(population.places))
        shielded = {
            principal: int(sizes[population.places_reached(own)].sum())
            for principal, own in blind.groupby(blind.principal.astype("str").fillna("unknown"))
        }
        most = sorted(shielded.items(), key=lambda item: -item[1])[:PRINCIPALS_NAMED]
        return float(blind["count"].sum() / max(1, searches["count"].sum())), dict(most)

    def _settled(self, until: datetime, path: str) -> Tally:
        start, total = self._resume(until, path) or (BEGINNING, Tally.empty(len(self.population)))
        if start < until:
            self.count(start, until, total)
            table = pa.table({"key": self.population.keys.to_numpy(), "count": total.count, "last": total.last})
            metadata = {"until": until.isoformat(), "inputs": self._inputs(until)}
            self._checkpoints.write(path, parquet.encode(table.replace_schema_metadata(metadata)))
        return total

    def _resume(self, until: datetime, path: str) -> tuple[datetime, Tally] | None:
        """The stored totals, unless a late file, a setting or a backdated record has outdated them."""
        try:
            stored = parquet.read(self._checkpoints, path)
        except FileNotFoundError:
            return None
        start = datetime.fromisoformat(stored.schema.metadata[b"until"].decode())
        if start > until or stored.schema.metadata[b"inputs"].decode() != self._inputs(start):
            return None
        rows = self.population.keys.get_indexer(stored["key"].to_numpy())
        known, missed = rows >= 0, self.population.created < start.timestamp()
        missed[rows[known]] = False
        if missed.any():
            return None
        total = Tally.empty(len(self.population))
        total.add(rows[known], stored["count"].to_numpy()[known], stored["last"].to_numpy()[known])
        return start, total

    def _inputs(self, until: datetime) -> str:
        files = [paths for day, paths in sorted(self.evidence.files.items()) if day <= until.date()]
        return hashlib.sha256(
            repr((files, self._tenant.memory_id, self._tenant.ignore_principals)).encode()
        ).hexdigest()
