"""Hooks botocore, so that the lake learns which records each call returned, and which an answer relied on."""

import atexit
import logging
import os
import re
import uuid
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import boto3
from botocore.client import BaseClient
from botocore.history import get_global_history_recorder

from memory_lifecycle.agent.spool import Destination, Spool, before_sigterm, destination
from memory_lifecycle.model.namespaces import RECORD_ID

log = logging.getLogger(__name__)

SERVICE = "bedrock-agentcore"
PIPELINE = "memory-lifecycle/"  # in the user agent of the pipeline's own calls
SEARCH = re.compile(r"/memories/([^/]+)/retrieve$")

hooked = ContextVar("hooked", default=False)  # whether the call under way has reached a hook of `track`


class Watch:
    """Listens to botocore's history, the one place that hears every client, however and whenever it was made."""

    def __init__(self) -> None:
        self._listening = self._missed = False
        self._warned: set[str] = set()

    def start(self) -> None:
        if not self._listening:
            self._listening = True
            get_global_history_recorder().add_handler(self)
            get_global_history_recorder().enable()

    def missed(self) -> bool:
        """Whether there was such a search since this was last asked."""
        missed, self._missed = self._missed, False
        return missed

    def emit(self, event: str, payload: Any, source: str) -> None:
        if event == "API_CALL" and payload["service"] == SERVICE:
            hooked.set(False)
        elif event == "HTTP_REQUEST" and not hooked.get():
            search = SEARCH.search(payload["url"])
            if search and PIPELINE not in str(payload["headers"].get("User-Agent")):
                self._miss(unquote(search[1]).rpartition("/")[2])

    def _miss(self, memory_id: str) -> None:
        self._missed = True
        if memory_id not in self._warned:
            self._warned.add(memory_id)
            log.warning(
                "A search of %s is missing from the usage log, because its client is not tracked. A tracked session "
                "covers only the clients that it makes afterwards, and a framework may make its own. Track the client "
                "itself: track(store.client, ...) for LangGraph, track(manager.memory_client, ...) for Strands.",
                memory_id,
            )


OPERATIONS = {"GetMemoryRecord": "get", "ListMemoryRecords": "list", "RetrieveMemoryRecords": "retrieve"}
PARAMS = "memory_lifecycle_params"

_spool, _watch = Spool(), Watch()
_tracks_session = False
_logs: dict[str | None, Destination] = {}  # where each memory's last call went; under None, the last one tracked
atexit.register(_spool.flush)
before_sigterm(_spool.end)  # here too, since a server may call `track` only in its request threads
if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_spool.reset)


def track(client: Any, to: str | os.PathLike[str], *, queries_to: str | os.PathLike[str] | None = None) -> None:
    """Logs the ids of the records that `client` gets, lists and retrieves.

    `client` is a `bedrock-agentcore` client, the SDK's `MemoryClient`, or a boto3 session that has yet to make its
    clients. `to` is one of the config's `usage_logs`. `queries_to` is the config's `lake`, and opts in to queries.
    """
    global _tracks_session
    session = client if isinstance(client, boto3.Session) else None
    events = session.events if session else _data_client(client).meta.events
    hook = _Hook(destination(to, session), None if queries_to is None else destination(queries_to, session))
    _logs[None] = hook.usage
    for operation in OPERATIONS:
        for event, handler in (("before-parameter-build", _keep_params), ("after-call", hook.after_call)):
            name = f"{event}.{SERVICE}.{operation}"
            events.register(name, handler, unique_id=f"{name} {hook.usage} {hook.lake}")
    _tracks_session |= session is not None
    _watch.start()
    before_sigterm(_spool.end)


def used(memory_id: str, records: str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]]) -> None:
    """Logs that an answer relied on these records: their ids, or the summaries that a search returned."""
    given = [records] if isinstance(records, str | Mapping) else records
    ids = [record.get("memoryRecordId") if isinstance(record, Mapping) else record for record in given]
    if not all(isinstance(name, str) and RECORD_ID.fullmatch(name) for name in ids):  # no text may reach the log
        raise ValueError("used takes record ids, or records with a memoryRecordId")
    memory_id = memory_id.rpartition("/")[2]
    if not (usage := _logs.get(memory_id) or _logs.get(None)):
        raise ValueError("used needs a usage log: call track first")
    if ids:
        _spool.add(usage, "", _call(uuid.uuid4().hex) | {"memory_id": memory_id, "operation": "use", "record_ids": ids})


def flush() -> bool:
    """Writes what is buffered. False if a line was lost or a search went unseen since the last flush. Never raises."""
    # A program that tracks single clients, and hears from them, may mean to leave another out.
    blind = _watch.missed() and (_tracks_session or not any(_logs))
    return _spool.flush() and not blind


def _data_client(client: Any) -> Any:
    client = getattr(client, "gmdp_client", client)
    if not isinstance(client, BaseClient) or client.meta.service_model.service_name != SERVICE:
        raise TypeError(f"track needs a {SERVICE} client, a MemoryClient or a boto3 session: {type(client).__name__}")
    return client


def _call(request_id: str) -> dict[str, Any]:
    return {"request_id": request_id, "at": datetime.now(UTC).isoformat()}


def _keep_params(params: dict[str, Any], context: dict[str, Any], **_: Any) -> None:
    context[PARAMS] = params
    hooked.set(True)


@dataclass(frozen=True)
class _Hook:
    usage: Destination
    lake: Destination | None

    def after_call(self, http_response: Any, parsed: Any, model: Any, context: dict[str, Any], **_: Any) -> None:
        try:
            if http_response.status_code < 300 and PIPELINE not in (context["client_config"].user_agent_extra or ""):
                self._log(OPERATIONS[model.name], context[PARAMS], parsed)
        except Exception as error:
            log.warning("Could not log a call of %s (%s)", model.name, type(error).__name__)

    def _log(self, operation: str, params: dict[str, Any], reply: dict[str, Any]) -> None:
        call = _call(reply["ResponseMetadata"]["RequestId"])
        memory_id = params["memoryId"].rpartition("/")[2]
        records = [reply["memoryRecord"]] if operation == "get" else reply["memoryRecordSummaries"]
        found = {"record_ids": [record["memoryRecordId"] for record in records]}
        if operation == "retrieve":
            found["scores"] = [record.get("score") for record in records]
        _spool.add(self.usage, "", call | {"memory_id": memory_id, "operation": operation} | found)
        _logs[memory_id] = self.usage
        if self.lake and operation == "retrieve":
            query = {
                "scope": params.get("namespacePath") or params.get("namespace") or "/",
                "is_path": "namespace" not in params,
                "text": params["searchCriteria"]["searchQuery"],
            }
            _spool.add(self.lake, f"private/queries/memory={memory_id}/", call | query)
