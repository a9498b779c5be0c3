"""One policy, tried on a tenant's past. Arrays run parallel to the catalog; times are seconds since 1970."""

from collections import Counter, deque
from collections.abc import Iterator
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif import candidates
from memory_lifecycle.analysis.whatif.outcome import Chance, Cut, PolicyOutcome, RegretCounts, verdict
from memory_lifecycle.catalog.lineage import walk
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import FOREVER, NEVER, Ints
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PRUNED, UNPACKED, VANISHED
from memory_lifecycle.policy import limits
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.packing import Forecast, are_due, present_users
from memory_lifecycle.policy.scoring import Scoring, Texts
from memory_lifecycle.usage.history import describe_loss
from memory_lifecycle.usage.tally import Tally
from memory_lifecycle.usage.totals import RECENT, Usage, UsageCounter

BY_POLICY = ("ttl", "sensitive_ttl", "volatile_ttl", "reviewed", *PRUNED)

Mask = NDArray[np.bool_]
READ, BLIND, UNWATCHED, UNUSED = range(4)


def second(day: date) -> int:
    return int(clock.midnight(day).timestamp())


class Past:
    """From the day `first` on. `policy` says only what counts as usage."""

    def __init__(self, tables: Tables, catalog: Catalog, policy: Tenant, first: date) -> None:
        self._first, self._catalog = first, catalog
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
        self._reissued = np.flatnonzero(reason.isin([VANISHED, UNPACKED]) & (heir >= 0))

        # What real nights removed in this period is the candidate's to decide again, but nobody could read it since.
        self.out_of_reach = (reason.isin(BY_POLICY) & (heir < 0) & (index.gone > second(first))).to_numpy()
        gone = index.gone.astype(np.int64)
        is_no_record = self.entries.erased.notna() | (self.entries.lines > 0)
        self._gone = np.select([is_no_record, self.out_of_reach], [NEVER, FOREVER], gone)
        self._gone[self._reissued] = np.minimum(self._gone[self._reissued], index.created[heir[self._reissued]])

        self._counted_until, self._tallies = self._counter.beginning(clock.midnight(first))

    def present(self, day: date) -> Mask:
        there: Mask = (self._index.created < second(day)) & (self._gone > second(day))
        return there

    def readable(self, day: date) -> Mask:
        """Those of them whose later reads would show."""
        there: Mask = self.present(day) & ~self.out_of_reach
        return there

    def present_users(self, packing: Packing, day: date) -> set[str]:
        return present_users(self._catalog, self._counter, packing, clock.midnight(day))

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
            earlier.append(self._tallies.accesses)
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


class Trial:
    def __init__(self, tables: Tables, config: Config, past: Past, policy: Tenant) -> None:
        self._tables, self._config, self._past, self._policy = tables, config, past, policy
        self._out = np.zeros(len(past.entries), bool)
        self._removals: dict[date, Any] = {}  # rows of the catalog
        self._reasons, self._records = Counter[str](), list[int]()
        self._over_limit = self._unknown_nights = self.given_up = 0
        self._line, self._packing = np.empty(0, int), Forecast()

    def take_night(self, day: date, usage: Usage, texts: Texts) -> None:
        self._past.pass_on(self._out, day)
        there = self._past.present(day) & ~self._out
        decided, known_share = self._decide(there, day, usage, texts)
        self._unknown_nights += round(known_share, 9) < MIN_COVERAGE
        reasons = decided.reason[decided.decision.isin(["expire", "prune"])]
        self._removals[day] = reasons.index.to_numpy()
        self._out[self._removals[day]] = True
        self._reasons.update(reasons.value_counts().to_dict())
        self._records.append(len(decided) - len(reasons))
        self._over_limit += len(reasons) > limits.ceiling(self._policy, len(decided))

    def pack(self, day: date, usage: Usage, texts: Texts) -> None:
        """After that night. The catalog has no text or metadata, so this takes all of a namespace to fit together."""
        if packing := self._policy.packing:
            decided, _ = self._decide(self._past.present(day) & ~self._out, day, usage, texts)
            due = decided[are_due(decided.assign(packed=None), self._policy, self._past.present_users(packing, day))]
            self._packing = Forecast.of(due.groupby(["actor", "namespace", "strategy_id"]).size(), packing)

    def line_up(self, day: date, usage: Usage, texts: Texts) -> None:
        """After that night: puts the untouched store in the order in which this policy would give it up."""
        store = self._past.readable(day)
        decided, _ = self._decide(store, day, usage, texts)
        stays = ~decided.decision.isin(["expire", "prune"]) & ~self._out[store]
        is_protected = ~decided.expendable | (decided.reason == "recent")
        self._line = decided.index.to_numpy()[np.lexsort([decided.key, decided.score, stays & is_protected, stays])]
        self.given_up = int((~stays).sum())

    def at_equal_size(self, cut: Cut, past: Past) -> RegretCounts:
        """All policies are held to one `past`, or one could win by counting fewer reads."""
        return _count(_fates(past, self._line[: cut.removed], cut.night, watched=True))

    def outcome(self, watched: set[date]) -> PolicyOutcome:
        """`watched` are the nights after which we would have seen a record's use."""
        past = self._past
        rows = np.concatenate(list(self._removals.values()))
        fates = np.concatenate([_fates(past, own, day, day in watched) for day, own in self._removals.items()])
        kinds = past.entries.kind.iloc[rows].to_numpy()
        afterwards, chance = _count(fates), self._at_random()
        saved = self._out & past.present(max(self._removals))
        return PolicyOutcome(
            policy_version=self._policy.policy_version,
            verdict=verdict(afterwards, chance),
            removed=len(rows),
            by_reason=dict(self._reasons),
            afterwards=afterwards,
            by_kind={kind: _count(fates[kinds == kind]) for kind in sorted(set(kinds))},
            at_random=chance,
            characters_saved=int(past.entries["size"][saved].sum()),
            monthly_saving_usd=round(self._config.prices.of_records(int(saved.sum())), 2),
            packed=self._packing.records,
            packing_saving_usd=round(self._config.prices.of_records(self._packing.saved), 2),
            nights_over_limit=self._over_limit,
            records=self._records,
            notes=self._notes(afterwards, int(past.out_of_reach[rows].sum())),
            settings=candidates.settings(self._policy),
        )

    def _decide(self, there: Mask, day: date, usage: Usage, texts: Texts) -> tuple[pd.DataFrame, float]:
        scoring = Scoring(self._tables, clock.midnight(day), usage, texts, self._policy)
        scoring.weigh([entries := self._past.entries[there]])
        return scoring.decide(entries), scoring.known_share

    def _at_random(self) -> Chance:
        """Follows each record's chance of still being there, so there is no seed and no noise."""
        past, survives = self._past, np.ones(len(self._out))
        read = blind = 0.0
        for day, rows in self._removals.items():
            past.pass_on(survives, day)
            if len(rows):
                there = survives * past.present(day)
                drawn = there * len(rows) / max(len(rows), there.sum())
                is_read = past.last_read >= second(day)
                read += drawn[is_read].sum()
                blind += drawn[~is_read & (past.last_searched >= second(day))].sum()
                survives -= drawn
        return Chance.of(read, blind)

    def _notes(self, afterwards: RegretCounts, out_of_reach: int) -> list[str]:
        nights = len(self._removals)
        notes = {
            f"On {self._unknown_nights} of {nights} nights usage was known for under 90% of `prune_days`, so nothing "
            "was pruned by score. Ingest earlier days, or start later.": self._unknown_nights,
            f"{self._over_limit} of {nights} nights would have needed an approval; the replay grants it.": (
                self._over_limit
            ),
            f"Blind searches could have returned {afterwards.blind:,} removed records. The agent's usage log would say "
            "whether they did.": afterwards.blind,
            f"Real nights removed {out_of_reach:,} of these records too, so no later read could show.": out_of_reach,
        }
        return [note for note, applies in notes.items() if applies]


def _count(fates: Any) -> RegretCounts:
    return RegretCounts(*np.bincount(fates, minlength=4).tolist())


def _fates(past: Past, rows: Any, day: date, watched: bool) -> Any:
    tests = [past.last_read[rows] >= second(day), past.last_searched[rows] >= second(day)]
    return np.select([*tests, past.out_of_reach[rows] | (not watched)], [READ, BLIND, UNWATCHED], UNUSED)
