"""The HTTP side of the sandbox."""

import json
import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from memory_lifecycle.sandbox.wire import Call, Json, ServiceError, parse

log = logging.getLogger(__name__)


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
