"""Usage per record as of a moment. Old days are summed once and kept, so a night's cost does not grow with history."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.keys import FOREVER, NEVER
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import ahead
from memory_lifecycle.usage import bases, coverage
from memory_lifecycle.usage.accesses import Accesses
from memory_lifecycle.usage.bases import Bases, LostBaseError, Total
from memory_lifecycle.usage.cloudtrail import masked
from memory_lifecycle.usage.coverage import Coverage
from memory_lifecycle.usage.evidence import SCOPE
from memory_lifecycle.usage.sources import log_name
from memory_lifecycle.usage.tally import DAY_SECONDS, SLICE, RecordIndex, Small, Tallies, Tally

RECENT = timedelta(days=30)
PRINCIPALS_NAMED = 5


@dataclass(frozen=True)
class Usage:
    counter: "UsageCounter"
    total: Tallies
    recent: Small  # accesses in the last 30 days
    active: Small  # when each record's owner was last seen
    blind_share: float = 0.0  # of the last 30 days' searches
    shielding: dict[str, int] = field(default_factory=dict)

    def join(self, records: pd.DataFrame) -> pd.DataFrame:
        rows, (reads, uses, blind, missed) = self.counter.index.keys.find(records.key), self.total

        def moments(seconds: Small) -> pd.Series:
            known = np.where(seconds == NEVER, np.datetime64("NaT", "us"), seconds.astype("datetime64[s]"))
            return pd.Series(pd.DatetimeIndex(known, tz=UTC), records.index)

        # Searches are matched to where a record lies now, so its use before a move is unknown.
        accessed = moments(np.maximum(reads.last[rows], blind.last[rows]))
        return records.assign(
            access_count=reads.count[rows].astype(int) + blind.count[rows],
            recent_accesses=self.recent[rows].astype(int),
            last_accessed_at=accessed.where(accessed > records.moved, records.moved).fillna(accessed),
            reads=reads.count[rows].astype(int),
            uses=uses.count[rows].astype(int),
            last_read_at=moments(reads.last[rows]),
            missed_days=missed.count[rows].astype(int),
            active_at=moments(self.active[rows]),
        )


class UsageCounter:
    """Reads one tenant's usage off the access history."""

    def __init__(self, tables: Tables, tenant: Tenant, catalog: Catalog, accesses: Accesses | None = None) -> None:
        self._checkpoints, self._tenant = Table(Total, tables.private("totals")), tenant
        self._keyed, self._trails = tables.lake.keyed, tables.registry.config.trails_of(tenant)
        self.index = RecordIndex(catalog, self._keyed)
        accesses = accesses or Accesses(tables.lake)
        self._history, self._ledger, self._days = accesses.history, accesses.ledger, accesses.ledger.days
        self._logs = list(map(log_name, tables.registry.config.usage_logs))
        self.damaged: list[date] = self._history.damaged  # the days that `access` has lost
        self.has_logs = bool(self._logs) and any(self._history.paths(day, "log") for day in self._history.files)
        self._accesses, self._evidence = accesses, accesses.about(tenant, self.index)
        self._access_days = tables.registry.config.retention.access_days
        self._bases, self.horizon = Bases(tables.lake, tables.registration.id), self._history.horizon
        self.lost: LostBaseError | None = None
        self._since = date.min  # earlier days are in the ledger, but not in this tenant's counts
        if self.horizon:
            try:
                self._since = bases.since(self._base(self.horizon))
            except LostBaseError as error:
                self.lost, self._since = error, date.max
            self._days = {day: known for day, known in self._days.items() if day >= self._since}
        self._view = coverage.TrailView(self._days, self._trails, tenant.memory_id)

    def coverage(self, as_of: datetime, window: int) -> Coverage:
        found = coverage.measure(self._view, as_of, window, self._evidence.shows_search)
        if not found.is_proved and as_of.date() < clock.today():  # the proof may have lain in a dropped day
            self._require_kept(as_of, timedelta(days=window + 1))
        first_judged = found.last_day - timedelta(days=window - 1)
        if unread := coverage.unread_days(self._ledger, self._trails, self.horizon or date.min, first_judged):
            return replace(found, share=0.0, unread_days=len(unread))  # any record may have been read on those
        return found

    def has_lost_reads(self, first: date, last: date) -> bool:
        """Of those days, has `access` lost one, or was a usage log not read whole?"""
        logged = (self._days[day] for day in clock.days_between(first, last) if day in self._days)
        is_cut = any(day.unread_in.get(log) for day in logged for log in self._logs)
        return is_cut or any(first <= day <= last for day in self.damaged)

    def visitors(self, since: datetime, as_of: datetime) -> set[str]:
        """A hit that scores too low to be a read is still a sign of its user."""
        evidence = self._accesses.about(self._tenant.model_copy(update={"min_read_score": 0.0}), self.index)
        return self.index.visitors(ahead(evidence.between(since, as_of, as_of)))

    def beginning(self, as_of: datetime) -> tuple[datetime, Tallies]:
        """Where counting starts for the usage as of that moment, and the totals until then."""
        self._require_kept(as_of, RECENT)
        if not self.horizon:
            return clock.EPOCH, Tallies.empty(len(self.index))
        total = Tallies.empty(len(self.index)) if self.lost else self._tallies([self._base(self.horizon)])[0]
        return clock.midnight(self.horizon), total

    def usage(self, as_of: datetime, checkpoint: str) -> Usage:
        """`checkpoint` names the running totals to use: nights and replays move through time apart."""
        self._require_kept(as_of, RECENT)
        if checkpoint == "live" and (day := self._history.next_horizon(as_of.date(), self._access_days)):
            self._advance_base(day, as_of)
        settled = clock.midnight((as_of - RECENT).date())
        total = self._settled(settled, f"{checkpoint}.parquet", as_of)
        self.count(settled, as_of - RECENT, total)
        older = total.accesses
        blind_share, shielding = self._blindness(self.count(as_of - RECENT, as_of, total, as_of), as_of)
        return replace(self.inherited(total, older, as_of), blind_share=blind_share, shielding=shielding)

    def inherited(self, total: Tallies, older: Small, as_of: datetime) -> Usage:
        """Passes `total` on to the heirs, in place. `older` has the accesses up to 30 days before."""
        now, recent = int(as_of.timestamp()), Tally(total.accesses - older, np.zeros_like(older))
        self.index.pass_on([total.reads, total.uses, total.blind, recent], now)
        # An heir was not passed over before the last access that it inherits.
        days = total.missed.last // DAY_SECONDS - np.minimum(total.missed.last, total.last_access) // DAY_SECONDS
        np.minimum(total.missed.count, days, out=total.missed.count)
        return Usage(self, total, recent.count, self.index.last_active(total, now))

    def count(self, start: datetime, end: datetime, into: Tallies, as_of: datetime | None = None) -> Any:
        """Adds the next period's accesses. With `as_of`, returns its searches, counted by who asked for what."""
        kinds, watched_since = [], self._view.last_gap_end(end)
        if watched_since >= start:  # any record may have been read in the gap
            into.missed.count[:] = 0
        for chunk in ahead(self._evidence.between(start, end, as_of)):
            self.index.count(chunk, into, int(watched_since.timestamp()))
            if as_of:
                grouped = chunk.searches.groupby([*SCOPE, "blind"], dropna=False, sort=False)
                kinds.append(grouped.size().reset_index(name="count"))
            if len(self.index) > SLICE:
                pa.default_memory_pool().release_unused()  # or the gaps between freed arrays add 50 MB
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

    def _require_kept(self, as_of: datetime, before: timedelta) -> None:
        if self.horizon and (as_of - before).date() < self.horizon:
            raise RefusedError(
                f"usage as of {as_of.date()} needs days that `retention.access_days` has dropped: `access` begins on "
                f"{self.horizon}. Choose a date from {self.horizon + before} on"
            )

    def _base(self, horizon: date) -> pa.Table:
        index = self.index
        lives_on = (index.gone == FOREVER) | (index.heir >= 0)
        is_old = index.created < clock.midnight(horizon).timestamp()
        return self._bases.at_horizon(horizon, is_needed=bool((lives_on & is_old).any()))

    def _advance_base(self, day: date, as_of: datetime) -> None:
        """Until the horizon has moved there, the next base is a checkpoint like any other."""
        if not (self.lost or any(damaged <= day for damaged in self.damaged) or self._history.has_horizon(day)):
            self._settled(clock.midnight(day), bases.base_path(day), as_of)

    def _settled(self, until: datetime, path: str, as_of: datetime) -> Tallies:
        start, total = self._resume(until, path) or self.beginning(as_of)
        if start < until:
            self.count(start, until, total)
            metadata = {"until": until.isoformat(), "inputs": self._inputs(until)}
            metadata |= {"since": str(self._since), "files": self._history.fingerprint(until.date())}
            if not self.lost:
                with self._checkpoints.writing(path, None, **metadata) as append:
                    for part in pa.table({"key": self.index.keys.values(), **_columns(total)}).to_batches(SLICE):
                        append(pa.table(part))
        return total

    def _resume(self, until: datetime, path: str) -> tuple[datetime, Tallies] | None:
        """The stored totals, unless a late file, a setting, a backdated record or a release has outdated them."""
        with dispensable():
            stored = self._checkpoints.open(path)
            start = datetime.fromisoformat(stored.metadata[b"until"].decode())
            is_in_range = start <= until and start.date() >= (self.horizon or date.min)
            if is_in_range and stored.metadata[b"inputs"].decode() == self._inputs(start):
                total, is_counted = self._tallies(stored.batches())
                return None if (~is_counted & (self.index.created < start.timestamp())).any() else (start, total)
        return None

    def _tallies(self, stored: Iterable[pa.Table]) -> tuple[Tallies, Any]:
        """With the records that they have a row for."""
        total, is_counted = Tallies.empty(len(self.index)), np.zeros(len(self.index), bool)
        for batch in stored:
            rows = self.index.keys.find(batch["key"].to_numpy())
            known = rows >= 0
            is_counted[rows[known]] = True
            for name, values in _columns(total).items():
                values[rows[known]] = batch[name].to_numpy()[known]
        total.missed.count[self.index.origin >= total.missed.last] = 0  # it has had new text since
        return total, is_counted

    def _inputs(self, until: datetime) -> str:
        files = self._since, self._history.fingerprint(until.date())
        settings = self._tenant.memory_id, self._tenant.ignore_principals, self._tenant.min_read_score
        return hashlib.sha256(repr((files, settings, self._view.last_gap_end(until))).encode()).hexdigest()


def _columns(total: Tallies) -> dict[str, Small]:
    return {f"{name}_{part}": values for name, tally in total._asdict().items() for part, values in vars(tally).items()}
