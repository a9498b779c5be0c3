"""The console's pages from a real web server: a tenant of 200,000 records, and a fleet of 2,000 customers."""

import json
import os
import re
import time
from collections.abc import Iterator
from html import unescape
from pathlib import Path

import msgspec
import yaml

from benchmarks.performance.measure import at_most, require
from benchmarks.performance.scene import Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.fleet.audit import MemberLine
from memory_lifecycle.night.report import report
from memory_lifecycle.night.sequence import STEPS
from memory_lifecycle.sandbox.local_airflow import LocalAirflow

RECORDS, USERS, CUSTOMERS, NIGHTS = 200_000, 20_000, 2000, 14


def pages(folder: Path) -> Iterator[str]:
    with scene(folder, mode="soft", scorer="value") as stage:
        stage.fill(RECORDS - 500, USERS, days=400)
        stage.fill(500, USERS, days=300, metadata={"risk": "high"})
        stage.catalogue()
        stage.history(days=50, events_a_day=10_000)
        for step in [*STEPS, "audit"]:
            stage.task(step, "night")
        row = next(stage.tables.runs.backwards())
        require(row.records_before == RECORDS and row.expired > 10_000 and row.pending_reviews > 400, "a full night")
        file = Path(os.environ["MEMORY_LIFECYCLE_CONFIG"])
        file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | {"rates": {}}))  # AWS's own quotas
        airflow = LocalAirflow(folder / "airflow", stage.sandbox.environment() | {"MEMORY_LIFECYCLE_CONFIG": str(file)})
        airflow.command("db", "migrate")
        airflow.command("dags", "reserialize")
        with airflow.web_server() as server:
            _report_nights(airflow, stage)
            yield from _timed(airflow, stage, server.pid)


def _report_nights(airflow: LocalAirflow, stage: Scene) -> None:
    """The tenant's real row, and beside it a made-up line for each customer of a fleet."""
    row = next(stage.tables.runs.backwards())
    members = {
        f"shop.c{number}": MemberLine("success", "soft", 120, 110, 6, 4, audit_head="0" * 64)
        for number in range(CUSTOMERS)
    }
    for number in range(NIGHTS):
        run = Run(f"night-{number}", clock.today(), clock.now(), "benchmark")
        summary = report(run, {"acme": row, "shop": row}, fleets={"shop": {"members": members, "unfit": 0}})
        summary = json.loads(msgspec.json.encode(summary | {"prices": stage.config.prices.model_dump()}))
        airflow.api("POST", "/dags/memory_lifecycle/dagRuns", {"dag_run_id": run.id, "logical_date": None})
        task = f"/dags/memory_lifecycle/dagRuns/{run.id}/taskInstances/report"
        airflow.api("PATCH", task, {"new_state": "success"})
        airflow.api("POST", f"{task}/xcomEntries", {"key": "return_value", "value": summary})


def _timed(airflow: LocalAirflow, stage: Scene, pid: int) -> Iterator[str]:
    before, token = _megabytes(pid, "VmRSS"), airflow.token()
    night, record = f"tenant=acme&run=night&day={clock.today()}", next(reversed(stage.memory.records))

    def get(path: str, body: object = None) -> tuple[float, str]:
        began = time.perf_counter()
        page = airflow.fetch(
            "POST" if body else "GET", f"/memory-lifecycle/{path}", body, Authorization=token, Origin=airflow.url
        )
        return time.perf_counter() - began, page.decode()

    yield f"the first page, which loads the library: {get('tenant?tenant=acme')[0]:.2f} s"
    slowest = 0.0
    for path, proof in {
        "": f"{CUSTOMERS + 1:,} tenants",
        "?q=c1&offset=1000": "1,001 to 1,025 of 1,111",
        f"dags/memory_lifecycle/runs/night-{NIGHTS - 1}": "The first 250",
        "tenant?tenant=acme": "Largest users",
        "records?tenant=acme&offset=150000": "150,001 to",
        f"records?{night}": f"{RECORDS:,} records scored",
        f"records?{night}&done=expired": "records expired",
        f"record?tenant=acme&record={record}": "Last decision",
        f"user?tenant=acme&user={stage.tables.lake.keyed('user-7')}": "In the archive",
        "review?tenant=acme": "A sensitive record",
        "audit?tenant=acme": "archive",
    }.items():
        seconds, page = sorted(get(path) for _ in range(3))[1]
        require(proof in page, f"{path} shows {proof}")
        references = list(dict.fromkeys(map(unescape, re.findall(r'data-private="([^"]*)"', page))))
        texts, shown = get("reveal", references) if references else (0, "")
        require('"is_missing":true' not in shown, f"{path} has all its texts")
        yield f"/{path[:60]}: {seconds:.2f} s" + f", and {texts:.2f} s more for {len(references)} texts and ids" * bool(
            texts
        )
        slowest = max(slowest, seconds)
    yield at_most("seconds of the slowest page", slowest, 2)
    yield at_most(f"MB added at the peak to a web server of {before:.0f}", _megabytes(pid, "VmHWM") - before, 200)


def _megabytes(pid: int, figure: str) -> float:
    require(not Path(f"/proc/{pid}/task/{pid}/children").read_text(), "the web server is one process")
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{figure}:")[1].split()[0]) * 1024 / 1e6
