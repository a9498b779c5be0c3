"""`make ui`: its story, a backfill during a night, and a restart."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from memory_lifecycle import clock
from memory_lifecycle.sandbox.local_airflow import LocalAirflow, free_port
from tests.bundle.mwaa import NIGHTLY


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("ui")


@contextmanager
def served(home):
    airflow = LocalAirflow(home.parent / "client", {}, free_port())
    command = [
        sys.executable,
        "-u",
        "-m",
        "memory_lifecycle.cli",
        "demo",
        "--ui",
        "--folder",
        home,
        "--port",
        str(airflow.port),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert any("Airflow:" in line for line in demo.stdout)
            airflow.password = json.loads((home / "airflow/passwords.json").read_text())["admin"]
            airflow.demo = demo
            yield airflow
        finally:
            demo.terminate()


def until(condition):
    deadline = time.monotonic() + 900
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(2)
    return result


def runs(airflow):
    return airflow.api("GET", f"{NIGHTLY}/dagRuns?order_by=id")["dag_runs"]


def waiting(airflow):
    return airflow.api("GET", "/dags/memory_review/dagRuns/~/hitlDetails?state=awaiting_input")["total_entries"]


def test_the_demo_tells_a_week_and_survives_a_backfill_and_a_restart(home, browser):
    with served(home) as airflow:
        week = runs(airflow)
        assert len(week) == 7
        log = airflow.api("GET", f"{NIGHTLY}/dagRuns/{quote(week[0]['dag_run_id'])}/taskInstances/acme.archive/logs/1")
        assert "acme archive:" in str(log)
        until(lambda: waiting(airflow) >= 9)

        airflow.api("POST", f"{NIGHTLY}/dagRuns", {"logical_date": None})
        until(lambda: runs(airflow)[-1]["state"] == "running")
        days = {
            name: f"{clock.today() - timedelta(days=ago)}T00:00:00Z"
            for name, ago in (("from_date", 12), ("to_date", 10))
        }
        airflow.api("POST", "/backfills", {"dag_id": "memory_lifecycle", **days})
        until(lambda: all(run["end_date"] for run in runs(airflow)))
        assert [run["state"] for run in runs(airflow)[7:]] == ["success"] * 3

    with served(home) as airflow, browser.new_context(extra_http_headers={"Authorization": airflow.token()}) as context:
        assert (len(runs(airflow)), waiting(airflow) >= 9) == (10, True)
        page = context.new_page()
        for path, words in {
            "holds": "a billing dispute",
            "erasures": "erased",
            "review?tenant=acme": "The user",
        }.items():
            page.goto(f"{airflow.url}/memory-lifecycle/{path}")
            expect(page.locator("main")).to_contain_text(words)

        subprocess.run(["pkill", "--parent", str(airflow.demo.pid), "--full", "airflow scheduler"], check=True)
        assert airflow.demo.wait(120) == 1
