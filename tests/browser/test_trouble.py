"""A bad night, and the way out of each tenant's trouble. They run in this order."""

import json
import os
import re
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from memory_lifecycle import clock
from memory_lifecycle.bundle import build, write
from memory_lifecycle.sandbox import Sandbox
from tests.bundle.mwaa import NIGHTLY, Mwaa
from tests.fleet.shop import Shop
from tests.site import Site, ago

WIDTH = "document.documentElement.scrollWidth"
PREFERENCE = {"context": "Asked for it", "preference": "Likes tea", "categories": ["food"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trouble")
    with Sandbox(trail=folder / "trail") as sandbox:
        site = Site(folder, sandbox)
        site.configure_all(
            schedule={"retries": 0, "cron": f"0 {(clock.now().hour + 2) % 24} * * *"},
            defaults={"extraction_lag_seconds": 0, "consolidation": {"enabled": False}},
            rates={"max_active_tasks": 1},
        )
        site.shop = Shop(site)
        site.memories = {name: site.add_tenant(name) for name in ("fine", "typo", "denied")}
        site.memories["tight"] = site.add_tenant("tight", limits={"max_records": 0})
        site.add_tenant("leaving").add("The user has gout.", created=ago(40), metadata={"risk": "high"})
        site.shop.fill("c1", expired=0), site.watch()
        yield site


@pytest.fixture(scope="module")
def airflow(site):
    """A quiet night, and then one in which only `fine` is."""
    airflow = Mwaa(site.folder / "airflow", site.sandbox.environment())
    airflow.deploy(site.config_file), airflow.add_user("admin", "Admin")
    airflow.command("dags", "test", "memory_lifecycle")
    site.shop.fill("c1", "c2", "c3", fresh=16, expired=4)
    for memory in site.memories.values():
        memory.add("The user lived in Oslo.", created=ago(400)), memory.add("The user is tall.", actor="bo")
    site.memories["fine"].add(json.dumps(PREFERENCE), kind="preference")
    site.memories["fine"].add("A note.", kind="other", actor="bo")
    site.configure("typo", memory_id="typo-0000000000"), upload_config(site, airflow)
    site.sandbox.fail("GetMemory", "AccessDeniedException", site.memories["denied"].id)
    airflow.command("dags", "test", "memory_lifecycle", check=False)
    with airflow.serving():
        yield airflow


def upload_config(site, airflow):
    """As a sync of dags/ does. The web server goes on as it is."""
    write(build(site.config_file, own_airflow=True).files, airflow.home / "bundle")
    shutil.copy(airflow.home / "bundle/dags/config.yaml", airflow.home / "dags")
    airflow.command("dags", "reserialize")


def bad_night(airflow):
    return next(run["dag_run_id"] for run in airflow.runs()[1:] if run["run_type"] == "manual")


def open_night(screens):
    screens.enter(), screens.go(screens.frame.get_by_role("link", name="As of the night"))


def texts(memory):
    return sorted(record.text for record in memory.records.values())


@pytest.mark.parametrize("width", [390, 1400])
def test_each_failure_comes_first_with_its_cause(screens, page, airflow, site, width):
    screens.log_in("admin"), page.set_viewport_size({"width": width, "height": 800})
    night = f"dags/memory_lifecycle/runs/{quote(bad_night(airflow))}"
    causes = {
        "": "The config needs attention.*Correct typo's memory_id",
        night: "The config needs attention.*Correct typo's memory_id",
        "tenant?tenant=denied": "AccessDeniedException",
        "tenant?tenant=shop.c2": "the fleet's plan removes 12",
    }
    for number, (path, cause) in enumerate(causes.items()):
        page.goto(f"/memory-lifecycle/{path}")
        first = page.locator(".card.failed").first
        expect(first).to_contain_text(re.compile(cause, re.S))
        assert first.bounding_box()["y"] < 400
        assert (page.locator("header .pill").first.get_attribute("class"), page.evaluate(WIDTH)) == (
            "pill failed",
            width,
        )
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/trouble-{width}-{number}.png", full_page=True)


def test_a_fleet_over_its_limit_shows_who_would_lose_what_and_a_reload_keeps_the_page(screens, page):
    screens.enter(), screens.link("shop.c2: 4 to expire")
    expect(screens.main).to_contain_text("c2 lived in Oslo 3.")

    page.reload()

    expect(screens.frame.locator("h1")).to_have_text("4 records to expire")


def test_a_plan_is_approved_under_review_and_the_answer_can_be_changed(screens):
    screens.enter(), screens.link("Its question")
    screens.frame.get_by_role("radio", name="Reject").check()
    screens.press("Send the answers"), screens.status("1 recorded")

    screens.link("Change an answer"), screens.frame.get_by_role("radio", name="Approve").check()
    screens.press("Send the answers"), screens.status("1 recorded")


def test_clearing_only_the_failed_tasks_turns_the_page_green(screens, airflow, site):
    site.sandbox.heal()
    site.configure("typo", memory_id=site.memories["typo"].id)
    site.shop.configure(fleet_limits={"max_share": 0.5}), upload_config(site, airflow)
    run = f"{NIGHTLY}/dagRuns/{quote(bad_night(airflow))}"
    airflow.api("PATCH", NIGHTLY, {"is_paused": False})

    airflow.api("POST", f"{run}/clear", {"dry_run": False, "only_failed": True})

    airflow.until(lambda: airflow.api("GET", run)["end_date"], 1500)
    assert airflow.api("GET", run)["state"] == "success"
    open_night(screens)
    expect(screens.frame.locator(".pill.failed, .concern.failed")).to_have_count(0)
    assert [texts(site.memories[name]) for name in ("typo", "denied", "tight")] == [["The user is tall."]] * 3


def test_a_night_is_undone_from_its_page(screens, site):
    open_night(screens)
    screens.frame.locator("[data-tenant=tight]").evaluate("details => details.open = true")

    screens.go(screens.frame.locator("[data-tenant=tight]").get_by_role("button", name="Undo"))
    screens.press("Restore"), screens.status("1 restored")

    assert "The user lived in Oslo." in texts(site.memories["tight"])


def test_a_preference_is_corrected_field_by_field(screens, site):
    [record] = (own.id for own in site.memories["fine"].records.values() if "Likes tea" in own.text)
    screens.enter(), screens.job("Correct a record", tenant="fine", records=record[:12]), screens.press("Show its text")
    expect(screens.frame.get_by_label("categories")).to_have_value("food")

    screens.frame.get_by_label("preference").fill("Likes coffee"), screens.press("Preview the correction")
    expect(screens.main).to_contain_text(wanted := json.dumps(PREFERENCE | {"preference": "Likes coffee"}))
    screens.press("Correct"), screens.status("1 corrected")

    assert wanted in texts(site.memories["fine"])


def test_a_spreadsheet_is_erased_and_a_ticked_leftover_goes_with_it(screens, site):
    (file := site.folder / "list.csv").write_bytes(b"\xef\xbb\xbfName;User ID\r\nAna;ana\r\nBo;bo\r\n")
    screens.enter(), screens.job("Erase users", tenant="fine", reference="DSR-12")
    screens.frame.get_by_label("Read them from a file").set_input_files(file)
    expect(screens.frame.locator("#actors")).to_have_value(re.compile("Bo;bo"))
    screens.press("Preview"), screens.link("Change the request"), screens.press("Preview")
    expect(screens.frame.locator("td[data-label=User]")).to_have_text(["ana", "bo"])

    screens.frame.get_by_role("radio", name="Include").check(), screens.press("Erase for good")
    assert "A note." in texts(site.memories["fine"])
    screens.press("Erase for good"), screens.status("2 erased")

    assert texts(site.memories["fine"]) == []


def test_an_offboarded_tenants_question_leaves_required_actions(screens, airflow):
    def waiting():
        found = airflow.api("GET", "/dags/memory_review/dagRuns/~/hitlDetails?state=awaiting_input")
        return [asked for asked in found["hitl_details"] if asked["subject"].startswith("leaving")]

    airflow.until(waiting, 600)
    screens.enter(), screens.job("Offboard a tenant", tenant="leaving"), screens.press("Preview")

    screens.press("Erase for good"), screens.status("erased")

    assert waiting() == []


def test_a_backfill_is_started_and_its_replay_found(screens):
    day = str(ago(3).date())
    screens.enter(), screens.job("Replay past nights", first=day, last=day)

    screens.frame.get_by_role("button", name="Start the backfill").dblclick()

    expect(screens.frame.locator("td[data-label=Run]")).to_have_text(["done"], timeout=1_200_000)
    screens.link(day)
    expect(screens.frame.locator("h1")).to_have_text(f"Replay of {day}")
