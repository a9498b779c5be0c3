"""On which days would we have seen a memory's use?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.usage.ledger import Day, Ledger, Unmatched

DELIVERY_ALLOWANCE = timedelta(hours=1)
NO_TRAIL = (
    "there is no trail, so nothing is pruned for being unused; TTLs, junk, budgets and consolidation need none. "
    "With one in `trails`, records that nobody reads could go too, and `whatif` could show what a policy would cost"
)


@dataclass(frozen=True)
class Coverage:
    share: float  # of the last `prune_days` complete days
    last_gap_end: datetime  # the end of the last uncovered day: until then, an access could have gone unseen
    last_day: date
    lost: tuple[date, ...]  # the window's uncovered days that come after a covered one
    unmatched: dict[date, Unmatched]  # and those on which the trail lacks searches that the usage logs show
    is_proved: bool  # it shows another caller's Retrieve; no listing proves that one would be there
    has_trail: bool
    unread_days: int = 0  # before the window: a trail has them, and nobody has read them


def unread_days(ledger: Ledger, trails: Iterable[str], since: date, before: date) -> set[date]:
    """Those for which a trail has files that no ingest has looked at."""
    found = set[date]()
    for trail in trails:
        if (first := max(since, ledger.beginnings.get(trail, date.max))) < before:
            found.update(
                day for day in clock.days_between(first, before - DAY) if not is_listed(ledger.days, day, [trail])
            )
    return found


def is_listed(days: Mapping[date, Day], day: date, trails: Sequence[str]) -> bool:
    """Every trail was listed after the day's deliveries had ended."""
    ended = clock.midnight(day + DAY) + DELIVERY_ALLOWANCE
    return day in days and all(days[day].listed.get(trail, clock.EPOCH) >= ended for trail in trails)


def measure(
    days: Mapping[date, Day],
    trails: Sequence[str],
    memory_id: str,
    as_of: datetime,
    window: int,
    shows_search: Callable[[date], bool] | None = None,
) -> Coverage:
    """Without `shows_search`, no proof of another caller's search is asked for."""
    unmatched = {day: known.unmatched[memory_id] for day, known in days.items() if memory_id in known.unmatched}

    def is_covered(day: date) -> bool:
        is_whole = is_listed(days, day, trails) and not days[day].has_unread(trails) and day not in unmatched
        return is_whole and days[day].shows_search(memory_id, trails)

    last_day = min(as_of, clock.now() - DELIVERY_ALLOWANCE).date() - DAY
    judged = clock.days_between(last_day - (window - 1) * DAY, last_day)
    uncovered = [day for day in judged if not is_covered(day)]
    began = next(filter(is_covered, sorted(days)), date.max)

    dark = last_day
    while is_covered(dark):
        dark -= DAY
    # A day too recent to judge is left out, unless we know already that part of it is unreadable.
    recent = clock.days_between(last_day + DAY, (as_of - timedelta.resolution).date())
    dark = max((day for day in recent if day in days and days[day].has_unread(trails)), default=dark)

    # `access` does not say from which trail an event came, and may hold those of a trail that has been replaced.
    known = (day for day in reversed(judged + recent) if day in days)
    promising = (day for day in known if days[day].shows_search(memory_id, trails, by_others=True))
    is_proved = shows_search is None or any(map(shows_search, promising))
    # Usage logs can be older than the trail, which is no fault of the trail's.
    first_seen = next((day for day in sorted(days) if days[day].shows_search(memory_id, trails)), date.min)
    return Coverage(
        share=1 - len(uncovered) / window if is_proved else 0.0,
        last_gap_end=min(as_of, clock.midnight(dark + DAY)),
        last_day=last_day,
        lost=tuple(day for day in uncovered if day > began and day not in unmatched),
        unmatched={day: unmatched[day] for day in uncovered if trails and day in unmatched and day > first_seen},
        is_proved=is_proved,
        has_trail=bool(trails),
    )
