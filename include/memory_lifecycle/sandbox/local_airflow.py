"""A throwaway Airflow on SQLite and loopback, driven through its own command line."""

import json
import os
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.project import ROOT


class LocalAirflow:
    """Its one user is `admin`, with `password`. Nothing of the caller's own Airflow or AWS settings reaches it."""

    python = Path(sys.executable)

    def __init__(self, home: Path, environment: Mapping[str, str], port: int = 0) -> None:
        home.mkdir(parents=True, exist_ok=True)
        if not (passwords := home / "passwords.json").exists():
            passwords.write_text(json.dumps({"admin": secrets.token_urlsafe(9)}))
        self.home, self.port, self.password = home, free_port(port), json.loads(passwords.read_text())["admin"]
        self.url = f"http://127.0.0.1:{self.port}"
        # With a write-ahead log, readers do not lock out the writer; and a writer waits its turn for a minute.
        with closing(sqlite3.connect(home / "airflow.db")) as database:
            database.execute("pragma journal_mode = wal")
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "AWS_"))},
            "PATH": f"{self.python.parent}{os.pathsep}{os.environ['PATH']}",
            "AIRFLOW_HOME": str(home),
            "AIRFLOW_CONN_AWS_DEFAULT": "aws://",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home / 'airflow.db'}?timeout=60",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
            "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(ROOT / "plugins"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(home / "passwords.json"),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_urlsafe(64),
            **environment,
        }

    def command(self, *arguments: str, check: bool = True, module: str = "airflow") -> subprocess.CompletedProcess[str]:
        """Its output is also added to `commands.log`."""
        done = subprocess.run(
            [self.python, "-m", module, *arguments],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        with (self.home / "commands.log").open("a") as log:
            log.write(done.stdout)
        if check and done.returncode:
            raise LifecycleError(f"`{module} {' '.join(arguments)}` failed; see {self.home / 'commands.log'}")
        return done

    @contextmanager
    def serving(self) -> Iterator[Callable[[], None]]:
        """The API server and a real scheduler, with a check that raises once either has stopped.

        `airflow standalone` would open log servers on every interface.
        """
        with self.web_server() as server, self.process("scheduler", "--skip-serve-logs") as scheduler:
            yield partial(self.require_running, {"api-server": server, "scheduler": scheduler})

    def require_running(self, processes: Mapping[str, subprocess.Popen[bytes]]) -> None:
        for name, process in processes.items():
            if process.poll() is not None:
                raise LifecycleError(f"Airflow's {name} has stopped; see {self.home / name}.log")

    @contextmanager
    def web_server(self, **environment: str) -> Iterator[subprocess.Popen[bytes]]:
        with self.process("api-server", **environment) as server:
            while not self._is_healthy():
                self.require_running({"api-server": server})
                time.sleep(0.5)
            yield server

    def api(self, method: str, path: str, body: Any = None) -> Any:
        """A call to the REST API, as `admin`."""
        return json.loads(self.fetch(method, f"/api/v2{path}", body, Authorization=self.token()) or "null")

    def token(self) -> str:
        reply = self.fetch("POST", "/auth/token", {"username": "admin", "password": self.password})
        return f"Bearer {json.loads(reply)['access_token']}"

    def fetch(self, method: str, path: str, body: Any = None, **headers: str) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path, data, {"Content-Type": "application/json", **headers}, method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return bytes(response.read())

    def _is_healthy(self) -> bool:
        with suppress(OSError):
            return bool(self.fetch("GET", "/api/v2/version"))
        return False

    @contextmanager
    def process(self, *arguments: str, **environment: str) -> Iterator[subprocess.Popen[bytes]]:
        with (self.home / f"{arguments[0]}.log").open("a") as log:
            command = [str(self.python), "-m", "airflow", *arguments]
            process = subprocess.Popen(
                command, env=self.environment | environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        raise LifecycleError(f"port {wanted} is taken; choose another with --port") from None
