"""A fleet's night: customers of 100 records in one memory, each with two paths and ten users."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import boto3
import time_machine
import yaml
from moto.server import DomainDispatcherApplication, ThreadedMotoServer

from benchmarks.performance.calls import PARSE
from benchmarks.performance.measure import Cost, at_most, measure, require
from benchmarks.performance.scene import A_YEAR, Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.config import load_config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.fleet.audit import audit
from memory_lifecycle.night.in_process import fleet_night
from memory_lifecycle.parallel import batched
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.memory import Strategy
from memory_lifecycle.usage.ingest import ingest

PATHS = {"fact": "/facts/{tenant}/", "preference": "/prefs/{tenant}/"}
DAYS, EVENTS_A_DAY = 46, 5  # a customer


class Measured(NamedTuple):
    tasks: dict[str, Cost]
    changed: int
    lists: int
    pages: int

    @property
    def total(self) -> Cost:
        seconds, cpu, megabytes = zip(*self.tasks.values(), strict=True)
        return Cost(sum(seconds), sum(cpu), max(megabytes))


def customers(folder: Path) -> Iterator[str]:
    nights = {}
    for count in (200, 2000):
        with _yesterdays(folder / str(count), count) as stage:
            nights[count] = found = _tonight(stage, count, every=10)
            command = [sys.executable, "-c", PARSE, ROOT / "dags/memory_lifecycle_nightly.py"]
            parsed = sorted(float(subprocess.check_output(command).split()[-2]) for _ in range(5))[2]
        yield from (f"{count:,} customers, {task}: {cost}" for task, cost in found.tasks.items())
        yield f"{count:,} customers, {found.changed} of them changed: {found.total}"
    yield at_most("seconds to parse the DAG, beyond importing airflow.sdk", parsed, 1)
    yield at_most("task instances, with the five that all tenants share", len(found.tasks) + 5, 100)
    yield at_most("MB of the largest task", found.total.megabytes, 400)
    yield at_most("seconds of CPU a customer", found.total.cpu / count, 0.2)
    yield at_most(
        f"List calls beyond {found.pages:,} pages, a changed customer", (found.lists - found.pages) / found.changed, 3
    )
    yield at_most("times the time", found.total.seconds / nights[200].total.seconds, 11)
    yield at_most("times the memory", found.total.megabytes / nights[200].total.megabytes, 2)
    for what, every in {"no": 0, "every tenth": 10, "every": 1}.items():
        with _yesterdays(folder / f"s3-{every}", 200) as stage, on_moto(stage) as requests:
            _tonight(stage, 200, every)
            yield f"on S3, {what} customer of 200 changed: {dict(requests)}"
            yield at_most("S3 requests a customer", requests.total() / 200, 40)


def ten_thousand(folder: Path) -> Iterator[str]:
    with _yesterdays(folder, 10_000) as stage:
        found = _tonight(stage, 10_000, every=10)
    yield from (f"{task}: {cost}" for task, cost in found.tasks.items())
    yield at_most("MB of the largest task", found.total.megabytes, 400)
    yield at_most("seconds of CPU a customer", found.total.cpu / 10_000, 0.2)


@contextmanager
def _yesterdays(folder: Path, count: int) -> Iterator[Scene]:
    """The lake as last night has left it."""
    with scene(folder) as stage:
        memory, chance, now = stage.memory, stage.chance, clock.now()
        types = {"fact": "SEMANTIC", "preference": "USER_PREFERENCE"}
        memory.strategies = {k: Strategy(f"{k}-0123456789", types[k], f"{PATHS[k]}{{actorId}}/") for k in PATHS}
        settings = {"mode": "soft", "kinds": A_YEAR, "list_lag_seconds": 0, "consolidation": {"enabled": False}}
        _configure(
            stage, tenants=None, fleets={"shop": {"memory_id": memory.id, "namespaces": [*PATHS.values()], **settings}}
        )
        for number in range(100 * count):
            _add(stage, number % count, number // count % 10, chance.uniform(2, 300), [*PATHS][number // count // 70])
        records, days = (
            list(memory.records.values()),
            clock.days_between(now.date() - DAYS * clock.DAY, now.date() - clock.DAY),
        )
        for day in days:
            read, at = chance.sample(records, EVENTS_A_DAY * count), clock.midnight(day)
            events = [trail.event("GetMemoryRecord", memory.id, at, record_id=record.id) for record in read[count:]]
            events += [trail.event("RetrieveMemoryRecords", memory.id, at, namespace=r.namespace) for r in read[:count]]
            for file in batched(events, 10_000):
                trail.deliver(folder / "trail", file)
        config = stage.config
        ingest(Deployment(config), Run.by_hand("seed", "benchmark"), days).raise_failures()
        with time_machine.travel(now - clock.DAY):
            first = fleet_night(Deployment(config), "shop", Run.by_hand("first", "benchmark"))
        require(first.total.outcome == "success" and len(first.members) == count, "the first night has them all")
        yield stage


def _tonight(stage: Scene, count: int, every: int) -> Measured:
    """Every so many customers have a record that has just expired."""
    changed = range(0, count, every) if every else range(0)
    for customer in changed:
        _add(stage, customer, 0, 400, "fact")
    pages = -(-len(stage.memory.records) // 100)
    stage.sandbox.calls.clear()
    shards = range(stage.config.shards)
    steps = [("discover",), *(("score", n) for n in shards), ("choose",), *(("act", n) for n in shards), ("audit",)]
    tasks = {" ".join(map(str, step)): measure("benchmarks.performance.fleet_task", *step) for step in steps}
    total = audit(Deployment(stage.config), "shop", Run("night", clock.today(), clock.now(), "benchmark")).total
    require((total.outcome, total.expired) == ("success", len(changed)), "each expired record has gone")
    require(total.records_after == len(stage.memory.records) == 100 * count and total.coverage == 1, "the counts agree")
    return Measured(tasks, len(changed), stage.sandbox.count("ListMemoryRecords"), pages)


def _add(stage: Scene, customer: int, user: int, age: float, kind: str) -> None:
    path = f"{PATHS[kind].format(tenant=f'c{customer}')}user-{user}/"
    stage.memory.add(stage.text(300), kind, namespace=path, created=clock.now() - age * clock.DAY)


def _configure(stage: Scene, **changes: Any) -> None:
    file = Path(os.environ["MEMORY_LIFECYCLE_CONFIG"])
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | changes))
    stage.config = load_config(file)


@contextmanager
def on_moto(stage: Scene) -> Iterator[Counter[str]]:
    """Copies the lake there, and then counts the requests that the server gets."""
    requests, serve, lake = Counter[str](), DomainDispatcherApplication.__call__, Path(stage.config.lake)

    def counting(application: Any, request: dict[str, Any], respond: Any) -> Any:
        requests["LIST" if "list-type" in request["QUERY_STRING"] else request["REQUEST_METHOD"]] += 1
        return serve(application, request, respond)

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    url = "http://{}:{}".format(*server.get_host_and_port())
    try:
        with mock.patch.dict(os.environ, {"AWS_ENDPOINT_URL_S3": url}):
            (s3 := boto3.client("s3")).create_bucket(Bucket=(bucket := f"lake-{lake.parent.name}"))
            for path in (path for path in lake.rglob("*") if path.is_file() and "leases" not in path.parts):
                s3.put_object(Bucket=bucket, Key=f"lake/{path.relative_to(lake)}", Body=path.read_bytes())
            _configure(stage, lake=f"s3://{bucket}/lake")
            with mock.patch.object(DomainDispatcherApplication, "__call__", counting):
                yield requests
    finally:
        server.stop()
