"""The sandbox as a test or the demo drives it: its memories, its switches, and the way of a call through them."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, Self

import boto3

from memory_lifecycle.model.namespaces import Template, readings
from memory_lifecycle.sandbox import bedrock, events, model, selection, words
from memory_lifecycle.sandbox.faults import CallFault, Faults, ItemFault
from memory_lifecycle.sandbox.identity import REGION
from memory_lifecycle.sandbox.memory import Memory, Strategy, default_strategies
from memory_lifecycle.sandbox.records import RecordCalls, Writes
from memory_lifecycle.sandbox.server import OPERATIONS, Call, Json, Server, ServiceError, validate
from memory_lifecycle.sandbox.trail import deliver, event_of

CHANGING = (*(f"Batch{verb}MemoryRecords" for verb in ("Create", "Update", "Delete")), "CreateEvent", "DeleteEvent")
DUMMY_KEY = "sandbox"


class Sandbox:
    """Serves in a thread for the length of a `with` block. `trail` is the folder for its CloudTrail files."""

    def __init__(self, trail: Path | str | None = None, host: str = "127.0.0.1", port: int = 0) -> None:
        self.trail = Path(trail) if trail else None
        self.memories: dict[str, Memory] = {}
        self.calls: list[Call] = []
        self.lag_seconds: float = 0
        self.edits_lag = False
        self.rewrites_packs: Literal["in_place", "by_replacing"] | None = None  # when a conversation touches a line
        self.token_seconds: float = 600
        self.contrary: set[str] = set()  # the assumptions, by their names in `selftest`, that are not to hold
        self.before: Callable[[Call], object] | None = None
        self.model: bedrock.Model = model.first_opinion
        self.second_model: bedrock.Model = model.second_opinion
        self.embed: bedrock.Embed = words.embed
        self.legacy_models: set[str] = set()
        self.closed_models: set[str] = set()
        self._faults = Faults()
        self._writes: defaultdict[str, Writes] = defaultdict(Writes)
        self._undelivered: list[Json] = []
        self._lock = threading.Lock()
        self._server = Server((host, port), self._serve)
        self.url = f"http://{host}:{self._server.socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self.deliver()

    def environment(self) -> dict[str, str]:
        """The variables that point any boto3 process at this sandbox."""
        return {
            "AWS_ACCESS_KEY_ID": DUMMY_KEY,
            "AWS_SECRET_ACCESS_KEY": DUMMY_KEY,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            **{f"AWS_ENDPOINT_URL_{service.upper().replace('-', '_')}": self.url for service in OPERATIONS},
        }

    def client(self, service: str) -> Any:
        with self._lock:
            return _session().client(service, endpoint_url=self.url)

    def add_memory(
        self,
        name: str,
        prefix: str = "",
        strategies: Mapping[str, Strategy] | None = None,
        strict_keys: Iterable[str] = (),
    ) -> Memory:
        if strategies is None:
            strategies = default_strategies(name, prefix, strict_keys)
        memory = Memory(name, strategies, prefix)
        self.memories[memory.id] = memory
        return memory

    def count(self, operation: str) -> int:
        return sum(call.operation == operation for call in self.calls)

    def changing_calls(self) -> list[Call]:
        return [call for call in self.calls if call.operation in CHANGING]

    def fail(
        self,
        operation: str,
        code: str = "ServiceException",
        memory_id: str | None = None,
        after: int = 0,
        times: int | None = None,
        applied: bool = False,
    ) -> None:
        """Let `after` calls through, then fail `times` of them, or all. With `applied`, only the answer is lost."""
        self._faults.calls.append(CallFault(operation, code, memory_id, after, times, applied))

    def fail_item(
        self,
        record_id: str | None,
        operation: str = "BatchDeleteMemoryRecords",
        code: int = 500,
        times: int | None = None,
    ) -> None:
        """Fail one item of a batch, or any. An item to create goes by its `requestIdentifier`."""
        self._faults.items.append(ItemFault(operation, code, record_id, times))

    def heal(self) -> None:
        self._faults = Faults()

    def deliver(self) -> list[Path]:
        """Write the memory calls served since the last delivery to the trail, one file for each day."""
        if self.trail is None:
            return []
        with self._lock:
            served, self._undelivered = self._undelivered, []
        return [deliver(self.trail, list(day)) for _, day in groupby(served, lambda event: event["eventTime"][:10])]

    def _serve(self, call: Call, request_id: str) -> Json:
        self.calls.append(call)
        if self.before:
            self.before(call)
        try:
            if fault := self._faults.strike_call(call):
                if fault.applied:
                    self._perform(call)
                raise fault.error(call)
            answer = self._perform(call)
        except ServiceError as error:
            self._note(call, request_id, error)
            raise
        self._note(call, request_id, None)
        return answer

    def _note(self, call: Call, request_id: str, error: ServiceError | None) -> None:
        is_hidden = call.operation == "RetrieveMemoryRecords" and "trail_calls" in self.contrary
        if self.trail and call.memory_id and call.operation in OPERATIONS["bedrock-agentcore"] and not is_hidden:
            event = event_of(call, call.memory_id, datetime.now(UTC), request_id, error)
            blanks = {"trail_request_ids": "requestID", "trail_scope": "requestParameters", "trail_agent": "userAgent"}
            with self._lock:
                self._undelivered.append(event | {blanks[name]: None for name in self.contrary & blanks.keys()})

    def _perform(self, call: Call) -> Json:
        if call.memory_id is None:
            return self._account_calls()[call.operation](call.params)
        validate(call)
        if call.memory_id not in self.memories:
            raise ServiceError("ResourceNotFoundException", f"Memory {call.memory_id} not found")
        memory = self.memories[call.memory_id]
        with memory.lock:
            return self._memory_calls(memory)[call.operation](call.params)

    def _memory_calls(self, memory: Memory) -> dict[str, Callable[[Json], Json]]:
        switches = self.lag_seconds, self.token_seconds, self.edits_lag, self.contrary
        records = RecordCalls(memory, self._writes[memory.id], self._faults, *switches)
        return {
            "GetMemory": lambda _: {"memory": memory.describe()},
            "ListMemoryRecords": records.list,
            "GetMemoryRecord": records.get,
            "RetrieveMemoryRecords": records.retrieve,
            "BatchCreateMemoryRecords": records.create,
            "BatchUpdateMemoryRecords": records.update,
            "BatchDeleteMemoryRecords": records.delete,
            "CreateEvent": partial(self._create_event, memory),
            "ListActors": partial(self._list_actors, memory),
            "ListSessions": partial(events.list_sessions, memory),
            "ListEvents": partial(events.list_events, memory),
            "DeleteEvent": partial(events.delete_event, memory),
            "ListMemoryExtractionJobs": partial(events.list_failed_jobs, memory),
        }

    def _create_event(self, memory: Memory, params: Json) -> Json:
        answer = events.create_event(memory, params)
        if self.rewrites_packs and params.get("extractionMode") != "SKIP":
            for turn in (item["conversational"] for item in params["payload"] if "conversational" in item):
                memory.rewrite_packs(params["actorId"], turn["content"]["text"], self.rewrites_packs == "in_place")
        return answer

    def _list_actors(self, memory: Memory, params: Json) -> Json:
        if "names_outlive" in self.contrary:
            talking = {event.actor for event in memory.events}
            memory.sessions = {actor: sessions for actor, sessions in memory.sessions.items() if actor in talking}
        if "eventless_actor" in self.contrary:
            templates = [Template.of(strategy.template, strategy.id) for strategy in memory.strategies.values()]
            for reading in (found for name in memory.ids_by_namespace for found in readings(templates, name)):
                memory.sessions.setdefault(reading.get("actorId", ""), {})
        return events.list_actors(memory, params)

    def _list_memories(self, params: Json) -> Json:
        described = (memory.describe() for memory in self.memories.values())
        keys = ("arn", "id", "status", "createdAt", "updatedAt")
        return selection.page("memories", enumerate({key: found[key] for key in keys} for found in described), params)

    def _account_calls(self) -> dict[str, Callable[[Json], Json]]:
        return {
            "ListMemories": self._list_memories,
            "Converse": partial(bedrock.converse, self.model, self.second_model),
            "InvokeModel": partial(bedrock.invoke_model, self.embed),
            "ApplyGuardrail": bedrock.apply_guardrail,
            "GetFoundationModel": partial(bedrock.get_foundation_model, self.legacy_models),
            "GetFoundationModelAvailability": partial(bedrock.get_availability, self.closed_models),
        }


@cache
def _session() -> Any:
    # Shared, because each new session parses the service models again.
    return boto3.Session(aws_access_key_id=DUMMY_KEY, aws_secret_access_key=DUMMY_KEY, region_name=REGION)
