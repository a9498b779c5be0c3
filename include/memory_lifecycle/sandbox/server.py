"""The HTTP side of the sandbox: routes, parameters and errors."""

import json
import logging
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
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
log = logging.getLogger(__name__)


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


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, address: tuple[str, int], serve: Callable[[Call, str], Json]) -> None:
        super().__init__(address, _Handler)
        self.serve = serve

    def server_bind(self) -> None:
        # HTTPServer's own version looks up the host's name, which takes seconds without DNS.
        TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # Tests kill clients halfway through a call.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def answer(self) -> None:
        request_id = str(uuid.uuid4())
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            call = parse(self.command, self.path, body, self.headers.get("User-Agent", ""))
            status, reply = 200, self.server.serve(call, request_id)
        except ServiceError as error:
            status, reply = error.status, {"__type": error.code, "message": str(error)}
        except Exception as error:
            log.exception("The sandbox broke while serving a call")
            status, reply = 500, {"__type": "SandboxError", "message": repr(error)}
        payload = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.send_header("x-amzn-RequestId", request_id)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PUT = do_DELETE = answer  # noqa: N815
