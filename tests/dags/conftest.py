import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from memory_lifecycle import clock
from memory_lifecycle.sandbox.local_airflow import LocalAirflow


class Airflow(LocalAirflow):
    def query(self, sql, *values):
        with closing(sqlite3.connect(self.home / "airflow.db", timeout=60)) as db, db:
            return db.execute(sql, values).fetchall()

    def test(self, dag_id, *arguments):
        """Runs a DAG without a scheduler. Returns the run's state."""
        self.command("dags", "test", dag_id, *arguments, check=False)
        return self.query("select state from dag_run where dag_id = ? order by id desc", dag_id)[0][0]

    def states(self):
        return dict(self.query("select task_id, state from task_instance order by start_date"))

    def mentions(self, text):
        """The logs and the database's tables that hold this text."""
        tables = [name for (name,) in self.query("select name from sqlite_master where type = 'table'")]
        logs = [path.name for path in self.home.rglob("*.log") if text in path.read_text()]
        return logs + [name for name in tables if text in repr(self.query(f'select * from "{name}"'))]

    def unpause(self, dag_id):
        self.api("PATCH", f"/dags/{dag_id}", {"is_paused": False})

    def clear(self, dag_id, run_id):
        self.api("POST", f"/dags/{dag_id}/dagRuns/{quote(run_id)}/clear", {"dry_run": False})

    def finished(self, dag_id, count):
        """Waits until this many runs have ended, and returns their states."""

        def ended():
            states = [state for (state,) in self.query("select state from dag_run where dag_id = ?", dag_id)]
            return len(states) == count and {"success", "failed"}.issuperset(states) and states

        return self.until(ended, 120 * count)

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; see {self.home}"
            time.sleep(0.3)
        return result


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    home = tmp_path_factory.mktemp("airflow")
    LocalAirflow(home, {}).command("db", "migrate")
    return home


@pytest.fixture
def site(present_site):
    """Unpausing a DAG starts its last missed run. Here that was due about 22 hours ago, too long ago to act."""
    present_site.configure_all(schedule={"cron": f"0 {(clock.now().hour + 2) % 24} * * *"})
    return present_site


@pytest.fixture
def send(airflow):
    """Sends parameters through a DAG, in one process for all. Returns the run's state, its id and its XComs."""
    replies, writing = os.pipe()
    with (airflow.home / "worker.log").open("w") as log:
        command = [airflow.python, Path(__file__).with_name("worker.py"), str(writing)]
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log, "pass_fds": [writing], "text": True}
        with subprocess.Popen(command, env=airflow.environment, **streams) as worker, os.fdopen(replies) as reading:
            os.close(writing)

            def send(dag_id, **conf):
                print(json.dumps([dag_id, conf]), file=worker.stdin, flush=True)
                state, run_id = json.loads(reading.readline())
                sql = "select key, value from xcom where dag_id = ? and run_id = ? order by timestamp"
                xcoms = {key: json.loads(value) for key, value in airflow.query(sql, dag_id, run_id)}
                send.sent.setdefault(dag_id, set()).update(conf)
                return SimpleNamespace(state=state, id=run_id, page=xcoms.get("result"), xcoms=xcoms)

            send.sent = {}
            yield send


@pytest.fixture
def airflow(site, empty_database):
    home = shutil.copytree(empty_database, site.folder / "airflow")
    (home / "airflow.cfg").unlink(missing_ok=True)
    return Airflow(home, {**site.sandbox.environment(), "MEMORY_LIFECYCLE_CONFIG": str(site.config_file)})
