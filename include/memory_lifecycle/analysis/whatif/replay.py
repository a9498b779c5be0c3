"""Takes every policy through a range of nights, and holds its removals against what was used afterwards."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif.outcome import Outcome, Replay
from memory_lifecycle.analysis.whatif.past import Past, second
from memory_lifecycle.analysis.whatif.trial import Trial
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy import text_signals
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.usage import coverage
from memory_lifecycle.usage.ledger import Ledger

log = logging.getLogger(__name__)

MIN_DAYS_AFTER = 7
MAX_NIGHTS = 1000


def replay(tables: Tables, config: Config, policies: Mapping[str, Tenant], first: date, last: date) -> Replay:
    if last > clock.today() or (clock.today() - first).days > MAX_NIGHTS:
        raise UsageError(f"the dates must lie between {clock.today() - MAX_NIGHTS * clock.DAY} and today")
    catalog, nights = tables.catalog(), clock.days_between(first, last)
    if not catalog.header.first_inventory or not next(catalog.batches(["key"]), None):
        raise RefusedError(f"the lake knows no record of {tables.name}; run a night first, in shadow mode")
    covered = _covered_since(tables, config.trails, first)
    watched = {night for night in nights if _is_watched(night, covered)}

    outcomes: dict[str, Outcome] = {}
    pasts = []
    for ignored in dict.fromkeys(policy.ignore_principals for policy in policies.values()):
        alike = {name: policy for name, policy in policies.items() if policy.ignore_principals == ignored}
        past = Past(tables, catalog, next(iter(alike.values())), first)
        trials = {name: Trial(tables, config, past, policy) for name, policy in alike.items()}
        for number, (night, usage) in enumerate(past.nights(last), 1):
            signals = _text_signals(tables, alike, night)
            for trial in trials.values():
                trial.take_night(night, usage, signals)
            if number % 10 == 0:
                log.info("%d of %d nights replayed", number, len(nights))
        outcomes |= {name: trial.outcome(watched) for name, trial in trials.items()}
        pasts.append(past)

    present = pasts[0].present(last)
    shielded = int((pasts[0].last_searched[present] >= second(first)).sum())
    notes = {
        f"Blind searches reach {shielded:,} of {present.sum():,} records, and count as use of each.": shielded,
        f"{len(nights) - len(watched)} of {len(nights)} nights are followed by fewer than {MIN_DAYS_AFTER} days, or by "
        "days of which under 90% are covered. What they remove counts as unwatched.": len(watched) < len(nights),
        f"Nights before the first inventory, on {catalog.header.first_inventory.date()}, hold only the records that "
        "survived until then.": first < catalog.header.first_inventory.date(),
        "Density and redundancy are what each real night measured, and 0 where it did not.": any(
            policy.scorer != "decay" for policy in policies.values()
        ),
    }
    return Replay(
        tenant=tables.name,
        first=first,
        last=last,
        records=[int(pasts[0].present(night).sum()) for night in nights],
        uncovered_days=[day for day, is_covered in covered.items() if not is_covered],
        notes=[note for note, applies in notes.items() if applies],
        policies={name: outcomes[name] for name in policies},
    )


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


def _text_signals(tables: Tables, policies: Mapping[str, Tenant], night: date) -> pd.DataFrame:
    needed = any(policy.scorer != "decay" for policy in policies.values())
    return text_signals.stored(tables, night) if needed else text_signals.NO_SIGNALS
