"""On which days would we have seen a memory's use? A trail that lacks a logged search may lack any other."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Day, Ledger, Unmatched

DELIVERY_ALLOWANCE = timedelta(hours=1)
NO_TRAIL = (
    "there is no trail, so nothing is pruned for being unused; the other rules need none. "
    "Under the scorer `value`, that takes both a trail and your agent's usage logs"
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


class TrailView(NamedTuple):
    """Some trails' view of one memory, day by day."""

    days: Mapping[date, Day]
    trails: Sequence[str]
    memory_id: str

    def covers(self, day: date) -> bool:
        is_whole = is_listed(self.days, day, self.trails) and not self.has_unread(day) and not self.unmatched(day)
        return is_whole and self.shows_search(day)

    def has_unread(self, day: date) -> bool:
        return day in self.days and self.days[day].has_unread(self.trails)

    def unmatched(self, day: date) -> Unmatched | None:
        return self.days[day].unmatched.get(self.memory_id) if day in self.days else None

    def shows_search(self, day: date, by_others: bool = False) -> bool:
        return day in self.days and self.days[day].shows_search(self.memory_id, self.trails, by_others)

    def last_gap_end(self, as_of: datetime) -> datetime:
        """A day too recent to judge is left out, unless we know already that part of it is unreadable."""
        dark = max(filter(self.has_unread, _too_recent(as_of)), default=last_complete_day(as_of))
        while self.covers(dark):
            dark -= DAY
        return min(as_of, clock.midnight(dark + DAY))


def last_complete_day(as_of: datetime) -> date:
    return min(as_of, clock.now() - DELIVERY_ALLOWANCE).date() - DAY


def _too_recent(as_of: datetime) -> list[date]:
    return clock.days_between(last_complete_day(as_of) + DAY, (as_of - timedelta.resolution).date())


def measure(view: TrailView, as_of: datetime, window: int, is_stored: Callable[[date], bool] | None = None) -> Coverage:
    """`is_stored` says whether `access` has another caller's search of a day, as the ledger promises.

    Without it, no proof of such a search is asked for.
    """
    last_day, known = last_complete_day(as_of), sorted(view.days)
    judged = clock.days_between(last_day - (window - 1) * DAY, last_day)
    uncovered = [day for day in judged if not view.covers(day)]
    # `access` does not say from which trail an event came, and may hold those of a trail that has been replaced.
    promising = (day for day in reversed(judged + _too_recent(as_of)) if view.shows_search(day, by_others=True))
    is_proved = not is_stored or any(map(is_stored, promising))
    first_covered = next(filter(view.covers, known), date.max)
    # Usage logs can be older than the trail, which is no fault of the trail's.
    first_seen = next(filter(view.shows_search, known), date.min) if view.trails else date.max
    return Coverage(
        share=1 - len(uncovered) / window if is_proved else 0.0,
        last_gap_end=view.last_gap_end(as_of),
        last_day=last_day,
        lost=tuple(day for day in uncovered if day > first_covered and not view.unmatched(day)),
        unmatched={day: found for day in uncovered if (found := view.unmatched(day)) and day > first_seen},
        is_proved=is_proved,
        has_trail=bool(view.trails),
    )


def note_unmatched(ledger: Ledger, history: History, groups: Collection[Sequence[str]]) -> None:
    """For each day that is over, and whose files have changed since the last comparison.

    Each of `groups` is the trails of a tenant. One that cannot be listed must not hold up another's comparison.
    """
    for day, known in ledger.days.items():
        is_sound = history.paths(day, "log") and set(_around(day)).isdisjoint(history.damaged)
        is_due = is_sound and known.matched_bytes != _bytes(ledger, day)
        if is_due and any(is_listed(ledger.days, day, trails) for trails in groups):
            earlier, known.unmatched = known.unmatched, {}
            for memory_id, searches in _lacking(history, day).items():
                was = earlier.get(memory_id)
                known.unmatched[memory_id] = Unmatched(
                    searches, was.found if was and was.searches >= searches else clock.now()
                )
            known.matched_bytes = _bytes(ledger, day)


def _around(day: date) -> list[date]:
    """The agent's clock and CloudTrail's can put one request on either side of midnight."""
    return [day, day + DAY, day - DAY]


def _bytes(ledger: Ledger, day: date) -> int:
    """Of the partitions in which a new file could change the result."""
    days = _around(day) if ledger.days[day].unmatched else [day]
    return sum(ledger.days[each].stored_bytes for each in days if each in ledger.days)


def _lacking(history: History, day: date) -> Counter[str]:
    """By memory."""
    call, is_search = ["memory_id", "request_id"], pc.field("operation").isin(["list", "retrieve"])
    logs = history.read(history.paths(day, "log"), [*call, "operation"])
    left = pa.concat_tables(log.filter(is_search).group_by(call).aggregate([]) for log in logs)
    for near in _around(day):
        for events in history.read(history.paths(near, "trail") if len(left) else [], ["request_id"]):
            left = left.filter(pc.invert(pc.is_in(left["request_id"], events["request_id"])))
    return Counter(memory_id for memory_id, _ in set(zip(*(left[name].to_pylist() for name in call), strict=True)))
