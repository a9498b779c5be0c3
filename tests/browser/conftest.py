"""The demo's tenants and a fourth that cannot be listed, after some real runs of the bundle under FAB's login."""

import shutil
import socket
from datetime import timedelta

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from memory_lifecycle import clock
from memory_lifecycle.sandbox.stage import staged
from tests.browser.screens import MARKUP, Screens
from tests.bundle.mwaa import Mwaa

expect.set_options(timeout=120_000)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="session")
def sandbox(folder):
    with staged(folder) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def acme(sandbox):
    """With two users for each way of reaching the lake, whose ids and texts are nowhere else."""
    [memory] = [memory for memory in sandbox.memories.values() if memory.name == "acme"]
    for actor in ("canary-near", "canary-afar", "canary-near-erased", "canary-afar-erased"):
        for text, age in {
            f"Zanzibar {MARKUP}": 1,
            "Zanzibar was home in 1999.": 400,
            "Owns a Zanzibar kite.": 2,
        }.items():
            memory.add(text, actor=actor, created=clock.now() - timedelta(days=age))
        memory.add_event(actor, f"session-{actor}", "Greetings from Zanzibar.", clock.now() - timedelta(days=1))
    return memory


@pytest.fixture(scope="session")
def deployed(folder, sandbox, acme):
    config = yaml.safe_load((folder / "config.yaml").read_text())
    config["tenants"]["umbrella"] = {"memory_id": (denied := sandbox.add_memory("umbrella").id)}
    config["tenants"]["acme"]["kinds"]["fact"] = {"ttl_days": 365}
    config["tenants"]["globex"]["probes"] = str(folder / "probes.yaml")
    # Unpausing the DAG starts its last missed run. Here that was due about 22 hours ago, too long ago to act.
    config["schedule"] |= {"retries": 0, "cron": f"0 {(clock.now().hour + 2) % 24} * * *"}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    airflow = Mwaa(folder / "airflow", sandbox.environment())
    airflow.deploy(folder / "config.yaml")

    airflow.add_user("admin", "Admin")
    airflow.add_user("viewer", "Viewer")
    airflow.add_user("officer", "Viewer")
    airflow.command("roles", "create", "Ingest")
    readable = ("Website", "DAG:memory_access_ingest", "DAG Runs", "Task Instances", "XComs")
    airflow.command("roles", "add-perms", "Ingest", "--action", "can_read", "--resource", *readable)
    airflow.add_user("outsider", "Ingest")

    airflow.command("dags", "test", "memory_access_ingest")
    airflow.command("dags", "test", "memory_lifecycle", str(clock.today() - timedelta(days=1)))
    airflow.command("dags", "test", "memory_lifecycle", "--conf", '{"preview_merges": true}')
    sandbox.fail("GetMemory", "AccessDeniedException", denied)
    airflow.command("dags", "test", "memory_lifecycle", check=False)
    return airflow


@pytest.fixture(scope="session")
def reach(request):
    """`near`, unless a test asks for `afar` too."""
    return getattr(request, "param", "near")


@pytest.fixture(scope="session")
def airflow(deployed, folder, reach):
    """From afar, the web server's lake is on an S3 that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        far = yaml.safe_load((folder / "config.yaml").read_text()) | {"lake": "s3://out-of-reach/lake"}
        (folder / "afar.yaml").write_text(yaml.safe_dump(far))
        afar = {
            "MEMORY_LIFECYCLE_CONFIG": str(folder / "afar.yaml"),
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{silent.getsockname()[1]}",
        }
        with deployed.web_server(**afar if reach == "afar" else {}), deployed.process("scheduler", "--skip-serve-logs"):
            yield deployed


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


@pytest.fixture
def screens(page, airflow, reach):
    return Screens(page, airflow, reach)
