"""Hooks botocore, so that the lake learns which records each call returned."""

import atexit
import logging
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import boto3
from botocore.client import BaseClient

from memory_lifecycle.agent.destinations import Destination, destination
from memory_lifecycle.agent.spool import Spool

log = logging.getLogger(__name__)

SERVICE = "bedrock-agentcore"
OPERATIONS = {"GetMemoryRecord": "get", "ListMemoryRecords": "list", "RetrieveMemoryRecords": "retrieve"}
PIPELINE = "memory-lifecycle/"  # in the user agent of the pipeline's own calls
PARAMS = "memory_lifecycle_params"

_spool = Spool()
atexit.register(_spool.flush)
if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_spool.reset)


def track(client: Any, to: str | os.PathLike[str], *, queries_to: str | os.PathLike[str] | None = None) -> None:
    """Logs the ids of the records that `client` gets, lists and retrieves.

    `client` is a `bedrock-agentcore` client, the SDK's `MemoryClient`, or a boto3 session that has yet to make its
    clients. `to` is one of the config's `usage_logs`. `queries_to` is the config's `lake`, and opts in to queries.
    """
    session = client if isinstance(client, boto3.Session) else None
    events = session.events if session else _data_client(client).meta.events
    hook = _Hook(destination(to, session), None if queries_to is None else destination(queries_to, session))
    for operation in OPERATIONS:
        for event, handler in (("before-parameter-build", _keep_params), ("after-call", hook.after_call)):
            name = f"{event}.{SERVICE}.{operation}"
            events.register(name, handler, unique_id=f"{name} {hook.usage} {hook.lake}")


def flush() -> bool:
    """Writes what is buffered, and says whether all of it was written. Never raises."""
    return _spool.flush()


def _data_client(client: Any) -> Any:
    client = getattr(client, "gmdp_client", client)
    if not isinstance(client, BaseClient) or client.meta.service_model.service_name != SERVICE:
        raise TypeError(f"track needs a {SERVICE} client, a MemoryClient or a boto3 session: {type(client).__name__}")
    return client


def _keep_params(params: dict[str, Any], context: dict[str, Any], **_: Any) -> None:
    context[PARAMS] = params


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
        call = {"request_id": reply["ResponseMetadata"]["RequestId"], "at": datetime.now(UTC).isoformat()}
        memory_id = params["memoryId"].rpartition("/")[2]
        records = [reply["memoryRecord"]] if operation == "get" else reply["memoryRecordSummaries"]
        ids = [record["memoryRecordId"] for record in records]
        _spool.add(self.usage, "", call | {"memory_id": memory_id, "operation": operation, "record_ids": ids})
        if self.lake and operation == "retrieve":
            query = {
                "scope": params.get("namespacePath") or params.get("namespace") or "/",
                "is_path": "namespace" not in params,
                "text": params["searchCriteria"]["searchQuery"],
            }
            _spool.add(self.lake, f"private/queries/memory={memory_id}/", call | query)
