"""Puts the library's sleeps, threads and calls under the scheduler, and shows each call to the oracle."""

import errno
import logging
import secrets
import threading
import time
import uuid
from concurrent.futures import Executor, Future
from functools import cache, partial
from types import SimpleNamespace

from memory_lifecycle import parallel
from memory_lifecycle.aws import clients
from memory_lifecycle.aws.clients import from_environment
from memory_lifecycle.lake import lease
from memory_lifecycle.lake.s3 import S3Folder
from tests.promises.model.scheduler import current

STOPS = {"kill": "dead", "pause": "paused", "pause and kill": "paused", "stall": "stalled"}


class Inline(Executor):
    """A pool's threads would make the order of calls a matter of luck."""

    def __init__(self, _workers):
        pass

    def submit(self, work, *arguments):
        future = Future()
        try:
            future.set_result(work(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


class ScheduledEvent(threading.Event):
    def wait(self, timeout):
        current().sleep(timeout)
        return self.is_set()


class Wiring(logging.Handler):
    """A lake write is stopped before it asks its leases. A call to the store is stopped after it has left."""

    def __init__(self, world, monkeypatch):
        super().__init__()
        self._world, self._clients = world, cache(from_environment(None))
        self._call, self._sleep = S3Folder.call, time.sleep
        threads = SimpleNamespace(Thread=self._renewer, Event=ScheduledEvent, Lock=threading.Lock)
        monkeypatch.setattr(lease, "threading", threads)
        monkeypatch.setattr(parallel, "ThreadPoolExecutor", Inline)
        monkeypatch.setattr(time, "sleep", self._scheduled_sleep)
        monkeypatch.setattr(clients, "time", time)
        monkeypatch.setattr(S3Folder, "call", lambda *arguments, **params: self._call_lake(*arguments, **params))
        monkeypatch.setattr(uuid, "uuid4", self._seeded_uuid)
        monkeypatch.setattr(secrets, "token_bytes", bytes)
        logger = logging.getLogger("memory_lifecycle")
        for name, value in {"handlers": [self], "propagate": False, "level": logging.INFO, "_cache": {}}.items():
            monkeypatch.setattr(logger, name, value)

    def connect(self, service, config):
        """The clients are shared, since making them costs more than a night's calls."""
        client = self._clients(service, config)
        calls = client.meta.method_to_api_mapping.items()
        return SimpleNamespace(
            meta=SimpleNamespace(events=SimpleNamespace(register=lambda *_, **__: None), region_name="us-east-1"),
            _endpoint=client._endpoint,
            **{method: partial(self._call_store, client, method, operation) for method, operation in calls},
        )

    def emit(self, record):
        self._world.oracle.sees_public("a log line", self.format(record))

    def _seeded_uuid(self):
        return uuid.UUID(int=self._world.names.getrandbits(128), version=4)

    def _renewer(self, target, **_):
        return SimpleNamespace(start=partial(self._world.scheduler.spawn, current().writer, target, is_job=False))

    def _scheduled_sleep(self, seconds):
        if not current():
            self._sleep(seconds)
        elif seconds > 0.01:  # a shorter one paces calls, by the real clock
            current().sleep(seconds)

    def _reach(self, point):
        strand = current()
        strand.require_alive()
        fault = strand.writer.reach(point)
        strand.writer.state = STOPS.get(fault, strand.writer.state)
        strand.sleep(0)
        return fault

    def _call_store(self, client, method, operation, **params):
        if operation == "GetMemory":  # until Python 3.12, a thread that stops in a cached property blocks all others
            return getattr(client, method)(**params)
        fault, writer, world = self._reach(operation), current().writer, self._world
        if fault in ("fail", "lose reply"):
            world.sandbox.fail(operation, times=1, applied=fault == "lose reply")
        try:
            with world.oracle.watching(writer, operation, params):
                return getattr(client, method)(**params)
        finally:
            if fault == "pause and kill":
                writer.state = "dead"

    def _call_lake(self, folder, operation, path, **params):
        if not (strand := current()):
            return self._call(folder, operation, path, **params)
        strand.require_alive()
        if operation not in ("put_object", "delete_object", "delete_objects"):
            return self._call(folder, operation, path, **params)
        paths = [each["Key"] for each in params["Delete"]["Objects"]] if "Delete" in params else [path]
        key, *_ = keys = [folder.full(path).partition("/lake/")[2] for path in paths]
        if key.startswith("leases/"):
            reply = self._call(folder, operation, path, **params)
            self._world.oracle.sees_lease(strand.writer, key, is_released=params["Metadata"]["expires"] == "0")
            return reply
        table = key.removeprefix("private/").partition("/")[0]
        if (fault := self._reach(f"lake {table}")) != "fail":
            reply = self._call(folder, operation, path, **params)
            for key in keys:
                self._world.oracle.sees_write(strand.writer, key, params.get("Body"))
        if fault in ("fail", "lose reply"):
            raise OSError(errno.EIO, "We encountered an internal error")
        return reply
