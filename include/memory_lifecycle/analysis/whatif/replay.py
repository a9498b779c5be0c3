"""Takes every policy through a range of nights, and holds its removals against what was used afterwards."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif import outcome
from memory_lifecycle.analysis.whatif.outcome import MIN_DAYS_AFTER, Chance, Cut, Replay
from memory_lifecycle.analysis.whatif.trial import Past, Trial, second
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.scorers import PUBLISHED
from memory_lifecycle.policy.scoring import Texts
from memory_lifecycle.rules import applying, plural
from memory_lifecycle.usage.coverage import TrailView, last_complete_day
from memory_lifecycle.usage.ledger import Ledger

log = logging.getLogger(__name__)

MAX_NIGHTS = 1000


def replay(tables: Tables, config: Config, policies: Mapping[str, Tenant], first: date, last: date) -> Replay:
    if last > clock.today() or (clock.today() - first).days > MAX_NIGHTS:
        raise UsageError(f"the dates must lie between {clock.today() - MAX_NIGHTS * clock.DAY} and today")
    if not (tables.catalog().header.first_inventory and len(tables.catalog())):
        raise RefusedError(f"the lake knows no record of {tables.name}; run a night first, in shadow mode")
    trials = _Trials(tables, config, policies, first, last)
    for alike in _by_usage(policies):
        trials.take_nights(alike)
    return trials.result()


def _by_usage(policies: Mapping[str, Tenant]) -> list[list[str]]:
    """Those that count the same as usage share one reading of the past."""
    groups = defaultdict(list)
    for name, policy in policies.items():
        groups[policy.ignore_principals, policy.min_read_score].append(name)
    return list(groups.values())


class _Trials:
    def __init__(self, tables: Tables, config: Config, policies: Mapping[str, Tenant], first: date, last: date) -> None:
        self._tables, self._config, self._policies, self._first, self._last = tables, config, policies, first, last
        self._nights, self._trails = clock.days_between(first, last), config.trails_of(tables.settings)
        view = TrailView(Ledger(tables.lake).days, self._trails, tables.settings.memory_id)
        self._covered = {day: view.covers(day) for day in clock.days_between(first, last_complete_day(clock.now()))}
        self._watched = {night for night in self._nights if _is_watched(night, self._covered)}
        self._last_watched = max(self._watched, default=None)
        self._worth, self._needs_signals = worth.stored(tables), any(map(text_signals.are_wanted, policies.values()))
        self._unmeasured = [name for name, policy in policies.items() if policy.scorer == "value" and self._worth.empty]
        self._pasts: list[Past] = []
        self._trials: dict[str, Trial] = {}

    def take_nights(self, names: list[str]) -> None:
        tables = self._tables
        self._pasts.append(past := Past(tables, tables.catalog(), self._policies[names[0]], self._first))
        trials = {name: Trial(tables, self._config, past, self._policies[name]) for name in names}
        for number, (night, usage) in enumerate(past.nights(self._last), 1):
            signals = text_signals.stored(tables, night) if self._needs_signals else text_signals.NO_SIGNALS
            for trial in trials.values():
                trial.take_night(night, usage, texts := Texts(signals, self._worth))
                if night == self._last:
                    trial.pack(night, usage, texts)
                if night == self._last_watched:
                    trial.line_up(night, usage, texts)
            if number % 10 == 0:
                log.info("%d of %d nights replayed", number, len(self._nights))
        self._trials |= trials

    def result(self) -> Replay:
        past, trials = self._pasts[0], {name: self._trials[name] for name in self._policies}
        outcomes, cut = {name: trial.outcome(self._watched) for name, trial in trials.items()}, None
        if self._last_watched:
            cut = _cut(past, self._last_watched, max(trial.given_up for trial in trials.values()))
        if cut:
            equal = {name: trials[name].at_equal_size(cut, past) for name in trials if name not in self._unmeasured}
            ranks = outcome.ranks(equal, cut)
            outcomes |= {
                name: replace(outcomes[name], at_equal_size=equal[name], rank=ranks.get(name)) for name in equal
            }
        recommended, why = (
            outcome.advise(outcomes, cut, self._unmeasured) if self._trails else (None, outcome.NEEDS_A_TRAIL)
        )
        return Replay(
            tenant=self._tables.name,
            first=self._first,
            last=self._last,
            records=[int(past.present(night).sum()) for night in self._nights],
            uncovered_days=[day for day, is_covered in self._covered.items() if not is_covered],
            notes=self._notes(past),
            policies=outcomes,
            equal_size=cut,
            recommended=recommended,
            advice=why,
        )

    def _notes(self, past: Past) -> list[str]:
        present, unwatched = past.present(self._last), len(self._nights) - len(self._watched)
        shielded = int((past.last_searched[present] >= second(self._first)).sum())
        unseen = int((~past.entries.key[present].isin(self._worth.index)).sum())
        began = (self._tables.catalog().header.first_inventory or clock.now()).date()
        uses_worth = not self._unmeasured and any(policy.scorer not in PUBLISHED for policy in self._policies.values())
        notes = {
            f"Blind searches reach {shielded:,} of {present.sum():,} records, and count as use of each.": shielded,
            f"{unwatched} of {len(self._nights)} nights are followed by fewer than {MIN_DAYS_AFTER} days, or by "
            "days of which under 90% are covered. What they remove counts as unwatched.": unwatched,
            f"Nights before the first inventory, on {began}, hold only the records that survived "
            "until then.": self._first < began,
            f"Usage before {past.horizon} is as the nights counted it, whatever a policy's `ignore_principals` and "
            "`min_read_score`: `access` has dropped those days.": past.horizon and len(self._pasts) > 1,
            "Density and redundancy are what each real night measured, and 0 where it did not.": self._needs_signals,
            f"Specificity is as last measured, and taken as 0.5 for the {plural(unseen, 'record')} that no night "
            "measured.": unseen and uses_worth,
        }
        return applying(notes)


def _cut(past: Past, night: date, most_removed: int) -> Cut | None:
    """As deep as the boldest policy has gone by then, up to half of the store."""
    store = past.readable(night)
    if not (size := min(most_removed, int(store.sum()) // 2)):
        return None
    is_read, is_searched = past.last_read[store] >= second(night), past.last_searched[store] >= second(night)
    return Cut(night, size, int(store.sum()), Chance.of(size * is_read.mean(), size * (is_searched & ~is_read).mean()))


def _is_watched(night: date, covered: Mapping[date, bool]) -> bool:
    after = [is_covered for day, is_covered in covered.items() if day >= night]
    return len(after) >= MIN_DAYS_AFTER and round(sum(after) / len(after), 9) >= MIN_COVERAGE
