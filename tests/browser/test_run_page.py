"""The run page in Chromium. `make test-browser` runs this."""

from collections import Counter
from urllib.parse import quote

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.bundle.mwaa import NIGHTLY

expect.set_options(timeout=60_000)


@pytest.fixture
def night(airflow):
    """The id of the run that changed the store."""
    return airflow.runs()[-3]["dag_run_id"]


def address(run_id, dag_id="memory_lifecycle"):
    return f"/memory-lifecycle/dags/{dag_id}/runs/{quote(run_id)}"


def log_in(page, airflow, user):
    page.goto("/auth/login/")
    page.fill("#username", user)
    page.fill("#password", airflow.password)
    page.press("#password", "Enter")
    page.wait_for_url(lambda url: "/auth/login" not in url)


def open_tab(page, run_id):
    page.goto(f"/dags/memory_lifecycle/runs/{quote(run_id)}")
    page.get_by_role("link", name="Memory lifecycle", exact=True).click()
    return page.frame_locator("iframe")


def test_the_tab_shows_the_figures_of_the_runs_table(page, airflow, folder, night):
    requested = []
    page.on("request", lambda request: request.frame.parent_frame and requested.append(request.url))
    log_in(page, airflow, "admin")
    frame = open_tab(page, night)

    runs = pd.read_parquet(folder / "lake/runs").query("run_id == @night").set_index("tenant")
    assert runs.expired.sum() > 0
    expect(frame.locator("[data-tenant]")).to_have_count(4)
    for tenant, row in runs[runs.records_before > 0].iterrows():
        shown = frame.locator(f'[data-tenant="{tenant}"]')
        figures = dict(
            shown.locator("[data-figure]").evaluate_all("c => c.map(e => [e.dataset.figure, e.textContent])")
        )
        assert len(figures) > 15
        forms = {"mode": "{}", "coverage": "{:.0%}", "blind_share": "{:.0%}"}
        assert figures == {column: forms.get(column, "{:,}").format(row[column]) for column in figures}
        assert shown.locator("[data-count]").evaluate_all("c => c.map(e => +e.dataset.count)") == list(row.histogram)
        by_reason = Counter()
        for key, count in row.decisions:
            by_reason[key.partition("/")[2]] += count
        for reason, count in by_reason.items():
            expect(shown.locator(f'[data-decision="{reason}"] .count')).to_have_text(f"{count:,}")
    for column in ("records_before", "records_after", "expired", "pruned", "consolidated", "calls", "input_tokens"):
        expect(frame.locator(f'[data-total="{column}"]')).to_have_text(f"{runs[column].sum():,}")
    assert {url.partition("/dags/")[0] for url in requested} == {f"{airflow.url}/memory-lifecycle"}


def test_a_viewer_follows_a_tasks_link_and_sees_the_failure_first(page, airflow):
    failed = airflow.runs()[-2]["dag_run_id"]
    log_in(page, airflow, "viewer")
    page.goto(f"/dags/memory_lifecycle/runs/{quote(failed)}/tasks/umbrella.inventory/details")
    page.goto(page.get_by_role("link", name="Memory lifecycle", exact=True).get_attribute("href"))

    expect(page.locator(".concern").first).to_contain_text("umbrella inventory: GetMemory failed: AccessDenied")
    expect(page.locator("[data-tenant]").first).to_have_attribute("data-tenant", "umbrella")
    expect(page.locator(".trend").first.locator("span")).to_have_count(2)  # the older run was a replay


def test_a_task_that_fails_after_the_report_is_shown_too(page, airflow):
    replay = airflow.runs()[0]["dag_run_id"]
    airflow.api("PATCH", f"{NIGHTLY}/dagRuns/{quote(replay)}/taskInstances/verdict", {"new_state": "failed"})
    log_in(page, airflow, "admin")
    page.goto(address(replay))

    expect(page.locator("h1")).to_contain_text("Replay of")
    expect(page.locator(".concern").first).to_contain_text("verdict failed")


def test_it_needs_a_login_and_permission_on_the_dag(page, airflow, night):
    assert page.request.get(address(night)).status == 401

    log_in(page, airflow, "outsider")
    assert page.goto(address(night)).status == 403
    assert page.goto(address(night, "memory_access_ingest")).status == 200
    expect(page.locator("h1")).to_have_text("Nothing to show for this DAG")


def test_it_explains_a_run_without_figures(page, airflow):
    log_in(page, airflow, "admin")

    expect(open_tab(page, "waiting").locator("h1")).to_have_text("This run has not finished")
    assert page.goto(address("<b>none</b>")).status == 404
    expect(page.locator("p")).to_have_text("memory_lifecycle has no run <b>none</b>.")


@pytest.mark.parametrize(
    ("theme", "system", "background"), [("light", "dark", "rgb(255, 255, 255)"), ("dark", "light", "rgb(21, 29, 44)")]
)
def test_it_follows_airflows_theme(page, airflow, night, theme, system, background):
    page.emulate_media(color_scheme=system)
    page.add_init_script(f"localStorage.theme = '{theme}'")
    log_in(page, airflow, "admin")

    expect(open_tab(page, night).locator("body")).to_have_css("background-color", background)
