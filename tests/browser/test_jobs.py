"""Each job through the screens, with the lake in the web server's reach and without. They run in this order."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.screens import MARKUP

pytestmark = pytest.mark.parametrize("reach", ["near", "afar"], indirect=True, scope="session")


@pytest.fixture
def user(reach):
    return f"canary-{reach}"


def theirs(acme, user):
    return {record.text: record.id for record in acme.records.values() if f"/{user}/" in record.namespace}


def open_acme(screens):
    screens.enter()
    screens.frame.get_by_placeholder("Part of a tenant's name").fill(" CM ")
    screens.press("Search")
    expect(screens.frame.locator("[data-tenant]")).to_have_count(1)
    screens.link("acme")


def test_a_count_opens_its_records_and_a_record_its_story(screens, folder):
    night = screens.airflow.runs()[1]["dag_run_id"]
    [pruned] = pd.read_parquet(folder / "lake/runs/tenant=acme", filters=[("run_id", "==", night)]).pruned
    open_acme(screens)
    expect(screens.main).to_contain_text(re.compile("By kind.*By age.*By label.*Largest users.*Policy", re.S))

    screens.link(str(pruned), within=screens.frame.locator("td[data-label=Pruned]"))
    expect(screens.frame.locator("h1")).to_have_text(f"{pruned} records pruned")
    expect(screens.frame.locator("a.id")).to_have_count(min(pruned, 25))
    screens.go(screens.frame.locator("a.id").first)

    expect(screens.main).to_contain_text(re.compile("How it left.*prune, because.*specificity.*What was done", re.S))
    screens.reads("/user-")
    screens.link("Records"), screens.link("Next →")
    expect(screens.main).to_contain_text("26 to 50 of")


def test_the_report_gives_the_money_of_all_tenants_or_of_one(screens):
    screens.enter(), screens.link("Report")
    expect(screens.main).to_contain_text(re.compile("Report on all tenants.*Net.*At the start.*globex", re.S))

    screens.link("Overview"), screens.link("acme"), screens.link("Report", within=screens.main)
    expect(screens.frame.locator("h1")).to_have_text("Report on acme")
    expect(screens.frame.locator(".plot")).to_have_count(2)


def test_a_user_is_found_held_and_released(screens, acme, user):
    open_acme(screens), screens.find(f" {user} ")
    screens.reads(user, f"Zanzibar {MARKUP}", "Zanzibar was home in 1999.")
    expect(screens.frame.locator("img")).to_have_count(0)

    screens.press("Hold"), screens.press("Preview")
    expect(screens.frame.get_by_role("alert")).to_have_text(["This is needed."] * 2)
    screens.fill(reason="Zanzibar v. Acme", owner="legal"), screens.press("Preview")
    expect(screens.main).to_contain_text("3 records of those known so far")
    screens.press("Place the hold"), screens.status("in force")
    screens.main.evaluate("history.back()")
    expect(screens.main).to_contain_text("This preview has been confirmed by admin")

    screens.job("Forget records", tenant="acme", records=theirs(acme, user)["Owns a Zanzibar kite."])
    screens.press("Preview")
    expect(screens.main).to_contain_text("a legal hold keeps it")
    expect(screens.frame.locator(".confirm")).to_have_count(0)

    screens.link("Holds", within=screens.main)
    screens.reads("Zanzibar v. Acme")
    screens.press("Release"), screens.press("Release"), screens.status("released")
    assert not [address for address in screens.addresses if re.search("canary|Zanzibar", address)]


def test_records_are_restored_corrected_and_forgotten(screens, acme, user):
    open_acme(screens), screens.find(user), screens.press("Restore")
    screens.reads("Zanzibar was home in 1999.")
    assert len(theirs(acme, user)) == 2
    screens.press("Restore"), screens.status("1 restored")

    screens.find(theirs(acme, user)["Owns a Zanzibar kite."]), screens.press("Correct")
    if screens.is_near:
        expect(screens.frame.locator("textarea")).to_have_value("Owns a Zanzibar kite.")
    screens.frame.locator("textarea").fill("Owns a Timbuktu kite.")
    screens.press("Preview the correction"), screens.reads("Owns a Timbuktu kite.")
    screens.press("Correct"), screens.status("1 corrected")

    screens.job("Forget records", tenant="acme", records=f"\n {theirs(acme, user)[f'Zanzibar {MARKUP}']} \n\n")
    screens.press("Preview"), screens.press("Forget"), screens.status("1 forgotten")

    assert sorted(theirs(acme, user)) == ["Owns a Timbuktu kite.", "Zanzibar was home in 1999."]


def test_a_user_is_exported_and_erased(screens, acme, user, folder):
    open_acme(screens), screens.find(user := f"{user}-erased")
    screens.press("Export"), screens.press("Export"), screens.status("exported")
    files = [Path(name) for name in screens.frame.locator("[data-file]").all_inner_texts()]
    if screens.is_near:
        with screens.page.expect_download() as download:
            screens.frame.get_by_role("link", name="Download JSON").click()
        assert download.value.path().read_bytes() == files[1].read_bytes()
    assert [len(json.loads(files[1].read_text())[part]) for part in ("records", "archive", "events")] == [2, 1, 1]

    screens.job("Erase users", tenant="acme", actors=f" {user}\n\n"), screens.press("Preview")
    expect(screens.main).to_contain_text("This cannot be undone")
    assert len(theirs(acme, user)) == 2
    screens.press("Erase for good"), screens.status("erased")

    assert (theirs(acme, user), [file for file in files if file.exists()]) == ({}, [])
    screens.link("Erasures", within=screens.main)
    screens.go(screens.frame.get_by_role("link", name=re.compile("^erasure-")).first)
    expect(screens.main).to_contain_text(re.compile(r"Asked by\s*admin.*Records in the store\s*2", re.S))
    screens.page.emulate_media(media="print")
    expect(screens.frame.get_by_role("navigation")).to_have_count(0)


def test_questions_are_answered_together_and_leave_required_actions(screens, folder, reach):
    tenant = {"near": "acme", "afar": "globex"}[reach]

    def waiting():
        found = screens.airflow.api("GET", "/dags/memory_review/dagRuns/~/hitlDetails?response_received=false")
        return [asked for asked in found["hitl_details"] if asked["subject"].startswith(tenant)]

    def questions():
        return len(pd.read_parquet(folder / f"lake/private/queue/tenant={tenant}/queue.parquet"))

    screens.airflow.until(
        lambda: [asked["task_instance"]["state"] for asked in waiting()] == ["awaiting_input"] * questions(), 300
    )
    assert "memory-lifecycle review" not in waiting()[0]["body"]
    screens.enter(), screens.link("Review"), screens.link(tenant)
    expect(screens.frame.locator("[data-choice]").first).to_contain_text("The next night archives it")
    screens.reads("The user")

    screens.frame.get_by_role("button", name="Mark all: keep").click()
    screens.frame.get_by_role("radio", name="Remove").first.check()
    screens.press("Send the answers"), screens.status(f"{questions()} recorded")

    answers = pd.read_parquet(folder / f"lake/actions/tenant={tenant}").query("action == 'review'")
    assert sorted(zip(answers.reason, answers.operator, strict=True)) == [
        *[("keep", "admin")] * (questions() - 1),
        ("remove", "admin"),
    ]
    assert waiting() == []


def test_merges_the_audit_and_an_attestation_are_read(screens):
    screens.enter(), screens.link("initech"), screens.link("Merges")
    screens.reads("Northwind")

    screens.link("Audit"), screens.link("acme")
    expect(screens.frame.locator("td[data-label=By]").first).to_have_text("admin")
    screens.press("Attest this period"), screens.press("Attest")
    expect(screens.main).to_contain_text(re.compile("Retention under policy.*Restored", re.S))
    expect(screens.main).to_contain_text(re.compile(r"files match \d+ links"))


def test_the_doctor_names_what_is_broken_and_a_policy_is_tried(screens):
    screens.enter(), screens.link("Check the set-up"), screens.press("Check")
    expect(screens.frame.locator("tbody tr").first).to_contain_text(re.compile("failed.*umbrella.*AccessDenied", re.S))
    expect(screens.frame.locator("[data-state]")).to_have_attribute("data-state", "failed")

    (
        screens.job("Try another policy", tenant="initech", policies="strict:\n  threshold: 0.45\n"),
        screens.press("Replay"),
    )
    expect(screens.frame.locator("table").first.locator("td[data-label=Policy]")).to_have_text(["current", "strict"])
    expect(screens.frame.locator(".plot polyline")).to_have_count(3)


def test_a_viewer_sees_counts_on_every_page_and_no_text(screens, page):
    screens.log_in("viewer")
    seen, unseen = set(), ["/memory-lifecycle/"]
    while unseen:
        assert page.goto(address := unseen.pop()).status == 200, address
        assert not re.search(r"Zanzibar|Timbuktu|canary|user-\d|The user (?!whom)", page.content()), address
        assert not page.locator("main[data-reveal], form[action*='/jobs/'] button, .confirm button").count(), address
        for link in page.locator("a[href^='/memory-lifecycle/']").evaluate_all(
            "a => a.map(a => a.getAttribute('href'))"
        ):
            kind = re.sub(r"=[^&]*|__[\w%.-]*?(?=__|$)", "", link)
            unseen += [link] * (kind not in seen)
            seen.add(kind)

    assert len(seen) > 40
    assert not [address for address in screens.addresses if "reveal" in address]
    ours = {"Origin": screens.airflow.url}
    for refused in (
        page.request.post("/memory-lifecycle/reveal", data=["user acme x"], headers=ours),
        page.request.get("/memory-lifecycle/file?tenant=acme&path=x"),
        page.request.post("/memory-lifecycle/find", form={"tenant": "acme", "wanted": "user-1"}, headers=ours),
        page.request.post("/memory-lifecycle/jobs/offboard", form={"tenant": "acme"}, headers=ours),
    ):
        assert refused.status == 403
        assert "permission" in refused.text()


def test_airflow_holds_no_text_and_no_user_id(airflow):
    files = [path for path in airflow.home.rglob("*") if path.suffix in (".log", ".db", ".db-wal")]

    assert len(files) > 20
    assert [path for path in files if re.search(b"Zanzibar|Timbuktu|canary", path.read_bytes())] == []
