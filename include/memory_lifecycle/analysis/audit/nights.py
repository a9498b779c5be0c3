"""Which nights were due, which ran, and whether their books still stand."""

from dataclasses import dataclass
from datetime import date, datetime

import pyarrow.compute as pc
from croniter import croniter

from memory_lifecycle import clock
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.lake.audit import REMOVED
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import ACTING_WINDOW
from memory_lifecycle.rules import applying, plural


@dataclass(frozen=True)
class Night:
    date: date
    row: RunRow
    balances: bool  # when it ran, and `actions` still has its removals


@dataclass(frozen=True)
class Period:
    nights: list[Night]
    missed: list[date]  # a night was due, and none took an inventory

    def problems(self) -> list[str]:
        off = list({night.date for night in self.nights if not night.balances})
        missing = plural(len(self.missed), "night is", "nights are")
        flaws = {
            "no night ran in this period": not self.nights,
            f"{missing} missing or took no inventory: {spans(self.missed)}": self.missed,
            f"the books of {plural(len(off), 'night')} do not balance, or could not be checked: {spans(off)}": off,
        }
        return applying(flaws)


def period(tables: Tables, first: date, last: date) -> Period:
    """Nights are due from the tenant's first, and until its last if it has left the config or rests."""
    runs = tables.runs
    if not (began := runs.first_day()):
        return Period([], [])
    rows, before = runs.by_day(first, last), runs.last_day(first - clock.DAY) if began < first else None
    end = clock.today() if tables.registry.has_nights(tables.name) else runs.last_day() or began
    days = {before or clock.EPOCH.date(), *(day for day, _ in rows)}
    listed = {day for day, row in rows if "inventory" not in row.failed_steps}

    def day_before(day: date) -> date:
        return max(other for other in days if other < day)

    span, rests = clock.days_between(max(first, began), min(last, end)), tables.registration.rests
    due = [day for day in span if _was_due(tables, day) and day_before(day) not in rests]

    times = tables.actions.during(day_before(rows[0][0]), rows[-1][0] + clock.DAY, REMOVED)["at"] if rows else None
    nights = []
    for day, row in rows:
        since = clock.midnight(day_before(day))
        found = pc.sum(pc.and_(pc.greater(times, since), pc.less_equal(times, row.finished_at))).as_py() or 0
        nights.append(Night(day, row, row.balances and row.has_books and found >= row.removed))
    return Period(nights, [day for day in due if day not in listed])


def staleness(tables: Tables) -> str | None:
    """Why the catalog cannot speak for the store: a night has been due since its inventory."""
    if not (taken := tables.catalog().header.last_inventory):
        return "no inventory has been taken"
    if _next_night(tables, taken) < clock.now() - ACTING_WINDOW:
        return f"the last inventory is of {taken:%Y-%m-%d}, {(clock.now() - taken).days} days ago"
    return None


def spans(days: list[date]) -> str:
    """Such as `2027-03-01 to 2027-03-04, 2027-03-09`."""
    present = set(days)
    starts, ends = (sorted(day for day in present if day + step not in present) for step in (-clock.DAY, clock.DAY))
    return ", ".join(
        str(start) if start == end else f"{start} to {end}" for start, end in zip(starts, ends, strict=True)
    )


def _was_due(tables: Tables, day: date) -> bool:
    """And has had its time to run."""
    due = _next_night(tables, clock.midnight(day) - clock.DAY / 86_400)
    return due.date() == day and due < clock.now() - ACTING_WINDOW


def _next_night(tables: Tables, after: datetime) -> datetime:
    try:
        due: datetime = croniter(tables.registry.config.schedule.cron, after).get_next(datetime)
    except ValueError as error:
        raise ConfigError(f"schedule.cron: {error}") from None
    return due
