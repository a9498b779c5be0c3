"""Holds the usage logs against the trail. A trail that lacks a logged search may lack any other."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.usage.coverage import is_listed
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Ledger, Unmatched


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
