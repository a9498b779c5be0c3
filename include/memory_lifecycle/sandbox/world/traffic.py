"""The calls that a tenant's agents made, and the accesses that they amount to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.memory import Memory, Record
from memory_lifecycle.sandbox.wire import Json
from memory_lifecycle.sandbox.world import users

DAYS = 100
GET, LIST, RETRIEVE = "GetMemoryRecord", "ListMemoryRecords", "RetrieveMemoryRecords"


@dataclass(frozen=True)
class Target:
    record_id: str | None = None
    namespace: str | None = None
    path: str | None = None
    strategy_id: str | None = None

    def includes(self, record: Record) -> bool:
        return (
            self.record_id in (None, record.id)
            and self.namespace in (None, record.namespace)
            and self.strategy_id in (None, record.strategy_id)
            and record.namespace.startswith(self.path or "")
        )


@dataclass(frozen=True)
class AgentCall:
    operation: str
    target: Target
    at: datetime
    error: str | None = None

    def event(self, memory_id: str) -> Json:
        return trail.event(self.operation, memory_id, self.at, error=self.error, **vars(self.target))


def agent_calls(memory: Memory, fetched: list[str], now: datetime, random: Random) -> Iterator[AgentCall]:
    for days_ago in range(DAYS):
        midnight = now.replace(hour=0, minute=0, second=0) - timedelta(days=days_ago)
        moments = _moments(midnight, now, random)
        present = users.ACTIVE + (users.DEPARTED if days_ago > users.DAYS_SINCE_DEPARTURE else [])
        for user in present[days_ago % 5 :: 5] + random.sample(present, 2):
            yield from _visit(memory, user, next(moments))
        for record_id, at in zip(random.sample(fetched, 12), moments, strict=False):
            if memory.records[record_id].created <= at:
                yield AgentCall(GET, Target(record_id), at)
        # Aimed at unused records, so that counting a failed call would change a decision.
        unused = Target(namespace=f"/facts/{random.choice(users.DEPARTED)}/")
        yield AgentCall(RETRIEVE, unused, next(moments), random.choice(["AccessDenied", "ThrottledException"]))


def true_accesses(memory: Memory, calls: list[AgentCall]) -> dict[str, list[datetime]]:
    times = defaultdict(list)
    for call in calls:
        if not call.error:
            times[call.target].append(call.at)
    return {
        record.id: sorted(
            at for target in times if target.includes(record) for at in times[target] if at >= record.created
        )
        for record in memory.records.values()
    }


def _moments(midnight: datetime, now: datetime, random: Random) -> Iterator[datetime]:
    last_second = min(int((now - midnight).total_seconds()), 86_399)
    while True:
        yield midnight + timedelta(seconds=random.randint(0, last_second))


def _visit(memory: Memory, user: str, at: datetime) -> Iterator[AgentCall]:
    yield AgentCall(RETRIEVE, Target(namespace=f"/facts/{user}/"), at)
    yield AgentCall(LIST, Target(namespace=f"/preferences/{user}/"), at)
    yield AgentCall(RETRIEVE, Target(path=f"/summaries/{user}/", strategy_id=memory.strategies["summary"].id), at)
    if user in users.RECALLING:
        yield AgentCall(RETRIEVE, Target(path=f"/episodes/{user}/"), at)
