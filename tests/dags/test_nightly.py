import shutil

import pytest

from memory_lifecycle import clock
from tests.site import ago


def test_tenants_fail_and_retry_alone(site, airflow):
    memories = {"acme": site.memory, "broken": site.add_tenant("broken"), "flaky": site.add_tenant("flaky")}
    for memory in memories.values():
        memory.add("The user lived in Oslo.", created=ago(400))
        memory.add("The user owns a canoe.", created=ago(60))
        memory.add("The user speaks Basque.", created=ago(1))
    site.watch()
    site.sandbox.fail("GetMemory", "AccessDeniedException", memories["broken"].id)
    site.sandbox.fail("ListMemoryRecords", memory_id=memories["flaky"].id, times=1)
    airflow.environment["AWS_MAX_ATTEMPTS"] = "1"

    assert airflow.test("memory_lifecycle") == "failed"

    assert {name: len(memory.records) for name, memory in memories.items()} == {"acme": 1, "broken": 3, "flaky": 1}
    rows = {name: site.runs(name)[-1] for name in memories}
    assert {name: row.outcome for name, row in rows.items()} == {
        "acme": "success",
        "broken": "failed",
        "flaky": "success",
    }
    assert rows["broken"].problems == ["inventory: GetMemory failed: AccessDeniedException"]
    states = airflow.states()
    assert {task for task, state in states.items() if state == "failed"} == {
        "broken.inventory",
        "broken.audit",
        "verdict",
    }
    retried = airflow.query("select task_id from task_instance where try_number > 1")
    assert sorted(retried) == [("broken.inventory",), ("flaky.inventory",)]


def test_each_tenant_enters_the_chain_at_its_first_step_with_work(site, airflow):
    off = {"enabled": False}
    site.configure(mode="live", consolidation=off, kinds={"fact": {"disposal": "delete"}})
    watcher, limited = site.add_tenant("watcher", mode="shadow"), site.add_tenant("limited", limits={"max_records": 0})
    site.add("The user owns a canoe.", 60)
    for memory in (watcher, limited):
        memory.add("The user lived in Oslo.", created=ago(400))
    site.watch()

    assert airflow.test("memory_lifecycle") == "failed"

    states = airflow.states()
    chain = ("choose", "expire", "consolidate", "archive", "delete", "audit")
    assert [states[f"acme.{step}"] for step in chain] == ["success", *["skipped"] * 3, "success", "success"]
    assert [states[f"watcher.{step}"] for step in chain] == ["success", *["skipped"] * 4, "success"]
    assert [states[f"limited.{step}"] for step in chain] == ["failed", *["upstream_failed"] * 4, "failed"]
    assert (len(site.memory.records), len(watcher.records), len(limited.records)) == (0, 1, 1)

    assert airflow.test("memory_lifecycle", "--conf", '{"approve": {"limited": 1}}') == "success"
    assert not limited.records


@pytest.mark.slow
def test_one_night_packs_and_the_next_unpacks_for_a_user_who_is_back(site, airflow):
    site.configure(packing={}, min_read_score=0, scorer="value", consolidation={"enabled": False})
    site.add("The user owns a canoe.", 61), site.add("The user speaks Basque.", 60)
    site.watch()

    assert airflow.test("memory_lifecycle") == "success"
    assert site.texts() == ["The user owns a canoe.\nThe user speaks Basque."]
    assert [airflow.states()[f"acme.{step}"] for step in ("unpack", "pack")] == ["skipped", "success"]

    site.add("The user has a new job.")
    assert airflow.test("memory_lifecycle") == "success"
    assert (len(site.texts()), site.runs()[-1].unpacked, airflow.mentions("canoe")) == (3, 2, [])


def test_probes_are_tried_after_the_changes_and_a_broken_one_is_red(site, airflow):
    (site.folder / "probes.yaml").write_text("[{query: boats, namespace: /facts/ana/, expect: canoe}]")
    site.configure(probes="probes.yaml", consolidation={"enabled": False})
    site.add_tenant("watcher", mode="shadow", probes="probes.yaml").add("The user owns a canoe.")
    site.add("The user owns a canoe.", 60)
    site.watch()

    assert airflow.test("memory_lifecycle") == "failed"

    states = airflow.states()
    assert [states[f"acme.{step}"] for step in ("archive", "probe", "audit")] == ["success", "success", "failed"]
    assert [site.runs(name)[-1].probes for name in ("acme", "watcher")] == [{"broken": 1}, {"passed": 1}]
    assert (site.texts(), airflow.mentions("canoe")) == (["The user owns a canoe."], [])


def test_ttl_applies_although_the_trail_is_unreadable(site, airflow):
    site.add("The user lived in Oslo.", 400)
    site.add("The user owns a canoe.", 60)
    site.watch()
    broken = site.log("RetrieveMemoryRecords", 2, path="/")
    broken.write_bytes(b"\x1f\x8b cut off")

    assert airflow.test("memory_lifecycle") == "failed"

    assert site.texts() == ["The user owns a canoe."]
    assert airflow.states()["catch_up"] == "failed"
    assert broken.name in (airflow.home / "commands.log").read_text()


def test_a_backfill_and_a_cleared_old_run_change_nothing(site, airflow):
    expired = site.add("The user lived in Oslo.", 400)
    site.add("The user owns a canoe.", 60)
    site.add("The user owns a red canoe.", 59)
    site.watch()
    day = ago(3).date()
    airflow.command("dags", "reserialize")
    # Before the scheduler starts: it would compete with this command for SQLite's one lock.
    dates = ("--from-date", f"{day}T00:00:00", "--to-date", f"{day}T23:59:59")
    airflow.command("backfill", "create", "--dag-id", "memory_lifecycle", *dates)

    with airflow.serving():
        airflow.unpause("memory_lifecycle")
        assert airflow.finished("memory_lifecycle", 2) == ["success"] * 2
        [(old_night,)] = airflow.query("select run_id from dag_run where run_type = 'scheduled'")
        airflow.clear("memory_lifecycle", old_night)
        assert airflow.finished("memory_lifecycle", 2) == ["success"] * 2

    scored = site.scores("replay", day)[expired]
    assert (scored.decision, scored.reconstructed, scored.as_of) == ("expire", True, clock.midnight(day))
    assert airflow.query("select clear_number from dag_run where run_id = ?", old_night) == [(1,)]
    assert site.sandbox.changing_calls() == []
    assert site.sandbox.count("Converse") == 0


@pytest.mark.slow
def test_a_lake_that_is_set_back_is_noticed_and_changes_nothing_until_it_is_repaired(site, airflow):
    lake, backup = site.folder / "lake", site.folder / "backup"
    site.watch(), site.night(), shutil.copytree(lake, backup)
    assert airflow.test("memory_lifecycle") == "success"
    shutil.rmtree(lake), backup.rename(lake)
    site.add("The user lived in Oslo.", 400)

    assert (airflow.test("memory_lifecycle"), len(site.texts())) == ("failed", 1)
    assert "has been set back" in site.runs()[-1].problems[0]
    assert airflow.test("memory_repair", "--conf", '{"confirm": true}') == "success"
    assert (airflow.test("memory_lifecycle"), site.texts()) == ("success", [])
