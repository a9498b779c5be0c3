"""A bundle as MWAA lays it out, under an Airflow that has nothing else of this project."""

import shutil
import time
import zipfile
from urllib.parse import quote

from memory_lifecycle.bundle import build, write
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox.local_airflow import LocalAirflow

NIGHTLY = "/dags/memory_lifecycle"


class Mwaa(LocalAirflow):
    python = ROOT / ".venv/mwaa/bin/python"

    def __init__(self, home, environment):
        settings = {
            "PYTHONPATH": "",
            "AIRFLOW__CORE__DAGS_FOLDER": str(home / "dags"),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(home / "plugins"),
            "AIRFLOW__CORE__AUTH_MANAGER": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
            "AIRFLOW__FAB__AUTH_RATE_LIMITED": "false",
        }
        super().__init__(home, settings | environment)

    def deploy(self, config_file):
        write(build(config_file, own_airflow=True).files, self.home / "bundle")
        self.unpack(self.home / "bundle")

    def unpack(self, bundle):
        shutil.copytree(bundle / "dags", self.home / "dags")
        with zipfile.ZipFile(bundle / "plugins.zip") as plugins:
            plugins.extractall(self.home / "plugins")
        self.command("db", "migrate")
        self.command("dags", "reserialize")

    def web_server(self, **environment):
        """It gets the plugins, and no dags/."""
        (self.home / "no-dags").mkdir(exist_ok=True)
        return super().web_server(AIRFLOW__CORE__DAGS_FOLDER=str(self.home / "no-dags"), **environment)

    def add_user(self, name, role):
        details = ("--firstname", name, "--lastname", "Test", "--email", f"{name}@example.com")
        self.command("users", "create", "--username", name, "--role", role, "--password", self.password, *details)

    def runs(self):
        return self.api("GET", f"{NIGHTLY}/dagRuns?order_by=id")["dag_runs"]

    def page(self, run_id):
        return self.fetch(
            "GET", f"/memory-lifecycle{NIGHTLY}/runs/{quote(run_id)}", Authorization=self.token()
        ).decode()

    def until(self, condition, seconds):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; see {self.home}"
            time.sleep(2)
        return result
