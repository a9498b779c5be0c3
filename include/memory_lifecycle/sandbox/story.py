"""Plays the demo's past through the real DAGs, in a process of its own: tonight alone, or a week with its requests.

Only the present may change a store, so the week is played with this process's clock set back.
"""

import json
import logging
import os
import runpy
import sys
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import time_machine
from airflow.sdk import get_current_context

from memory_lifecycle import clock
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.model.run import Run
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox import Sandbox
from memory_lifecycle.sandbox.stage import resumed
from memory_lifecycle.sandbox.world import businesses
from memory_lifecycle.sandbox.world.traffic import DAYS
from memory_lifecycle.usage.ingest import ingest
from memory_lifecycle.usage.ledger import REDELIVERY_DAYS

NIGHTS, HOUR = 7, 2


class TaskLogs(logging.Handler):
    """`DAG.test` keeps no logs, so this writes each task's lines where the UI looks for them."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(RuntimeError):  # outside a task
            ti = get_current_context()["ti"]
            folder = Path(
                os.environ["AIRFLOW_HOME"], f"logs/dag_id={ti.dag_id}/run_id={ti.run_id}/task_id={ti.task_id}"
            )
            folder.mkdir(parents=True, exist_ok=True)
            line = {"timestamp": clock.now().isoformat(), "level": record.levelname.lower(), "logger": record.name}
            with (folder / f"attempt={ti.try_number}.log").open("a") as file:
                print(json.dumps(line | {"event": record.getMessage()}), file=file)


def tonight() -> None:
    _read_older_logs()
    _run("memory_access_ingest")
    _run("memory_lifecycle_nightly")


def week(sandbox: Sandbox, folder: Path) -> None:
    last = clock.midnight((clock.now() - timedelta(hours=HOUR)).date()).replace(hour=HOUR)
    future = _Future(sandbox, folder)
    for days_ago in reversed(range(NIGHTS)):
        with time_machine.travel(night := last - days_ago * clock.DAY):
            future.arrive(night)
            if days_ago == NIGHTS - 1:
                _read_older_logs()
            _run("memory_lifecycle_nightly", night, preview_merges=not days_ago)
            if days_ago == 4:
                _request(
                    "memory_hold", actor=businesses.DEPARTED[0], reason="Case 2041: a billing dispute", owner="legal"
                )
            if days_ago == 2:
                _request("memory_erase", actors=businesses.DEPARTED[1])
            if days_ago == 1:
                _come_back(sandbox, businesses.DEPARTED[2])
        sandbox.deliver()
    future.arrive(clock.now() + clock.DAY)


def _come_back(sandbox: Sandbox, user: str) -> None:
    """The next night gives them their own records back."""
    memory = sandbox.memories[Deployment.load().config.tenant("acme").memory_id]
    memory.add_event(user, f"return-of-{user}", "Hello again. I have been abroad for a few months.")
    memory.add("The user has been abroad for a few months.", actor=user)


class _Future:
    """Takes the generated records and log files out, and puts each back when its time has come."""

    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        memories, logs = sandbox.memories.values(), [*folder.glob("trail/**/*.gz"), *folder.glob("usage-logs/**/*.gz")]
        self._records = [(memory, memory.records.pop(name)) for memory in memories for name in list(memory.records)]
        self._files = {path: path.read_bytes() for path in logs}
        for path in logs:
            path.unlink()

    def arrive(self, now: datetime) -> None:
        for memory, record in self._records:
            memory.records |= {record.id: record} if record.created <= now else {}
        self._records = [(memory, record) for memory, record in self._records if record.created > now]
        for path in [path for path in self._files if "/".join(path.parts[-4:-1]) < f"{now:%Y/%m/%d}"]:
            path.write_bytes(self._files.pop(path))


def _read_older_logs() -> None:
    older = clock.days_between(clock.today() - DAYS * clock.DAY, clock.today() - REDELIVERY_DAYS * clock.DAY)
    ingest(Deployment.load(), Run.by_hand("ingest", "demo"), older).raise_failures()


def _request(dag: str, **params: Any) -> None:
    """As the console makes it, with what is private sealed."""
    lake = Deployment.load().lake
    for name in params.keys() & {"actor", "actors", "reason"}:
        params[name] = [lake.sealed(params[name])] if name == "actors" else lake.sealed(params[name])
    _run(dag, tenant="acme", confirm=True, **params)


def _run(file: str, due: datetime | None = None, **params: Any) -> None:
    dag = runpy.run_path(str(ROOT / f"dags/{file}.py"))["dag"]
    failed = {task.task_id for task in dag.test(logical_date=due, run_conf=params).get_task_instances(state=["failed"])}
    if failed and not (due and failed == {"globex.audit", "verdict"} and _has_broken_a_probe("globex")):
        raise LifecycleError(f"{dag.dag_id} failed")


def _has_broken_a_probe(tenant: str) -> bool:
    """Its budget is tight enough for that. The night is red and puts the record back, which is worth seeing."""
    row = next(Deployment.load().tables(tenant).runs.backwards())
    return row.problems == row.told("probe_broken")


if __name__ == "__main__":
    folder, span = sys.argv[1:]
    for name in ("memory_lifecycle", "airflow.task"):
        logging.getLogger(name).addHandler(TaskLogs())
    with resumed(Path(folder)) as stand_in:
        os.environ |= stand_in.environment()
        week(stand_in, Path(folder)) if span == "week" else tonight()
