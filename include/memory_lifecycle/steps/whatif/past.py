"""A tenant's past, as far as the lake knows it. Arrays run parallel to the catalog; times are seconds since 1970."""

from collections import deque
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.catalog import VANISHED, Catalog
from memory_lifecycle.lake.keys import Ints
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.usage.tally import FOREVER, NEVER, Tally
from memory_lifecycle.usage.totals import BEGINNING, RECENT, Meter, Usage

BY_POLICY = ("ttl", "sensitive_ttl", "volatile_ttl", "low_score", "reviewed")

Mask = NDArray[np.bool_]


def second(day: date) -> int:
    return int(clock.midnight(day).timestamp())


class Past:
    """From the day `first` on. `policy` says only whose calls count as usage."""

    def __init__(self, workspace: Workspace, catalog: Catalog, policy: Tenant, first: date) -> None:
        self._first = first
        self._meter = Meter(workspace.lake, workspace.name, policy, catalog)
        population = self._population = self._meter.population
        self.entries = pa.concat_tables(catalog.batches()).to_pandas()
        reason, heir = self.entries.gone_reason, population.heir
        self._successor = np.where(reason == "superseded", -1, heir)
        self._reissued = np.flatnonzero((reason == VANISHED) & (heir >= 0))

        # What real nights removed in this period is the candidate's to decide again, but nobody could read it since.
        self.out_of_reach = (reason.isin(BY_POLICY) & (heir < 0) & (population.gone > second(first))).to_numpy()
        gone = population.gone.astype(np.int64)
        self._gone = np.select([self.entries.erased.notna(), self.out_of_reach], [NEVER, FOREVER], gone)
        self._gone[self._reissued] = np.minimum(self._gone[self._reissued], population.created[heir[self._reissued]])

        self._reads, self._searches = Tally.empty(len(population)), Tally.empty(len(population))
        self._counted_until = BEGINNING

    def present(self, day: date) -> Mask:
        there: Mask = (self._population.created < second(day)) & (self._gone > second(day))
        return there

    def pass_on(self, values: Any, day: date) -> None:
        """A record that the service gave a new id on the day before is still the same record."""
        gone = self._gone[self._reissued]
        sources = self._reissued[(gone > second(day - clock.DAY)) & (gone <= second(day))]
        values[self._population.heir[sources]] = values[sources]

    def nights(self, last: date) -> Iterator[tuple[date, Usage]]:
        """Usage as of each midnight. It reads the history once, where `Meter.usage` would read a month a night."""
        earlier: deque[Any] = deque(maxlen=RECENT.days + 1)
        for day in clock.days_between(self._first - RECENT, last):
            self._count_until(clock.midnight(day))
            total = Tally(self._reads.count + self._searches.count, np.maximum(self._reads.last, self._searches.last))
            earlier.append(total.count.astype(np.int32))
            if day >= self._first:
                recent = Tally(total.count - earlier[0], total.last.copy())
                self._population.pass_on([total, recent], second(day))
                yield day, Usage(self._population.keys, total, recent, {}, 0.0, {})

    @cached_property
    def last_read(self) -> Ints:
        """Up to now, so ask only after `nights`."""
        return self._with_successors(self._reads)

    @cached_property
    def last_searched(self) -> Ints:
        """By a blind search."""
        return self._with_successors(self._searches)

    def _with_successors(self, tally: Tally) -> Ints:
        """Content that lives on under another id is in use when that is."""
        self._count_until(clock.now())
        last, sources = tally.last.copy(), np.flatnonzero(self._successor >= 0)
        while (later := last[self._successor[sources]] > last[sources]).any():
            last[sources[later]] = last[self._successor[sources[later]]]
        return last

    def _count_until(self, end: datetime) -> None:
        # To end at midnight itself would open the next day's files as well.
        for reads, searches in self._meter.evidence.between(self._counted_until, end - timedelta.resolution):
            self._population.count_reads(reads, self._reads)
            self._population.count_searches(searches[searches.blind], self._searches)
        self._counted_until = end
