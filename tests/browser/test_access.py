"""The permission to see text, its log, and requests from elsewhere."""

import json
import re

from playwright.sync_api import expect


def test_the_permission_is_granted_alone_and_each_view_is_logged(screens, page, airflow):
    airflow.command("roles", "create", "Privacy")
    airflow.command("roles", "add-perms", "Privacy", "--action", "can_read", "--resource", "Memory Text")
    airflow.command("users", "add-role", "--username", "officer", "--role", "Privacy")
    screens.log_in("officer")

    page.goto("/memory-lifecycle/records?tenant=initech")
    expect(page.locator(".waiting")).to_have_count(0)

    expect(page.locator(".prose .shown")).to_have_count(25)
    logged = airflow.api("GET", "/eventLogs?event=memory_text_viewed&owner=officer")["event_logs"]
    viewed = {reference for entry in logged for reference in json.loads(entry["extra"])["viewed"]}
    assert viewed == set(page.locator("[data-private]").evaluate_all("all => all.map(one => one.dataset.private)"))
    page.goto("/memory-lifecycle/jobs/erase")
    expect(page.locator("main")).to_contain_text("This needs the permission to start runs of memory_erase")


def test_a_form_on_another_site_starts_nothing(screens, page, airflow, sandbox):
    """Another port of the same host is the same site to a cookie, so the login goes along."""
    screens.log_in("admin")
    before = airflow.api("GET", "/dags/memory_erase/dagRuns")["total_entries"]
    form = f"""<form method=post action="{airflow.url}/memory-lifecycle/jobs/offboard">
        <input name=tenant value=acme><button>Go</button></form>"""
    page.route(f"{sandbox.url}/", lambda route: route.fulfill(body=form, content_type="text/html"))

    page.goto(f"{sandbox.url}/")
    page.get_by_role("button").click()

    expect(page.locator("main")).to_contain_text("did not come from the console's own page")
    assert airflow.api("GET", "/dags/memory_erase/dagRuns")["total_entries"] == before


def test_a_tab_cannot_confirm_a_preview_that_has_run_again(screens, page, airflow, acme):
    [record, *_] = (record for record in acme.records.values() if record.namespace == "/facts/user-2/")
    conf = {
        "tenant": "acme",
        "records": [record.id],
        "key": None,
        "sealed_text": None,
    }  # as Airflow's own form has them
    airflow.api("POST", "/dags/memory_forget/dagRuns", {"dag_run_id": "by-hand", "logical_date": None, "conf": conf})
    screens.log_in("admin")
    page.goto(address := "/memory-lifecycle/dags/memory_forget/runs/by-hand")
    expect(page.locator("main:not([data-follow])")).to_contain_text("would be forgotten")
    acme.edit(record.id, "The user has moved to Cork.")
    airflow.api("POST", "/dags/memory_forget/dagRuns/by-hand/clear", {"dry_run": False})
    airflow.until(lambda: airflow.api("GET", "/dags/memory_forget/dagRuns/by-hand")["state"] == "success", 120)

    page.get_by_role("button", name="Forget").click()
    expect(page.locator("main")).to_contain_text("has run again since you opened it")
    page.goto(address), page.get_by_role("button", name="Forget").click()

    expect(page.locator("[data-status]")).to_have_text("1 forgotten")


def test_airflows_own_form_forgives_a_last_empty_line(screens, page):
    screens.log_in("admin")
    page.goto("/dags/memory_erase")
    page.get_by_role("button", name="Trigger").first.click()
    page.locator("#element_tenant input, input#element_tenant").first.fill("initech")
    page.keyboard.press("Tab")
    page.locator("#element_actors").fill(" user-3 \n\n")
    page.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    page.wait_for_url("**/runs/**")

    page.get_by_role("link", name="Memory lifecycle", exact=True).click()

    expect(screens.frame.locator("h1")).to_have_text(re.compile("^What would be erased"))
    expect(screens.frame.get_by_role("button", name="Erase for good")).to_be_visible()
