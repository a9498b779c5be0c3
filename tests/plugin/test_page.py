import json
import re
import subprocess
import sys
from html import unescape

from memory_lifecycle.night.audit import audit
from memory_lifecycle.night.report import report
from memory_lifecycle.project import LIBRARY, ROOT
from memory_lifecycle.sandbox.local_airflow import LocalAirflow
from memory_lifecycle_page import figures, overview
from memory_lifecycle_page.render import render_notice, render_report
from tests.site import ago
from tests.stories import ALIKE, hold, scored, take_steps


def reported(site, rows, problems=(), **run):
    """As the page finds it in XCom."""
    return json.loads(json.dumps(report(site.run(**run), rows, problems) | {"prices": site.config.prices.model_dump()}))


def words(html):
    return " ".join(unescape(re.sub(r"<head>.*</head>|<[^>]*>", " ", html, flags=re.DOTALL)).split())


def a_night(site):
    site.add("The user lived in Oslo.", 400)
    site.add("The user owns a canoe.", 60)
    site.add("The user speaks Basque.", 1)
    site.watch()
    return site.night()


def test_a_quiet_night_shows_its_figures_and_its_estimates(site):
    site.configure_all(prices={"records": 1500, "input_tokens": 2, "output_tokens": 10})
    row = a_night(site)
    row.input_tokens, row.output_tokens = 500_000, 20_000

    page = words(render_report([reported(site, {"acme": row})]))

    assert "Nothing needs attention" in page
    assert "Records 1 from 3" in page
    assert "Removed 2 1 expired, 1 pruned, 0 consolidated" in page
    assert "expire 1 it is older than its TTL 1 fact prune 1 its score is low enough for removal 1 fact" in page
    assert "1 to prune, 1 pruned. In all, 2 archived, which can be restored, and 0 deleted" in page.replace(" ,", ",")
    assert "prune < 0.3" in page
    assert "Estimated model cost $1.20" in page
    assert "Estimated saving $3.00 a month" in page


def test_shadow_mode_saves_nothing_and_says_what_it_could(site):
    site.configure_all(prices={"records": 1500}, defaults={"mode": "shadow"})

    page = words(render_report([reported(site, {"acme": a_night(site)})]))

    assert "Estimated saving $0.00 a month $3.00 more outside shadow mode" in page
    assert "Nothing needs attention" in page


def test_among_a_hundred_tenants_those_in_trouble_come_first_with_what_to_do(site):
    site.add_tenant("limited", limits={"max_records": 0}).add("The user lived in Oslo.", created=ago(400))
    quiet, stopped = a_night(site), site.night("limited")
    site.add_tenant("new").add("The user speaks Basque.", created=ago(1))
    new = site.night("new")
    rows = {f"a{n}": quiet for n in range(59)} | {f"new{n}": new for n in range(40)} | {"zed": stopped}

    html = render_report([reported(site, rows, ["catch_up failed; see its log"])])

    order = re.findall(r'data-tenant="(\w+)"', html)
    assert (len(order), order[:2], order[41]) == (100, ["zed", "new0"], "a0")
    assert len(re.findall(r"<details[^>]* open", html)) == 1
    top = words(html).partition("Records")[0]
    assert "1 failed 40 to check 59 fine" in top
    assert "jobs/night?tenant=limited&amp;approve=1" in html
    assert "zed: 1 to expire" in top
    assert "memory-lifecycle " not in top
    assert "catch_up failed" in top
    assert top.count("A new trail needs time") == 1
    assert "37 more" in top


def test_the_plan_is_told_from_what_was_done(site):
    site.add(ALIKE[0], 70), site.add(ALIKE[1], 60), site.add("The user owns a canoe.", 60)
    held, edited = site.add("The user lived in Oslo.", 400), site.add("The user had a cat.", 400)
    site.watch()
    run = scored(site)
    hold(site, "--record", held), site.memory.edit(edited, "The user has a dog.")
    take_steps(site, run, "choose", "expire", "consolidate", "archive")

    page = words(render_report([reported(site, {"acme": audit(*site.opened(), run)})]))

    assert "2 to expire, 0 expired. 1 changed after scoring; 1 came under a hold after scoring." in page
    assert "3 to prune, 1 pruned. 2 went by consolidation instead." in page


def test_a_replays_row_shows_what_would_go(site):
    a_night(site)

    html = render_report([reported(site, {"acme": site.night(date=ago(1).date())}, date=ago(1).date())])

    assert "Would stay Would expire Would prune" in words(html)
    assert re.search(r"acme (fine|check) soft 2 0 1 1 ", words(html))


def test_a_total_names_the_tenant_that_it_lacks_and_a_card_the_cause(site):
    site.configure("lost", memory_id="lost-AbCdEf1234")
    rows = {"acme": a_night(site), "lost": site.night("lost")}
    causes = {"catch_up": "could not read trail/a.json.gz: not gzip"}

    page = words(render_report([reported(site, rows, ["catch_up failed; see its log"])], causes))

    assert "Records 1 from 3 0 created by consolidation Without lost, which failed before the count." in page
    assert "ResourceNotFoundException (lost-AbCdEf1234 in us-east-1) Open the task" in page
    assert "catch_up could not read trail/a.json.gz: not gzip Open the task" in page


def test_no_message_of_the_library_sends_a_reader_to_a_shell():
    files = [path for path in LIBRARY.rglob("*.py") if not {"cli", "sandbox"} & set(path.relative_to(LIBRARY).parts)]
    commands = {found for path in files for found in re.findall(r"`memory-lifecycle [^`]*`", path.read_text())}

    assert len(commands) > 8
    for command in commands:
        assert "”</a>" in render_notice("", [re.sub(r"\{[^}]*\}", "7", command)]), command


def test_the_overview_has_a_fleets_customers_and_no_size_for_one_that_was_not_counted(site):
    row = a_night(site)
    fine, failed = (
        {"outcome": "success", "mode": "soft", "records_before": 5, "records_after": 4},
        {"outcome": "failed", "mode": "soft"},
    )
    reports = [
        reported(site, {"acme": row, "shop": row})
        | {"fleets": {"shop": {"members": {"shop.a": fine, "shop.b": b}, "unfit": 0}}}
        for b in (fine, failed)
    ]

    lines = overview.lines(night := figures.trend(reports)[-1])

    assert [(line["name"], line["status"]) for line in lines] == [
        ("shop.b", "failed"),
        ("acme", "ok"),
        ("shop.a", "ok"),
    ]
    assert [overview.sizes([*map(figures.in_brief, reports)], line["name"]) for line in lines] == [[4], [1, 1], [4, 4]]
    assert night.uncounted == ["shop.b"]


def test_a_dashboard_that_lists_everything_is_named(site):
    site.log("ListMemoryRecords", 2, path="/")
    row = a_night(site)

    page = words(render_report([reported(site, {"acme": row})]))

    assert f"acme {next(iter(row.shielding))} reaches 3 of 3 records If it is not an agent" in page


def test_the_trend_leaves_replays_out_of_the_nights(site):
    first = reported(site, {"acme": a_night(site)})
    replay = reported(site, {"acme": site.night(date=ago(3).date())}, date=ago(3).date())
    site.add("The user is tall.")
    second = reported(site, {"acme": site.next_night()})

    assert "Records after recent runs: 1 → 2" in words(render_report([first, replay, second]))
    page = words(render_report([first, replay]))
    assert "Replay of 2027-03-07" in page
    assert "Bars show" not in page


def test_a_run_in_which_no_tenant_reported_still_has_a_page(site):
    page = words(render_report([reported(site, {"acme": None}, ["acme.audit failed; see its log"])]))

    assert "acme.audit failed" in page


def test_text_stays_text_and_nothing_is_loaded(site):
    odd = "\"'><img src=x>{{ 7 * 7 }}"
    row = a_night(site)
    row.problems, row.notes, row.mode, row.scorer, row.policy_version = [odd], [odd], odd, odd, odd
    row.decisions, row.shielding, row.accepted, row.refused = {f"{odd}/keep/{odd}": 1}, {odd: 3}, {odd: 1}, {odd: 1}

    for html in (render_report([reported(site, {odd: row}, [odd], id=odd)]), render_notice(odd, [odd])):
        assert odd in words(html)
        assert not re.search(r"<(img|script src|link|iframe)|url\(|@import|https?://", html)


def test_the_plugin_needs_no_pandas_and_costs_a_task_no_web_server(tmp_path):
    script = """
import sys
sys.modules["pyarrow"] = sys.modules["pandas"] = None
from airflow import plugins_manager
assert not plugins_manager.get_import_errors(), plugins_manager.get_import_errors()
assert [link.name for link in plugins_manager.get_global_operator_extra_links()] == ["Memory lifecycle"]
assert not {"airflow.api_fastapi.core_api.security", "memory_lifecycle"} & sys.modules.keys()

from fastapi.testclient import TestClient
from memory_lifecycle_page.app import app
assert TestClient(app).get("/dags/memory_lifecycle/runs/any").status_code == 401
"""
    subprocess.run([sys.executable, "-c", script], env=LocalAirflow(tmp_path, {}).environment, cwd=ROOT, check=True)
