"""The demo's tenants and a fourth that cannot be listed, after some real runs of the bundle under FAB's login."""

import shutil
from datetime import timedelta

import pytest
import yaml
from playwright.sync_api import sync_playwright

from memory_lifecycle import clock
from memory_lifecycle.sandbox.stage import staged
from tests.bundle.mwaa import NIGHTLY, Mwaa


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="session")
def airflow(folder):
    with staged(folder) as sandbox:
        config = yaml.safe_load((folder / "config.yaml").read_text())
        config["tenants"]["umbrella"] = {"memory_id": (denied := sandbox.add_memory("umbrella").id)}
        config["schedule"]["retries"] = 0
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        airflow = Mwaa(folder / "airflow", sandbox.environment())
        airflow.deploy(folder / "config.yaml")

        airflow.add_user("admin", "Admin")
        airflow.add_user("viewer", "Viewer")
        airflow.command("roles", "create", "Ingest")
        readable = ("Website", "DAG:memory_access_ingest", "DAG Runs", "Task Instances", "XComs")
        airflow.command("roles", "add-perms", "Ingest", "--action", "can_read", "--resource", *readable)
        airflow.add_user("outsider", "Ingest")

        airflow.command("dags", "test", "memory_access_ingest")
        airflow.command("dags", "test", "memory_lifecycle", str(clock.today() - timedelta(days=1)))
        airflow.command("dags", "test", "memory_lifecycle")
        sandbox.fail("GetMemory", "AccessDeniedException", denied)
        airflow.command("dags", "test", "memory_lifecycle", check=False)
        with airflow.web_server():
            airflow.api("POST", f"{NIGHTLY}/dagRuns", {"dag_run_id": "waiting", "logical_date": None})
            yield airflow


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or pytest.fail("these tests need chromium on PATH")
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[loopback_only])


@pytest.fixture
def page(airflow, browser):
    with browser.new_context(base_url=airflow.url, viewport={"width": 1700, "height": 1200}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()
