"""Takes every policy through a range of nights, and holds its removals against what was used afterwards."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif import advice
from memory_lifecycle.analysis.whatif.advice import MIN_DAYS_AFTER
from memory_lifecycle.analysis.whatif.outcome import Chance, Cut, Replay
from memory_lifecycle.analysis.whatif.past import Past, second
from memory_lifecycle.analysis.whatif.trial import Trial
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.scorers import PUBLISHED
from memory_lifecycle.policy.scoring import Texts
from memory_lifecycle.usage import coverage
from memory_lifecycle.usage.ledger import Ledger

log = logging.getLogger(__name__)

MAX_NIGHTS = 1000


def replay(tables: Tables, config: Config, policies: Mapping[str, Tenant], first: date, last: date) -> Replay:
    if last > clock.today() or (clock.today() - first).days > MAX_NIGHTS:
        raise UsageError(f"the dates must lie between {clock.today() - MAX_NIGHTS * clock.DAY} and today")
    catalog, nights = tables.catalog(), clock.days_between(first, last)
    if not catalog.header.first_inventory or not next(catalog.batches(["key"]), None):
        raise RefusedError(f"the lake knows no record of {tables.name}; run a night first, in shadow mode")
    covered = _covered_since(tables, trails := config.trails_of(tables.settings), first)
    watched = {night for night in nights if _is_watched(night, covered)}

    last_watched, measured = max(watched, default=None), worth.stored(tables)
    needs_signals = any(map(text_signals.are_wanted, policies.values()))

    trials: dict[str, Trial] = {}
    pasts = []
    for counted in dict.fromkeys(map(_what_counts, policies.values())):
        alike = {name: policy for name, policy in policies.items() if _what_counts(policy) == counted}
        pasts.append(past := Past(tables, catalog, next(iter(alike.values())), first))
        trials |= {name: Trial(tables, config, past, policy) for name, policy in alike.items()}
        for number, (night, usage) in enumerate(past.nights(last), 1):
            texts = Texts(text_signals.stored(tables, night) if needs_signals else text_signals.NO_SIGNALS, measured)
            for trial in map(trials.__getitem__, alike):
                trial.take_night(night, usage, texts)
                if night == last_watched:
                    trial.line_up(night, usage, texts)
            if number % 10 == 0:
                log.info("%d of %d nights replayed", number, len(nights))

    cut = _cut(pasts[0], last_watched, max(trial.given_up for trial in trials.values())) if last_watched else None
    unmeasured = [name for name, policy in policies.items() if policy.scorer == "value" and measured.empty]
    equal = (
        {name: trials[name].at_equal_size(cut, pasts[0]) for name in policies if name not in unmeasured} if cut else {}
    )
    ranks = advice.ranks(equal, cut) if cut else {}
    outcomes = {
        name: replace(trials[name].outcome(watched), at_equal_size=equal.get(name), rank=ranks.get(name))
        for name in policies
    }
    recommended, why = advice.advise(outcomes, cut, unmeasured) if trails else (None, advice.NEEDS_A_TRAIL)

    present = pasts[0].present(last)
    shielded = int((pasts[0].last_searched[present] >= second(first)).sum())
    unseen = int((~pasts[0].entries.key[present].isin(measured.index)).sum())
    notes = {
        f"Blind searches reach {shielded:,} of {present.sum():,} records, and count as use of each.": shielded,
        f"{len(nights) - len(watched)} of {len(nights)} nights are followed by fewer than {MIN_DAYS_AFTER} days, or by "
        "days of which under 90% are covered. What they remove counts as unwatched.": len(watched) < len(nights),
        f"Nights before the first inventory, on {catalog.header.first_inventory.date()}, hold only the records that "
        "survived until then.": first < catalog.header.first_inventory.date(),
        f"Usage before {pasts[0].horizon} is as the nights counted it, whatever a policy's `ignore_principals` and "
        "`min_read_score`: `access` has dropped those days.": pasts[0].horizon and len(pasts) > 1,
        "Density and redundancy are what each real night measured, and 0 where it did not.": needs_signals,
        f"Specificity is as last measured, and taken as 0.5 for the {unseen:,} records that no night measured.": (
            unseen and not unmeasured and any(policy.scorer not in PUBLISHED for policy in policies.values())
        ),
    }
    return Replay(
        tenant=tables.name,
        first=first,
        last=last,
        records=[int(pasts[0].present(night).sum()) for night in nights],
        uncovered_days=[day for day, is_covered in covered.items() if not is_covered],
        notes=[note for note, applies in notes.items() if applies],
        policies=outcomes,
        equal_size=cut,
        recommended=recommended,
        advice=why,
    )


def _what_counts(policy: Tenant) -> object:
    return policy.ignore_principals, policy.min_read_score


def _cut(past: Past, night: date, most_removed: int) -> Cut | None:
    """As deep as the boldest policy has gone by then, up to half of the store."""
    store = past.readable(night)
    if not (size := min(most_removed, int(store.sum()) // 2)):
        return None
    is_read, is_searched = past.last_read[store] >= second(night), past.last_searched[store] >= second(night)
    return Cut(night, size, int(store.sum()), Chance.of(size * is_read.mean(), size * (is_searched & ~is_read).mean()))


def _covered_since(tables: Tables, trails: Sequence[str], first: date) -> dict[date, bool]:
    """For each complete day."""
    ledger, memory_id = Ledger(tables.lake).days, tables.settings.memory_id
    last_day = coverage.measure(ledger, trails, memory_id, clock.now(), 1).last_day
    return {
        day: coverage.measure(ledger, trails, memory_id, clock.midnight(day + clock.DAY), 1).share == 1
        for day in clock.days_between(first, last_day)
    }


def _is_watched(night: date, covered: Mapping[date, bool]) -> bool:
    after = [is_covered for day, is_covered in covered.items() if day >= night]
    return len(after) >= MIN_DAYS_AFTER and round(sum(after) / len(after), 9) >= MIN_COVERAGE
