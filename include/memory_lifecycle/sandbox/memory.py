"""What one memory holds, and the changes that the service makes to it unasked."""

import copy
import random
import threading
import time
import uuid
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memory_lifecycle.sandbox.identity import memory_arn, resource_id
from memory_lifecycle.sandbox.server import Json
from memory_lifecycle.sandbox.words import overlap

METADATA_KEYS = ("legal_hold", "retention_policy", "risk", "compliance_flag", "confidence", "topic")
SAME_SUBJECT = 0.15


@dataclass(frozen=True)
class Strategy:
    id: str
    type: str
    template: str
    reflection_template: str | None = None
    metadata_keys: tuple[str, ...] = METADATA_KEYS
    strict_keys: tuple[str, ...] = ()
    override: str | None = None  # `configuration.type` of a CUSTOM strategy
    bucket: str | None = None  # to which a self-managed one delivers conversations
    expiry_days: int | None = None  # the service's own TTL; it is described, not enforced

    @property
    def schema(self) -> dict[str, str]:
        inferred = dict.fromkeys(self.metadata_keys, "LLM_INFERRED")
        return inferred | dict.fromkeys(self.strict_keys, "STRICTLY_CONSISTENT")

    def describe(self) -> Json:
        configuration: Json = {"type": self.override} if self.override else {}
        if self.bucket:
            configuration["selfManagedConfiguration"] = {
                "invocationConfiguration": {"payloadDeliveryBucketName": self.bucket}
            }
        if self.reflection_template:
            reflection = _templates(self.reflection_template)
            configuration["reflection"] = (
                {"customReflectionConfiguration": {"episodicReflectionOverride": reflection}}
                if self.override
                else {"episodicReflectionConfiguration": reflection}
            )
        schema = [{"key": key, "extractionType": extraction} for key, extraction in self.schema.items()]
        return {
            "strategyId": self.id,
            "name": self.id.rpartition("-")[0],
            "type": self.type,
            "status": "ACTIVE",
            **_templates(self.template),
            **({"configuration": configuration} if configuration else {}),
            **({"memoryRecordSchema": {"metadataSchema": schema}} if schema else {}),
            **({"recordExpiryDurationDays": self.expiry_days} if self.expiry_days else {}),
        }


def default_strategies(memory_name: str, prefix: str, strict_keys: Iterable[str]) -> dict[str, Strategy]:
    strict = tuple(strict_keys)
    layouts = [
        ("fact", "SEMANTIC", "/facts/{actorId}/", None),
        ("preference", "USER_PREFERENCE", "/preferences/{actorId}/", None),
        ("summary", "SUMMARIZATION", "/summaries/{actorId}/{sessionId}/", None),
        ("episode", "EPISODIC", "/episodes/{actorId}/{sessionId}/", prefix + "/episodes/{actorId}/"),
    ]
    return {
        kind: Strategy(resource_id(kind, memory_name), type_, prefix + template, reflections, strict_keys=strict)
        for kind, type_, template, reflections in layouts
    }


def _templates(template: str) -> Json:
    return {"namespaces": [template], "namespaceTemplates": [template]}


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

    def rewrite_packs(self, actor: str, said: str, in_place: bool) -> None:
        """As the service might: a record of several lines loses the one that was spoken of, and one more."""
        with self.lock:
            for old in [record for record in self.records.values() if f"/{actor}/" in record.namespace]:
                lines = old.text.splitlines()
                meant = max(lines, key=lambda line: overlap(said, line), default="")
                if len(lines) < 3 or overlap(said, meant) < SAME_SUBJECT:
                    continue
                text = "\n".join([*[line for line in lines if line != meant][:-1], said])
                if in_place:
                    self.edit(old.id, text)
                else:
                    self.vanish(old.id)
                    self.store(text, old.namespace, old.strategy_id, old.metadata)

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
