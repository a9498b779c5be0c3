"""The trials of CloudTrail: three calls are made, and their events awaited."""

import json
import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from memory_lifecycle import USER_AGENT, clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import fields as trails
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.selftest.bench import Seen, wait_for
from memory_lifecycle.selftest.trials import SLOW_POLL
from memory_lifecycle.usage.cloudtrail import OPERATIONS, SOURCE, TrailReader
from memory_lifecycle.usage.logfile import check_size, unpack
from memory_lifecycle.usage.sources import TrailFiles

log = logging.getLogger(__name__)

DELIVERY = timedelta(minutes=15)  # three times the usual: an event that has not come by then is taken not to be logged
SHOWN = ("eventSource", "eventCategory", "readOnly", "resources[].type")  # of other fields, only the type
NOT_YET = Seen(None, "no event came in the time that `--wait` allows; check the trail's selector, or wait longer")


class TrailTrials:
    """It lists the trail when it is made, so a wrong location is refused before anything is written."""

    def __init__(self, memory: Memory, location: str) -> None:
        _, _, _, region, account, _ = memory.description["arn"].split(":", 5)
        own = trails.Trail(location=location, accounts=(account,), regions=(region,))
        self._memory, self._reader, self._first_day = memory, TrailReader(keyed=str), clock.today()
        self._trail = TrailFiles(own, folder_at(own.location), self._reader.read)
        self._read = {file.path for file in self._trail.files(self._first_day)}
        self._request_ids: dict[str, str] = {}
        self._events: list[dict[str, Any]] = []

    def call(self, namespace: str) -> None:
        """As an agent would: it searches, and gets what it found."""
        call = self._memory.call
        listed = call("list_memory_records", "list", namespace=namespace)
        if not listed["memoryRecordSummaries"]:
            raise LifecycleError("a record that the test wrote is not shown")
        record_id = listed["memoryRecordSummaries"][0]["memoryRecordId"]
        got = call("get_memory_record", "records", memoryRecordId=record_id)
        found = call("retrieve_memory_records", "retrieve", namespace=namespace, searchCriteria={"searchQuery": "test"})
        replies = zip(OPERATIONS, (got, listed, found), strict=True)
        self._request_ids = {name: reply["ResponseMetadata"]["RequestId"] for name, reply in replies}
        self._asked, self._called_at = {"get": record_id, "list": namespace, "retrieve": namespace}, clock.now()

    def wait(self, deadline: datetime) -> None:
        log.info("Waiting for the trail's events")
        wait_for(self._have_all_come, deadline, SLOW_POLL)

    def trail_calls(self) -> Seen:
        names = {event["eventName"] for event in self._events if event.get("eventSource") == SOURCE}
        return self._unless([name for name in OPERATIONS if name not in names], "no event of")

    def trail_request_ids(self) -> Seen:
        ids = {event.get("requestID") for event in self._events}
        return self._unless([name for name in self._logged if self._request_ids[name] not in ids], "not in")

    def trail_scope(self) -> Seen:
        """As ingest reads it."""
        records = [event | {"userAgent": None} for event in self._events]
        accesses = self._reader.read(json.dumps({"Records": records}).encode()).accesses
        ours = (access for access in accesses if access.memory_id == self._memory.settings.memory_id)
        read = {
            access.operation for access in ours if (access.record_id or access.scope) == self._asked[access.operation]
        }
        return self._unless([name for name in self._logged if OPERATIONS[name] not in read], "not in")

    def trail_agent(self) -> Seen:
        marked = {event["eventName"] for event in self._events if USER_AGENT in (event.get("userAgent") or "")}
        return self._unless([name for name in self._logged if name not in marked], "not in")

    def fields(self) -> dict[str, list[str]]:
        """By call. Values can name people and accounts, so nearly all are left out."""
        return {
            name: sorted(
                {field for event in self._events if event["eventName"] == name for field in _fields(event, "")}
            )
            for name in self._logged
        }

    @property
    def _logged(self) -> list[str]:
        return [name for name in OPERATIONS if any(event["eventName"] == name for event in self._events)]

    def _unless(self, lacking: list[str], words: str) -> Seen:
        """Events come in no order, so one is missing only when it has had its time."""
        if not self._events:
            return NOT_YET
        if lacking and not self._has_all and clock.now() < self._called_at + DELIVERY:
            return Seen(None, f"so far {words} {', '.join(lacking)}; give `--wait` 15 minutes or more")
        return Seen(False, f"{words} {', '.join(lacking)}") if lacking else Seen(True, ", ".join(self._logged))

    def _have_all_come(self) -> bool:
        for day in clock.days_between(self._first_day, clock.today()):
            for file in (file for file in self._trail.files(day) if file.path not in self._read):
                check_size(file.size)
                self._events += filter(self._is_ours, _records(unpack(self._trail.folder.read(file.path))))
                self._read.add(file.path)
        return self._has_all

    @property
    def _has_all(self) -> bool:
        return {*self._request_ids.values()} <= {event.get("requestID") for event in self._events}

    def _is_ours(self, event: dict[str, Any]) -> bool:
        """Without its request id, an event is known by its memory and its time: an earlier run's can come late."""
        is_recent = str(event.get("eventTime")) >= f"{self._called_at - clock.SKEW:%Y-%m-%dT%H:%M:%S}"
        is_likely = is_recent and self._memory.settings.memory_id in str(event)
        is_known = event.get("requestID") in self._request_ids.values()
        return event.get("eventName") in OPERATIONS and (is_known or is_likely)


def _records(data: bytes) -> list[dict[str, Any]]:
    try:
        return [dict(event) for event in json.loads(data)["Records"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LifecycleError("a file of the trail is not a JSON object with a Records array") from None


def _fields(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _fields(inner, f"{path}.{key}".removeprefix("."))
    elif isinstance(value, list) and value:
        for inner in value:
            yield from _fields(inner, f"{path}[]")
    else:
        is_shown = path in SHOWN or value in (None, "HIDDEN_DUE_TO_SECURITY_REASONS", "***")
        yield f"{path}: {json.dumps(value) if is_shown else type(value).__name__}"
