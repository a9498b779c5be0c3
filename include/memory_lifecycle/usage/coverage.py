"""On which days would we have seen a memory's use?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.usage.ledger import Day

DELIVERY_ALLOWANCE = timedelta(hours=1)


@dataclass(frozen=True)
class Coverage:
    share: float  # of the last `prune_days` complete days
    last_gap_end: datetime  # the end of the last uncovered day: until then, an access could have gone unseen
    last_day: date
    lost: tuple[date, ...]  # the window's uncovered days that come after a covered one


def is_listed(days: Mapping[date, Day], day: date, trails: Sequence[str]) -> bool:
    """Every trail was listed after the day's deliveries had ended."""
    listed = days[day].listed if day in days else {}
    return all(trail in listed and listed[trail] >= clock.midnight(day + DAY) + DELIVERY_ALLOWANCE for trail in trails)


def measure(days: Mapping[date, Day], trails: Sequence[str], memory_id: str, as_of: datetime, window: int) -> Coverage:
    def is_covered(day: date) -> bool:
        return is_listed(days, day, trails) and not days[day].unread and memory_id in days[day].searched

    last_day = min(as_of, clock.now() - DELIVERY_ALLOWANCE).date() - DAY
    uncovered = [day for day in clock.days_between(last_day - (window - 1) * DAY, last_day) if not is_covered(day)]
    began = min(filter(is_covered, days), default=date.max)

    dark = last_day
    while is_covered(dark):
        dark -= DAY
    # A day too recent to judge is left out, unless we know already that part of it is unreadable.
    recent = clock.days_between(last_day + DAY, (as_of - timedelta.resolution).date())
    dark = max((day for day in recent if day in days and days[day].unread), default=dark)

    return Coverage(
        share=1 - len(uncovered) / window,
        last_gap_end=min(as_of, clock.midnight(dark + DAY)),
        last_day=last_day,
        lost=tuple(day for day in uncovered if day > began),
    )
