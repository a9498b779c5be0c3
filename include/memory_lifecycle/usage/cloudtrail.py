"""From a CloudTrail file to accesses."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from sys import intern
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from memory_lifecycle import USER_AGENT
from memory_lifecycle.decoding import decode, decoder
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import Access, record_key
from memory_lifecycle.usage.logfile import MAX_EVENTS, Parsed, UnreadableError, check_count

SOURCE = "bedrock-agentcore.amazonaws.com"
OPERATIONS = {"GetMemoryRecord": "get", "ListMemoryRecords": "list", "RetrieveMemoryRecords": "retrieve"}
HIDDEN = frozenset({"", "HIDDEN_DUE_TO_SECURITY_REASONS", "***"})
UNCERTAIN = re.compile(r"[*{<$%\[]")  # a wildcard, or how a variable begins
MAX_VALUES = 2_500_000
MAX_CACHED = 512  # bytes of a search's parameters


class Criteria(Struct, rename="camel", gc=False):
    memory_strategy_id: str | None = None
    metadata_filters: Any = None


class Parameters(Struct, rename="camel", gc=False):
    memory_id: str | None = None
    memory_record_id: str | None = None
    namespace: str | None = None
    namespace_path: str | None = None
    memory_strategy_id: str | None = None
    metadata_filters: Any = None
    search_criteria: Criteria | str | None = None


class Params(Struct, gc=False):
    """What a call asked for, in the columns of `access`."""

    memory_id: str | None
    record_id: str | None = None
    record_key: int | None = None
    scope: str | None = None
    scope_length: int | None = None
    strategy_id: str | None = None
    narrowed: bool = False


class Identity(Struct, rename="camel", gc=False):
    arn: str | None = None
    invoked_by: str | None = None


class Resource(Struct, rename="upper", gc=False):
    arn: str = ""


class Addendum(Struct, rename={"original": "originalEventID"}, gc=False):
    original: str | None = None


class TrailEvent(Struct, rename="camel", gc=False):
    event_source: str
    event_name: Annotated[str, Meta(min_length=1)]
    event_time: Annotated[datetime, Meta(tz=True)]
    event_id: str = msgspec.field(name="eventID")
    shared_event_id: str | None = msgspec.field(name="sharedEventID", default=None)
    request_id: str | None = msgspec.field(name="requestID", default=None)
    addendum: Addendum | None = None
    user_identity: Identity | None = None
    user_agent: str | None = None
    error_code: str | None = None
    request_parameters: Raw = Raw(b"null")  # other services use the same names for other things
    resources: Raw = Raw(b"null")


class Heading(Struct, rename="camel"):
    event_source: str
    event_name: str | None = None


_SOUND_FILE = decoder(msgspec.defstruct("File", [("Records", list[TrailEvent])]))
_ANY_FILE = decoder(msgspec.defstruct("File", [("Records", list[Raw])]))
_PARAMETERS = decoder(Parameters | str | None)
_RESOURCES = decoder(list[Resource] | None)


def principal_of(arn: str) -> str:
    """The role behind a session, without its path. A session's name is often a user's id."""
    if ":federated-user/" in arn:
        return arn.partition("/")[0]
    return re.sub(
        r"^arn:([^:]+):(?:sts::([^:]+):assumed-role/([^/]+).*|iam::([^:]+):role/(?:.*/)?(.+))",
        r"arn:\1:iam::\2\4:role/\3\5",
        arn,
    )


def masked(principal: str, keyed: Callable[[str], str]) -> str:
    """A name that is an e-mail address is a person's, so it is keyed. An IAM user's path stays."""
    return "/".join(keyed(part) if "@" in part else part for part in principal.split("/"))


class TrailReader:
    """Most events repeat an earlier one's search and caller, so those are worked out once."""

    def __init__(self, keyed: Callable[[str], str]) -> None:
        self._keyed = keyed
        self._search = lru_cache(50_000)(self._read_search)
        self._caller = lru_cache(10_000)(
            lambda arn: (masked(principal_of(arn), keyed), keyed(arn)) if arn else (None, None)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return TrailReader, (self._keyed,)

    def read(self, data: bytes) -> Parsed:
        parsed = Parsed()
        for event in _events(data, parsed):
            if event.event_name in OPERATIONS and event.event_source == SOURCE:
                try:
                    self._take(event, parsed)
                except (ValueError, OverflowError, msgspec.DecodeError):
                    parsed.malformed += 1
                    parsed.malformed_memory_events += 1
        parsed.searched |= parsed.searched_by_others
        return parsed

    def _take(self, event: TrailEvent, parsed: Parsed) -> None:
        operation, at = OPERATIONS[event.event_name], event.event_time
        at = at if at.tzinfo is UTC else at.astimezone(UTC)
        request = self._request(operation, bytes(event.request_parameters))
        memory_id = request.memory_id or _memory_in(event.resources)
        if event.error_code or USER_AGENT in (event.user_agent or ""):
            if memory_id and operation != "get":
                parsed.searched.add((at.date(), memory_id))
            return
        if not memory_id:
            raise ValueError("names no memory")
        if operation != "get":
            (parsed.searched_by_others if operation == "retrieve" else parsed.searched).add((at.date(), memory_id))
        event_id = event.shared_event_id or (event.addendum and event.addendum.original) or event.event_id
        who = event.user_identity
        principal, caller = self._caller(who and (who.arn or who.invoked_by))
        parsed.accesses.append(
            Access(
                event_id,
                at,
                memory_id,
                operation,
                "trail",
                event.request_id,
                request.record_id,
                request.record_key,
                request.scope,
                request.scope_length,
                request.strategy_id,
                principal,
                caller,
                None,
                None,
                request.narrowed,
            )
        )

    def _request(self, operation: str, data: bytes) -> Params:
        """A Get that hides its record could have read any, so it counts as a search."""
        if operation == "get" and (record_id := _shown((params := _parameters(data)).memory_record_id)):
            return Params(_id_of(params.memory_id), record_id, record_key(record_id))
        return self._search(data) if len(data) <= MAX_CACHED else self._read_search(data)

    def _read_search(self, data: bytes) -> Params:
        params = _parameters(data)
        criteria = params.search_criteria if isinstance(params.search_criteria, Criteria) else Criteria()
        strategy_id = _shown(params.memory_strategy_id) or _shown(criteria.memory_strategy_id)
        scope, length = self._hash_scope(_shown(params.namespace), _shown(params.namespace_path))
        narrowed = (
            isinstance(params.search_criteria, str)
            or strategy_id != (params.memory_strategy_id or criteria.memory_strategy_id)
            or bool(params.metadata_filters or criteria.metadata_filters)
            or bool(UNCERTAIN.search(f"{params.namespace}{params.namespace_path}"))
        )
        return Params(_id_of(params.memory_id), None, None, scope, length, strategy_id, narrowed)

    def _hash_scope(self, namespace: str | None, path: str | None) -> tuple[str | None, int | None]:
        """The widest reading of what is in doubt: a wildcard, an unfilled `{actorId}`, or part of a segment."""
        given = path or namespace or ""
        certain = UNCERTAIN.split(given)[0]
        if not path and certain == given and normal(given) != "/":
            return self._keyed(normal(given)), None
        prefix = "/" + certain.removeprefix("/")
        return (None, None) if prefix == "/" else (self._keyed(prefix), len(prefix))


def _events(data: bytes, parsed: Parsed) -> list[TrailEvent]:
    if not data or data.isspace():  # CloudTrail writes no such file, so its events were lost on the way
        raise UnreadableError("empty")
    if len(data) > 2 * MAX_VALUES:
        check_count(data.count(b","), MAX_VALUES, "values")
        check_count(data.count(b'"eventSource"'), MAX_EVENTS, "events")
    try:
        try:
            return list(_SOUND_FILE.decode(data).Records)
        except msgspec.ValidationError:
            raws = _ANY_FILE.decode(data).Records
            check_count(len(raws), MAX_EVENTS, "events")
            return [event for raw in raws if (event := _salvage(raw, parsed))]
    except RecursionError:
        raise UnreadableError("nested too deeply") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UnreadableError(f"not a UTF-8 JSON object with a Records array: {error}") from None


def _salvage(raw: Raw, parsed: Parsed) -> TrailEvent | None:
    try:
        return decode(raw, TrailEvent)
    except msgspec.ValidationError:
        parsed.malformed += 1
        parsed.malformed_memory_events += _could_be_usage(raw)
        return None


def _could_be_usage(raw: Raw) -> bool:
    try:
        heading = decode(raw, Heading)
    except msgspec.ValidationError:
        return any(name.encode() in bytes(raw) for name in (SOURCE, *OPERATIONS))
    return heading.event_source == SOURCE and heading.event_name in (None, "", *OPERATIONS)


def _parameters(data: bytes) -> Parameters:
    params = _PARAMETERS.decode(data)
    return params if isinstance(params, Parameters) else Parameters()


def _shown(value: str | None) -> str | None:
    """A parameter's value, unless CloudTrail has hidden it."""
    return None if value in HIDDEN else value


def _id_of(memory: str | None) -> str | None:
    """From a memory's id or its ARN."""
    return intern(memory.rpartition("/")[2]) if memory and memory not in HIDDEN else None


def _memory_in(resources: Raw) -> str | None:
    return _id_of(next((r.arn for r in _RESOURCES.decode(resources) or () if ":memory/" in r.arn), None))
