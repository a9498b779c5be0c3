"""The rest-json protocol: an HTTP request becomes a `Call`, by the routes and limits in botocore's models."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import botocore.session

Json = dict[str, Any]

OPERATIONS = {
    "bedrock-agentcore": (
        "ListMemoryRecords",
        "GetMemoryRecord",
        "RetrieveMemoryRecords",
        "BatchCreateMemoryRecords",
        "BatchUpdateMemoryRecords",
        "BatchDeleteMemoryRecords",
        "CreateEvent",
        "ListActors",
        "ListSessions",
        "ListEvents",
        "DeleteEvent",
        "ListMemoryExtractionJobs",
    ),
    "bedrock-agentcore-control": ("GetMemory", "ListMemories"),
    "bedrock-runtime": ("Converse", "InvokeModel", "ApplyGuardrail"),
    "bedrock": ("GetFoundationModel", "GetFoundationModelAvailability"),
}

STATUS = {
    "ServiceQuotaExceededException": 402,
    "AccessDeniedException": 403,
    "ResourceNotFoundException": 404,
    "UnknownOperationException": 404,
    "ModelTimeoutException": 408,
    "ModelErrorException": 424,
    "ModelNotReadyException": 429,
    "ThrottledException": 429,
    "ThrottlingException": 429,
    "InternalServerException": 500,
    "ServiceException": 500,
    "ServiceUnavailableException": 503,
}


@dataclass(frozen=True)
class Call:
    operation: str
    memory_id: str | None
    params: Json
    user_agent: str


class ServiceError(Exception):
    """An error as the service answers it. Like the real ones, its message may quote personal data."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.status = STATUS.get(code, 400)


def parse(method: str, target: str, body: bytes, user_agent: str) -> Call:
    path = urlsplit(target).path
    for operation, model in _models().items():
        route = model.http["requestUri"].replace("{", "(?P<").replace("}", ">[^/]+)")
        if method == model.http["method"] and (match := re.fullmatch(route, path)):
            params = _decode(body) | {name: unquote(value) for name, value in match.groupdict().items()}
            memory_id = params["memoryId"].rpartition("/")[2] if "memoryId" in params else None
            return Call(operation, memory_id, params, user_agent)
    raise ServiceError("UnknownOperationException", f"The sandbox does not serve {method} {path}")


def validate(call: Call) -> None:
    """Enforce the maximums and patterns that botocore leaves to the service."""
    _check(call.params, _models()[call.operation].input_shape)


def _decode(body: bytes) -> Json:
    try:
        return dict(json.loads(body or b"{}"))
    except (ValueError, TypeError):
        raise ServiceError("ValidationException", "The body is not a JSON object") from None


def _check(value: Any, shape: Any) -> None:
    if shape.type_name == "structure":
        for name, member in shape.members.items():
            if name in value:
                _check(value[name], member)
        return
    size = len(value) if isinstance(value, str | list | dict) else value
    if "max" in shape.metadata and size > shape.metadata["max"]:
        raise ServiceError("ValidationException", f"{shape.name} exceeds its maximum of {shape.metadata['max']}")
    if "pattern" in shape.metadata and not re.fullmatch(shape.metadata["pattern"], value):
        raise ServiceError("ValidationException", f"Value '{value}' is not a valid {shape.name}")
    if shape.type_name == "list":
        for member in value:
            _check(member, shape.member)
    elif shape.type_name == "map":
        for key, member in value.items():
            _check(key, shape.key)
            _check(member, shape.value)


@cache
def _models() -> dict[str, Any]:
    session = botocore.session.get_session()
    services = {service: session.get_service_model(service) for service in OPERATIONS}
    return {name: services[service].operation_model(name) for service, names in OPERATIONS.items() for name in names}
