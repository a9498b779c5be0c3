"""The bundle on PostgreSQL, Redis and two Celery workers, with the lake on S3. `make test-cluster` runs it."""

import threading
from urllib.parse import quote

import psutil

from memory_lifecycle import clock
from tests.bundle.mwaa import NIGHTLY
from tests.cluster.workers import ended, kill, worker
from tests.site import ago

EXPIRED, WEAK, FRESH = "The user lived in Oslo.", "The user owns a canoe.", "The user speaks Basque."
MODES = {"acme": "soft", "live": "live"} | {f"soft{n}": "soft" for n in range(4)}
MODES |= {f"shadow{n}": "shadow" for n in range(4)}


def test_ten_tenants_outlive_a_lost_worker_and_a_backfill_changes_nothing(site, airflow):
    memories = {name: site.memory if name == "acme" else site.add_tenant(name) for name in MODES}
    ids = {}
    for name, memory in memories.items():
        site.configure(name, mode=MODES[name], kinds={"fact": {"disposal": "delete"}})
        ids[name] = {text: memory.add(text, created=ago(age)) for text, age in {EXPIRED: 400, WEAK: 60}.items()}
        ids[name] |= {FRESH: memory.add(FRESH, created=ago(5)), "twin": memory.add(FRESH, created=ago(6))}
    # Unpausing starts the last missed run, which is then young enough to act.
    site.configure_all(schedule={"cron": f"0 {clock.now().hour} * * *", "retries": 2, "retry_delay_seconds": 1})
    site.watch()
    airflow.deploy(site.config_file)
    airflow.add_user("admin", "Admin")

    deleting, killed = threading.Event(), threading.Event()

    def hold_acmes_first_delete(call):
        if (call.operation, call.memory_id) == ("BatchDeleteMemoryRecords", site.memory.id):
            deleting.set()
            killed.wait()

    site.sandbox.before = hold_acmes_first_delete
    with airflow.serving(), worker(airflow, "one") as one, worker(airflow, "two") as two:
        airflow.api("PATCH", NIGHTLY, {"is_paused": False})
        airflow.until(deleting.is_set, 1800)
        [night] = airflow.runs()
        expire = f"{NIGHTLY}/dagRuns/{quote(night['dag_run_id'])}/taskInstances/acme.expire"
        [busy] = {one, two} & set(psutil.Process(airflow.api("GET", expire)["pid"]).parents())
        kill(busy.pid)
        killed.set()  # the service deletes the record, and nobody is left to hear of it

        assert [run["state"] for run in airflow.until(lambda: ended(airflow, 1), 3600)] == ["success"]
        assert airflow.api("GET", expire)["try_number"] == 2
        changes, day = len(site.sandbox.changing_calls()), ago(3).date()

        dates = {"from_date": f"{day}T00:00:00Z", "to_date": f"{day}T23:59:59Z"}
        airflow.api("POST", "/backfills", {"dag_id": "memory_lifecycle", **dates})
        runs = airflow.until(lambda: ended(airflow, 2), 1800)

    assert [(run["run_type"], run["state"]) for run in runs] == [("scheduled", "success"), ("backfill", "success")]
    assert len(site.sandbox.changing_calls()) == changes
    for name, mode in MODES.items():
        gone = [] if mode == "shadow" else sorted(ids[name][key] for key in (EXPIRED, WEAK, "twin"))
        assert set(memories[name].records) == set(ids[name].values()) - set(gone), name
        assert sorted(action.record_id for action in site.actions(name, status="done")) == gone, name
        archived = sorted(record.record_id for record in site.archived(name))
        assert archived == ([ids[name]["twin"]] if mode == "live" else gone), name

        [row] = site.runs(name)
        assert (row.outcome, row.records_before, row.records_after) == ("success", 4, 4 - len(gone)), name
        assert (row.expired, row.pruned, row.consolidated) == (bool(gone),) * 3, name
        assert not site.tables(name).private("work").paths(), name
        replayed = site.scores("replay", day, name)
        assert (len(replayed), replayed[ids[name][EXPIRED]].decision) == (4, "expire"), name
