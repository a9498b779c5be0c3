"""From a CloudTrail file to accesses."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from memory_lifecycle.aws.clients import USER_AGENT
from memory_lifecycle.lake.rows import Access, record_key
from memory_lifecycle.namespaces import normal
from memory_lifecycle.usage.logfile import Parsed, UnreadableError

SOURCE = "bedrock-agentcore.amazonaws.com"
OPERATIONS = {"GetMemoryRecord": "get", "ListMemoryRecords": "list", "RetrieveMemoryRecords": "retrieve"}


class Parameters(Struct, rename="camel", gc=False):
    """Untyped, since other services use the same names for other things."""

    memory_id: Any = None
    memory_record_id: Any = None
    namespace: Any = None
    namespace_path: Any = None
    memory_strategy_id: Any = None
    search_criteria: Any = None


class Identity(Struct, rename="camel", gc=False):
    arn: str | None = None
    invoked_by: str | None = None


class Resource(Struct, rename="upper", gc=False):
    arn: str = ""


class Addendum(Struct, rename={"original": "originalEventID"}, gc=False):
    original: str | None = None


class Event(Struct, rename="camel", gc=False):
    event_source: str
    event_name: str
    event_time: Annotated[datetime, Meta(tz=True)]
    event_id: str = msgspec.field(name="eventID")
    shared_event_id: str | None = msgspec.field(name="sharedEventID", default=None)
    request_id: str | None = msgspec.field(name="requestID", default=None)
    addendum: Addendum | None = None
    user_identity: Identity | None = None
    user_agent: str | None = None
    error_code: str | None = None
    request_parameters: Parameters | None = None
    resources: Raw = Raw(b"null")


class Heading(Struct, rename="camel"):
    event_source: str
    event_name: Any = None


_SOUND_FILE = msgspec.json.Decoder(msgspec.defstruct("File", [("Records", list[Event])]))
_ANY_FILE = msgspec.json.Decoder(msgspec.defstruct("File", [("Records", list[Raw])]))
_RESOURCES = msgspec.json.Decoder(list[Resource] | None)


def principal_of(arn: str) -> str:
    """The role behind a session, without its path. A session's name is often a user's id."""
    if ":federated-user/" in arn:
        return arn.partition("/")[0]
    return re.sub(
        r"^arn:([^:]+):(?:sts::([^:]+):assumed-role/([^/]+).*|iam::([^:]+):role/(?:.*/)?(.+))",
        r"arn:\1:iam::\2\4:role/\3\5",
        arn,
    )


class TrailReader:
    def __init__(self, keyed: Callable[[str], str]) -> None:
        self._keyed = keyed
        self._scope = lru_cache(50_000)(self._hash_scope)
        self._caller = lru_cache(1000)(lambda arn: (principal_of(arn), keyed(arn)))

    def read(self, data: bytes) -> Parsed:
        parsed = Parsed()
        for event in _events(data, parsed):
            if event.event_name in OPERATIONS and event.event_source == SOURCE:
                try:
                    self._take(event, parsed)
                except (ValueError, msgspec.DecodeError):
                    parsed.malformed += 1
                    parsed.malformed_memory_events += 1
        return parsed

    def _take(self, event: Event, parsed: Parsed) -> None:
        operation, params = OPERATIONS[event.event_name], event.request_parameters or Parameters()
        memory_id = _memory_id(event, params)
        if memory_id and operation != "get":
            parsed.searched.add((event.event_time.astimezone(UTC).date(), memory_id))
        if event.error_code or USER_AGENT in (event.user_agent or ""):
            return
        if not memory_id:
            raise ValueError("names no memory")
        event_id = event.shared_event_id or (event.addendum and event.addendum.original) or event.event_id
        access = Access(event_id, event.event_time, memory_id, operation, "trail", event.request_id)
        if (who := event.user_identity) and (arn := who.arn or who.invoked_by):
            access.principal, access.caller = self._caller(arn)
        if operation == "get" and (record_id := _shown(params.memory_record_id)):
            access.record_id, access.record_key = record_id, record_key(record_id)
        else:
            criteria = params.search_criteria if isinstance(params.search_criteria, dict) else {}
            access.strategy_id = _shown(params.memory_strategy_id) or _shown(criteria.get("memoryStrategyId"))
            access.scope, access.scope_length = self._scope(_shown(params.namespace), _shown(params.namespace_path))
        parsed.accesses.append(access)

    def _hash_scope(self, namespace: str | None, path: str | None) -> tuple[str | None, int | None]:
        """Where the service's reading is in doubt (a wildcard, a path that ends mid-segment), takes the widest."""
        if namespace and not path and "*" not in namespace and normal(namespace) != "/":
            return self._keyed(normal(namespace)), None
        prefix = "/" + (path or namespace or "").partition("*")[0].removeprefix("/")
        return (None, None) if prefix == "/" else (self._keyed(prefix), len(prefix))


def _events(data: bytes, parsed: Parsed) -> list[Event]:
    try:
        try:
            return list(_SOUND_FILE.decode(data).Records)  # type: ignore[attr-defined]
        except msgspec.ValidationError:
            raws = _ANY_FILE.decode(data).Records  # type: ignore[attr-defined]
            return [event for raw in raws if (event := _salvage(raw, parsed))]
    except RecursionError:
        raise UnreadableError("nested too deeply") from None
    except (msgspec.DecodeError, UnicodeError):
        raise UnreadableError("not a UTF-8 JSON object with a Records array") from None


def _salvage(raw: Raw, parsed: Parsed) -> Event | None:
    try:
        return msgspec.json.decode(raw, type=Event)
    except msgspec.ValidationError:
        parsed.malformed += 1
        parsed.malformed_memory_events += _could_be_usage(raw)
        return None


def _could_be_usage(raw: Raw) -> bool:
    try:
        heading = msgspec.json.decode(raw, type=Heading)
    except msgspec.ValidationError:
        return any(name.encode() in bytes(raw) for name in (SOURCE, *OPERATIONS))
    return heading.event_source == SOURCE and (
        not isinstance(heading.event_name, str) or heading.event_name in OPERATIONS
    )


def _shown(value: Any) -> str | None:
    """A parameter's value, unless CloudTrail has hidden it."""
    return (
        value if value and type(value) is str and value != "HIDDEN_DUE_TO_SECURITY_REASONS" and value != "***" else None
    )


def _memory_id(event: Event, params: Parameters) -> str | None:
    name = _shown(params.memory_id) or next(
        (r.arn for r in _RESOURCES.decode(event.resources) or () if ":memory/" in r.arn), None
    )
    return name and name.rpartition("/")[2]
