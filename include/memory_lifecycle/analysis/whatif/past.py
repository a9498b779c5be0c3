"""A tenant's past, as far as the lake knows it. Arrays run parallel to the catalog; times are seconds since 1970."""

from collections import deque
from collections.abc import Iterator
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from memory_lifecycle import clock
from memory_lifecycle.catalog.lineage import walk
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import FOREVER, NEVER, Ints
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PRUNED, VANISHED
from memory_lifecycle.usage.history import describe_loss
from memory_lifecycle.usage.tally import Tally
from memory_lifecycle.usage.totals import RECENT, Usage, UsageCounter

BY_POLICY = ("ttl", "sensitive_ttl", "volatile_ttl", "reviewed", *PRUNED)

Mask = NDArray[np.bool_]


def second(day: date) -> int:
    return int(clock.midnight(day).timestamp())


class Past:
    """From the day `first` on. `policy` says only what counts as usage."""

    def __init__(self, tables: Tables, catalog: Catalog, policy: Tenant, first: date) -> None:
        self._first = first
        self._counter = UsageCounter(tables, policy, catalog)
        if damaged := self._counter.damaged:  # their reads would look like no regret
            raise RefusedError(describe_loss(damaged, "no policy can be judged"))
        if self._counter.lost:
            raise self._counter.lost
        self.horizon = self._counter.horizon
        index = self._index = self._counter.index
        self.entries = pa.concat_tables(catalog.batches()).to_pandas()
        reason, heir = self.entries.gone_reason, index.heir
        self._successor = np.where(reason == "superseded", -1, heir)
        self._reissued = np.flatnonzero((reason == VANISHED) & (heir >= 0))

        # What real nights removed in this period is the candidate's to decide again, but nobody could read it since.
        self.out_of_reach = (reason.isin(BY_POLICY) & (heir < 0) & (index.gone > second(first))).to_numpy()
        gone = index.gone.astype(np.int64)
        self._gone = np.select([self.entries.erased.notna(), self.out_of_reach], [NEVER, FOREVER], gone)
        self._gone[self._reissued] = np.minimum(self._gone[self._reissued], index.created[heir[self._reissued]])

        self._counted_until, self._tallies = self._counter.beginning(clock.midnight(first))

    def present(self, day: date) -> Mask:
        there: Mask = (self._index.created < second(day)) & (self._gone > second(day))
        return there

    def readable(self, day: date) -> Mask:
        """Those of them whose later reads would show."""
        there: Mask = self.present(day) & ~self.out_of_reach
        return there

    def pass_on(self, values: Any, day: date) -> None:
        """A record that the service gave a new id on the day before is still the same record."""
        gone = self._gone[self._reissued]
        sources = self._reissued[(gone > second(day - clock.DAY)) & (gone <= second(day))]
        values[self._index.heir[sources]] = values[sources]

    def nights(self, last: date) -> Iterator[tuple[date, Usage]]:
        """Usage as of each midnight. It reads the history once, where `usage` would read a month a night."""
        earlier: deque[Any] = deque(maxlen=RECENT.days + 1)
        for day in clock.days_between(self._first - RECENT, last):
            self._count_until(clock.midnight(day))
            earlier.append(self._tallies.accesses.count)
            if day >= self._first:
                yield day, self._counter.inherited(self._tallies.copy(), earlier[0], clock.midnight(day))

    @cached_property
    def last_read(self) -> Ints:
        """Up to now, so ask only after `nights`."""
        return self._with_successors(self._tallies.reads)

    @cached_property
    def last_searched(self) -> Ints:
        """By a blind search."""
        return self._with_successors(self._tallies.blind)

    def _with_successors(self, tally: Tally) -> Ints:
        """Content that lives on under another id is in use when that is."""
        self._count_until(clock.now())
        last, sources = tally.last.astype(np.int64), np.flatnonzero(self._successor >= 0)
        successors = dict(zip(sources.tolist(), self._successor[sources].tolist(), strict=True))
        last[sources] = [tally.last[walk(source, successors.get)].max() for source in successors]
        return last

    def _count_until(self, end: datetime) -> None:
        self._counter.count(self._counted_until, end, self._tallies)
        self._counted_until = end
