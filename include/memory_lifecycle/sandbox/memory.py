"""What one memory holds, and the changes that the service makes to it unasked."""

import copy
import random
import threading
import time
import uuid
from array import array
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memory_lifecycle.sandbox.identity import memory_arn, resource_id
from memory_lifecycle.sandbox.strategy import Strategy
from memory_lifecycle.sandbox.wire import Json


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    text: str
    namespace: str
    strategy_id: str | None
    created: datetime
    updated: datetime
    metadata: Json
    record_type: str


@dataclass(frozen=True)
class Event:
    actor: str
    session: str
    id: str
    at: datetime
    payload: list[Json]


class Memory:
    def __init__(self, name: str, strategies: Mapping[str, Strategy], prefix: str = "") -> None:
        self.id = resource_id(name)
        self.name = name
        self.prefix = prefix
        self.strategies = dict(strategies)
        self.created = datetime.now(UTC)
        self.records: dict[str, Record] = {}
        self.before_edits: dict[str, list[tuple[float, Record]]] = {}  # by id: when each version was replaced
        self.events: list[Event] = []
        self.sessions: dict[str, dict[str, datetime]] = {}
        self.failed_jobs: dict[str, str] = {}  # of extraction: each one's actor, by its id
        self.stream: Json | None = None  # as `kinesis` in `streamDeliveryResources`
        self.lock = threading.RLock()
        # Ids are only ever appended, so a position is a page token that deletions cannot shift.
        self.ids: list[str] = []
        self.ids_by_namespace: dict[str, list[str]] = {}
        self.times = {"createdAt": array("d"), "updatedAt": array("d")}  # by position, as the service's index
        self._random = random.Random(self.id)
        self._events_stored = 0

    def __getstate__(self) -> dict[str, object]:
        with self.lock:
            return copy.deepcopy({name: value for name, value in vars(self).items() if name != "lock"})

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, lock=threading.RLock())

    def add(
        self,
        text: str,
        kind: str = "fact",
        actor: str = "ana",
        session: str = "s1",
        created: datetime | None = None,
        metadata: Mapping[str, object] | None = None,
        namespace: str | None = None,
        record_type: str | None = None,
    ) -> str:
        strategy_id, template = self._home(kind)
        if namespace is None:
            namespace = template.format(actorId=actor, sessionId=session, memoryStrategyId=strategy_id)
        record_type = record_type or ("REFLECTION" if kind == "reflection" else "BASE")
        return self.store(text, namespace, strategy_id, _wire_form(metadata or {}), record_type, created)

    def store(
        self,
        text: str,
        namespace: str,
        strategy_id: str | None,
        metadata: Json,
        record_type: str = "BASE",
        created: datetime | None = None,
    ) -> str:
        at = created or datetime.now(UTC)
        with self.lock:
            record_id = f"mem-{uuid.UUID(int=self._random.getrandbits(128), version=4)}"
            self.insert(Record(record_id, text, namespace, strategy_id, at, at, metadata, record_type))
        return record_id

    def insert(self, record: Record) -> None:
        self.records[record.id] = record
        self.ids.append(record.id)
        self.times["createdAt"].append(record.created.timestamp())
        self.times["updatedAt"].append(record.updated.timestamp())
        self.ids_by_namespace.setdefault(record.namespace, []).append(record.id)

    def edit(
        self,
        record_id: str,
        text: str | None = None,
        metadata: Mapping[str, object] | None = None,
        namespace: str | None = None,
    ) -> None:
        """Change or move a record, under its id. Given metadata replaces all that it had."""
        with self.lock:
            old = self.records[record_id]
            self.before_edits.setdefault(record_id, []).append((time.time(), old))
            self.records[record_id] = replace(
                old,
                text=old.text if text is None else text,
                metadata=old.metadata if metadata is None else _wire_form(metadata),
                namespace=namespace or old.namespace,
                updated=datetime.now(UTC),
            )
            if namespace and record_id not in self.ids_by_namespace.setdefault(namespace, []):
                self.ids_by_namespace[namespace].append(record_id)
            self.times["updatedAt"][self.ids.index(record_id)] = self.records[record_id].updated.timestamp()

    def vanish(self, record_id: str) -> None:
        with self.lock:
            del self.records[record_id]

    def reissue(self, record_id: str) -> str:
        """Give the same content a new id and creation time, as the service's own consolidation does."""
        with self.lock:
            old = self.records.pop(record_id)
            return self.store(old.text, old.namespace, old.strategy_id, old.metadata, old.record_type)

    def add_event(self, actor: str, session: str, text: str, at: datetime | None = None) -> Event:
        payload = [{"conversational": {"content": {"text": text}, "role": "USER"}}]
        return self.store_event(actor, session, payload, at or datetime.now(UTC))

    def store_event(self, actor: str, session: str, payload: list[Json], at: datetime) -> Event:
        with self.lock:
            self._events_stored += 1
            event_id = f"{self._events_stored:019}#{int(at.timestamp()):x}"
            event = Event(actor, session, event_id, at, payload)
            self.events.append(event)
            self.sessions.setdefault(actor, {}).setdefault(session, at)
        return event

    def describe(self) -> Json:
        return {
            "arn": memory_arn(self.id),
            "id": self.id,
            "name": self.name,
            "status": "ACTIVE",
            "eventExpiryDuration": 90,
            "createdAt": self.created.timestamp(),
            "updatedAt": self.created.timestamp(),
            "strategies": [strategy.describe() for strategy in self.strategies.values()],
            **({"streamDeliveryResources": {"resources": [{"kinesis": self.stream}]}} if self.stream else {}),
        }

    def _home(self, kind: str) -> tuple[str | None, str]:
        """The strategy id and namespace template for a kind of record."""
        if kind == "other" and kind not in self.strategies:
            return None, self.prefix + "/notes/{actorId}/"
        if kind == "reflection":
            episodic = self.strategies["episode"]
            return episodic.id, episodic.reflection_template or episodic.template
        return self.strategies[kind].id, self.strategies[kind].template


def _wire_form(metadata: Mapping[str, object]) -> Json:
    return {key: _wire_value(value) for key, value in metadata.items()}


def _wire_value(value: object) -> Json:
    match value:
        case dict():
            return value
        case bool():
            return {"stringValue": str(value).lower()}
        case int() | float():
            return {"numberValue": value}
        case list():
            return {"stringListValue": value}
        case datetime():
            return {"dateTimeValue": value.timestamp()}
        case _:
            return {"stringValue": value}
