"""The calls that a tenant's agents made, and the accesses that they amount to."""

import gzip
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.identity import ACCOUNT, REGION
from memory_lifecycle.sandbox.memory import Memory, Record
from memory_lifecycle.sandbox.server import Json
from memory_lifecycle.sandbox.trail import deliver, noise
from memory_lifecycle.sandbox.world import businesses
from memory_lifecycle.sandbox.world.businesses import SMALL_TALK
from memory_lifecycle.usage.cloudtrail import OPERATIONS

DAYS, TOP_K = 100, 3
GET, LIST, RETRIEVE = "GetMemoryRecord", "ListMemoryRecords", "RetrieveMemoryRecords"
HOURS_PER_FILE = 8
ORGANISATION = "o-example123"
CALLER_ACCOUNT = "444455556666"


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
    hits: dict[str, float] | None = None  # by record id, the best first; None unless its agent logs
    request_id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def event(self, memory_id: str) -> Json:
        details: dict[str, Any] = vars(self.target) | {"error": self.error, "request_id": self.request_id}
        return trail.event(self.operation, memory_id, self.at, **details)

    def line(self, memory_id: str) -> Json:
        call = {"request_id": self.request_id, "at": self.at.isoformat(), "memory_id": memory_id}
        scores = {"scores": list((self.hits or {}).values())} if self.operation == RETRIEVE else {}
        return call | {"operation": OPERATIONS[self.operation], "record_ids": list(self.hits or ())} | scores


class _Search:
    """Some records are asked about far more often than others, whatever they say; but nobody asks about small talk."""

    def __init__(self, memory: Memory, random: Random) -> None:
        self._records, self._random = list(memory.records.values()), random
        self._appeal = {record.id: random.random() ** 2 * (record.text not in SMALL_TALK) for record in self._records}
        self._reach: dict[Target, list[Record]] = {}

    def hits(self, operation: str, target: Target, at: datetime) -> dict[str, float]:
        if target not in self._reach:
            self._reach[target] = list(filter(target.includes, self._records))
        there = [record.id for record in self._reach[target] if record.created <= at]
        scores = {name: round(self._appeal[name] * self._random.random(), 3) for name in there}
        return dict(sorted(scores.items(), key=lambda hit: -hit[1])[: TOP_K if operation == RETRIEVE else None])


def agent_calls(memory: Memory, fetched: list[str], now: datetime, random: Random) -> Iterator[AgentCall]:
    search = _Search(memory, random)
    for days_ago in range(DAYS):
        midnight = now.replace(hour=0, minute=0, second=0) - timedelta(days=days_ago)
        moments = _moments(midnight, now, random)
        present = businesses.ACTIVE + (businesses.DEPARTED if days_ago > businesses.DAYS_SINCE_DEPARTURE else [])
        for user in present[days_ago % 5 :: 5] + random.sample(present, 2):
            at = next(moments)
            for operation, target in _visit(memory, user):
                hits = None if user in businesses.UNLOGGED else search.hits(operation, target, at)
                yield AgentCall(operation, target, at, hits=hits)
        for record_id, at in zip(random.sample(fetched, 12), moments, strict=False):
            if memory.records[record_id].created <= at:
                yield AgentCall(GET, Target(record_id), at)
        # Aimed at unused records, so that counting a failed call would change a decision.
        unused = Target(namespace=f"/facts/{random.choice(businesses.DEPARTED)}/")
        yield AgentCall(RETRIEVE, unused, next(moments), random.choice(["AccessDenied", "ThrottledException"]))


def true_accesses(memory: Memory, calls: list[AgentCall]) -> dict[str, list[datetime]]:
    times = defaultdict[Target, list[datetime]](list)
    for call in calls:
        targets = [call.target] if call.hits is None else map(Target, call.hits)
        for target in targets:
            if not call.error:
                times[target].append(call.at)
    scopes = [target for target in times if not target.record_id]
    return {
        record.id: sorted(
            at
            for target in [Target(record.id), *scopes]
            if target.includes(record)
            for at in times[target]
            if at >= record.created
        )
        for record in memory.records.values()
    }


def _moments(midnight: datetime, now: datetime, random: Random) -> Iterator[datetime]:
    last_second = min(int((now - midnight).total_seconds()), 86_399)
    while True:
        yield midnight + timedelta(seconds=random.randint(0, last_second))


def _visit(memory: Memory, user: str) -> Iterator[tuple[str, Target]]:
    yield RETRIEVE, Target(namespace=f"/facts/{user}/")
    yield LIST, Target(namespace=f"/preferences/{user}/")
    yield RETRIEVE, Target(path=f"/summaries/{user}/", strategy_id=memory.strategies["summary"].id)
    if user in businesses.RECALLING:
        yield RETRIEVE, Target(path=f"/episodes/{user}/")


def write_trail(root: Path, events: list[Json]) -> None:
    events = sorted(events, key=_time)
    reads = [event for event in events if event["eventName"] == GET]
    amended, shared = reads[-60], reads[-90]
    shared["sharedEventID"] = str(uuid.uuid4())

    shifts = groupby(events, lambda event: (_time(event).date(), _time(event).hour // HOURS_PER_FILE))
    files = [list(shift) for _, shift in shifts]
    late = files.pop(-40)
    for number, file in enumerate(files):
        deliver(root, file + [noise(_time(event)) for event in file[::10]], org=None if number % 7 else ORGANISATION)

    deliver(root, late, day=_time(late[0]) + timedelta(days=3))
    for file in files[:-6:40]:
        deliver(root, file, day=_time(file[0]) + timedelta(days=1))
    addendum = {"reason": "UPDATED_DATA", "updatedFields": "userIdentity", "originalEventID": amended["eventID"]}
    deliver(root, [amended | {"eventID": str(uuid.uuid4()), "addendum": addendum}])
    copy = shared | {"eventID": str(uuid.uuid4()), "recipientAccountId": CALLER_ACCOUNT}
    deliver(root, [copy], account=CALLER_ACCOUNT)
    _write_digest(root, _time(events[-1]))


def write_usage_log(root: Path, lines: list[Json]) -> None:
    for day, own in groupby(sorted(lines, key=lambda line: line["at"]), lambda line: line["at"][:10]):
        (folder := root / day.replace("-", "/")).mkdir(parents=True, exist_ok=True)
        (folder / "agents.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, own)).encode()))


def _write_digest(root: Path, at: datetime) -> None:
    folder = root / "AWSLogs" / ACCOUNT / "CloudTrail-Digest" / REGION / f"{at:%Y/%m/%d}"
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{ACCOUNT}_CloudTrail-Digest_{REGION}_memory_{REGION}_{at:%Y%m%dT%H%M%S}Z.json.gz"
    file.write_bytes(gzip.compress(json.dumps({"awsAccountId": ACCOUNT, "logFiles": []}).encode()))


def _time(event: Json) -> datetime:
    return datetime.fromisoformat(event["eventTime"])
