"""A fleet of 200 on the same cluster."""

import threading
from urllib.parse import quote

import psutil

from memory_lifecycle import clock
from tests.bundle.mwaa import NIGHTLY
from tests.cluster.workers import ended, kill, worker
from tests.fleet.shop import Shop
from tests.site import ago
from tests.stories import DELETE, EXPIRED


def test_customers_come_go_and_fail_alone_and_a_backfill_leaves_the_night_as_it_was(site, airflow):
    shop, names = Shop(site), [f"c{number:03}" for number in range(200)]
    shop.configure(consolidation={"enabled": False}, extraction_lag_seconds=0)
    shop.fill(*names, fresh=3, expired=0)
    expired = {name: shop.add(name, f"{name} lived in Oslo.", EXPIRED) for name in names[::10]}
    site.sandbox.fail_item(expired["c010"], code=400)
    site.sandbox.fail_item(expired["c020"], code=400, times=1)
    site.configure_all(schedule={"cron": f"0 {clock.now().hour} * * *", "retries": 2, "retry_delay_seconds": 1})
    site.watch()
    airflow.deploy(site.config_file)
    airflow.add_user("admin", "Admin")
    deleting, killed = threading.Event(), threading.Event()

    def hold_one_delete(call):
        if call.operation == DELETE and {"memoryRecordId": expired["c100"]} in call.params["records"]:
            deleting.set()
            killed.wait()

    def report(run):
        path = f"{NIGHTLY}/dagRuns/{quote(run['dag_run_id'])}/taskInstances/report/xcomEntries/return_value"
        return airflow.api("GET", f"{path}?deserialize=true&stringify=false")["value"]

    def failed(members):
        return [name for name, line in members.items() if line["outcome"] == "failed"]

    site.sandbox.before = hold_one_delete
    with airflow.serving(), worker(airflow, "one") as one, worker(airflow, "two") as two:
        airflow.api("PATCH", NIGHTLY, {"is_paused": False})
        airflow.until(deleting.is_set, 1800)
        [night] = airflow.runs()
        shard = f"{NIGHTLY}/dagRuns/{quote(night['dag_run_id'])}/taskInstances/shop.act/0"
        [busy] = {one, two} & set(psutil.Process(airflow.api("GET", shard)["pid"]).parents())
        kill(busy.pid)
        killed.set()
        assert [run["state"] for run in airflow.until(lambda: ended(airflow, 1), 1800)] == ["failed"]
        first = report(night)
        assert failed(first["fleets"]["shop"]["members"]) == ["shop.c010"]
        assert (first["tenants"]["shop"]["expired"], len(first["fleets"]["shop"]["members"])) == (19, 200)
        for name, record_id in expired.items():
            gone = [] if name == "c010" else [record_id]
            assert [row.record_id for row in site.actions(f"shop.{name}", status="done")] == gone, name
            assert [record.record_id for record in site.archived(f"shop.{name}")] == gone, name

        shop.fill("newcomer", expired=0)
        site.sandbox.heal()
        conf = {"tenant": "shop.c030", "offboard": True, "confirm": True}
        airflow.api("PATCH", "/dags/memory_erase", {"is_paused": False})
        erasure = airflow.api("POST", "/dags/memory_erase/dagRuns", {"logical_date": None, "conf": conf})["dag_run_id"]
        erasing = f"/dags/memory_erase/dagRuns/{quote(erasure)}"
        airflow.until(lambda: airflow.api("GET", erasing)["state"] in ("success", "failed"), 900)
        assert airflow.api("GET", erasing)["state"] == "success"
        airflow.api("POST", f"{NIGHTLY}/dagRuns", {"logical_date": None})
        second = report(airflow.until(lambda: ended(airflow, 2), 1800)[-1])
        members = second["fleets"]["shop"]["members"]
        assert (second["outcome"], "shop.newcomer" in members, second["tenants"]["shop"]["expired"]) == (
            "success",
            True,
            1,
        )
        assert not [text for text in site.texts() if "c030" in text] + site.archived("shop.c030")

        changes, rows = len(site.sandbox.changing_calls()), {name: site.runs(f"shop.{name}") for name in expired}
        dates = {"from_date": night["logical_date"], "to_date": night["logical_date"]}
        airflow.api("POST", "/backfills", {"dag_id": "memory_lifecycle", "reprocess_behavior": "completed", **dates})
        airflow.until(lambda: "backfill" in {run["run_type"] for run in airflow.runs()}, 300)
        [taken] = [run for run in airflow.until(lambda: ended(airflow, 2), 1800) if run["run_type"] == "backfill"]
        assert (taken["dag_run_id"], taken["state"]) == (night["dag_run_id"], "success")
        assert report(taken) == first | {"replayed": "success"}
        page = airflow.page(taken["dag_run_id"])

    assert ("Night of" in page, "Replay of" in page, "shop.c010" in page) == (True, False, True)
    assert len(site.sandbox.changing_calls()) == changes
    assert {name: site.runs(f"shop.{name}") for name in expired} == rows
    assert len(site.scores("replay", ago(0).date(), "shop.c001")) == 3
