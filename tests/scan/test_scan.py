import dataclasses
import re
import tempfile
from collections import Counter

import pytest

from memory_lifecycle.config import load_config
from memory_lifecycle.lake import folder
from memory_lifecycle.sandbox.identity import memory_arn
from memory_lifecycle.sandbox.memory import Strategy
from tests.stories import EXPIRED, LIST

PRIVATE = ("zelda", "yusuf", "Oslo", "canoe", "4111")
HOSTILE = "The user's card is 4111 1111 1111 1111 <script>alert(1)</script> [bold]\x1b[2J"


@pytest.fixture
def site(site, monkeypatch):
    """A memory with one of each trouble, and no config to be found."""
    monkeypatch.setenv("MEMORY_LIFECYCLE_CONFIG", "missing.yaml")
    monkeypatch.chdir(site.folder)
    for number in range(205):
        site.add(f"Zelda visited town {number}.", number % 50, actor="zelda")
    site.add("The user lived in Oslo.", EXPIRED, actor="yusuf")
    site.add("The user lived in Bergen.", EXPIRED, actor="yusuf", metadata={"legal_hold": True})
    site.add('<topic name="Trip">To Oslo.</topic>', 100, kind="summary", actor="yusuf")
    for age in (1, 40):
        site.add("The user said hello.", age, actor=f"user{age}")
    for age in (20, 21, 22):
        site.add("The user owns a canoe.", age, actor="yusuf")
    site.add(HOSTILE, 40, actor="yusuf")
    site.add("The user's balance is currently $40.", 3, actor="yusuf")
    site.add("A note on Oslo.", 3, kind="other", namespace="/notes/yusuf/")
    return site


def scan(site, *arguments, **how):
    return site.cli("scan", site.memory.id, *arguments, config=False, **how)


def test_it_finds_what_was_planted(site):
    found = scan(site, "--json").json()

    assert (found["records"], found["users"], found["monthly_usd"]) == (216, 4, 0.16)
    assert {name: (own["records"], own["parts"]) for name, own in found["troubles"].items()} == {
        "duplicate": (2, {}),
        "junk": (2, {}),
        "sensitive": (1, {"card": 1}),
        "volatile": (1, {}),
        "no owner": (1, {"/*/*/": 1}),
    }
    assert (found["would_remove"], found["would_review"]) == ({"ttl": 1, "duplicate": 2, "junk": 1}, 1)
    assert found["largest_users"][:2] == [{"name": "#1", "records": 205}, {"name": "#2", "records": 8}]
    assert (found["users_over_budget"], found["records_over_budget"]) == (1, 5)
    assert list(found["kinds"]["fact"].values()) == [130, 82, 0, 0, 2]
    assert list(found["kinds"]["summary"].values()) == [0, 0, 1, 0, 0]
    assert (found["growth"][0], found["growth"][-1]["total"]) == ({"month": "2026-02", "created": 2, "total": 2}, 216)


def test_its_forecast_takes_off_the_models_and_ends_with_the_next_step(site):
    for number in range(600):
        site.add(f"The user knows tune {number}.", 100, actor=f"away{number % 10}")
    found = scan(site, "--json", "--write-config", "new.yaml").json()
    money, saved = found["money"], sum(found["would_remove"].values()) + found["packing"]["records_saved"]

    assert money["storage_saved"] == pytest.approx(saved * 0.00075, abs=0.001)
    assert 0 < money["net"] == pytest.approx(money["storage_saved"] - money["models"] - money["searches"])
    assert found["native_ttl"]["records"] == 1
    assert scan(site).out.rstrip().endswith("--region us-east-1 --write-config my.yaml`")

    site.config_file, site.sandbox.model = site.folder / "new.yaml", lambda _: '{"changes": []}'
    assert site.cli("run", "--preview-merges").status == 0
    spent = site.cli("report", "--json").json()["total"]["money"]["models"]
    assert spent < found["first_night_usd"] < 4 * spent  # this model writes next to nothing


def test_it_only_reads_and_leaves_no_file_and_no_users_data(site, monkeypatch):
    (temporary := site.folder / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(folder, "IN_MEMORY_BYTES", 1)
    site.sandbox.before = lambda _: seen.extend(temporary.iterdir())
    before, seen = set(site.folder.rglob("*")), []

    results = [scan(site, "--html", "scan.html", "--write-config", "new.yaml"), scan(site, "--json")]

    assert {call.operation for call in site.sandbox.calls} <= {"GetMemory", LIST, "ListActors", "ListSessions"}
    written = set(site.folder.rglob("*")) - before
    assert ({file.name for file in written}, seen) == ({"scan.html", "new.yaml"}, [])
    shown = "".join([*(result.out + result.err for result in results), *(file.read_text() for file in written)])
    assert [word for word in PRIVATE if word.lower() in shown.lower()] == []
    assert not re.search(r"<script|<link|src=|href=|url\(", (site.folder / "scan.html").read_text())


def test_when_asked_it_shows_users_and_texts_as_text_in_a_file_for_its_owner_alone(site):
    scan(site, "--html", "scan.html")

    result = scan(site, "--reveal", "--html", "scan.html", terminal=True)

    page = site.folder / "scan.html"
    assert all(word in shown for word in ("zelda", "4111", "/notes/yusuf/") for shown in (result.out, page.read_text()))
    assert ("[bold]" in result.out, "\x1b[2J" in result.out, "<script>" in page.read_text()) == (True, False, False)
    assert page.stat().st_mode & 0o077 == 0


def test_its_config_runs_as_it_is_and_out_of_shadow_mode_removes_what_the_scan_said(site):
    found = scan(site, "--json", "--write-config", "new.yaml").json()
    (site.folder / "etc").mkdir()
    site.config_file = (site.folder / "new.yaml").rename(site.folder / "etc/new.yaml")
    assert site.config.lake == str(site.folder / "acme-lake")

    assert (site.cli("run").status, site.cli("doctor").status, site.sandbox.changing_calls()) == (0, 0, [])

    site.sandbox.model = lambda _: '{"changes": []}'
    site.config_file.write_text(site.config_file.read_text().replace("mode: shadow", "mode: soft"))
    assert "min_read_score" in site.cli("run").err
    site.config_file.write_text(site.config_file.read_text().replace("# min_read_score: 0.2", "min_read_score: 0"))
    assert site.cli("run").status == 0
    assert Counter(row.reason for row in site.actions(action="archive", status="done")) == found["would_remove"]


@pytest.mark.parametrize(
    ("name", "region", "prefixes"), [("report", "eu-west-1", ["eu", "eu"]), ("null", "ap-south-1", [])]
)
def test_each_line_that_its_config_offers_works_whatever_the_memorys_name_and_region(site, name, region, prefixes):
    own = Strategy("own-0123456789", "CUSTOM", "/own/", override="SELF_MANAGED")
    site.memory = site.sandbox.add_memory(name, strategies={"fact": own})
    for number in range(100):
        site.add(f"Fact {number}.")

    result = site.cli(
        "scan", memory_arn(site.memory.id).replace("us-east-1", region), "--write-config", "a", config=False
    )

    assert re.search(r"Storage +\$0.03 +a month", result.out)  # at a self-managed strategy's price
    [as_written] = load_config(site.folder / "a").tenants.values()
    assert [model.partition(".")[0] for model in as_written.consolidation.model_ids(region)] == prefixes
    assert not any(kind.named_ttl_days for kind in as_written.kinds.values())
    (file := site.folder / "a").write_text(re.sub(r"(?m)^( *)# ([a-z_]+: )", r"\1\2", file.read_text()))
    [tenant] = (config := load_config(file)).tenants.values()
    assert (tenant.region_name, tenant.kinds["fact"].ttl_days) == (region, 730)
    assert all([config.prices.records == 0.25, tenant.max_records_per_user, tenant.sensitive_ttl_days])
    assert all([tenant.volatile_ttl_days, tenant.namespace_templates, tenant.strategy_kinds])


def test_it_warns_of_a_first_night_over_the_limit_and_of_the_services_own_ttl(site):
    site.memory.strategies["fact"] = dataclasses.replace(site.memory.strategies["fact"], expiry_days=31)
    for number in range(100):
        site.add(f"Old summary {number}.", EXPIRED, kind="summary")

    ttl, limit = scan(site, "--json").json()["notes"]

    assert ("after 31 days" in ttl, limit.endswith("ask you to approve 102")) == (True, True)


def test_it_says_when_duplicates_will_take_several_nights(site):
    for number in range(100):
        site.add("The user owns a kayak.", 20 + number, actor="yusuf")

    assert scan(site, "--json").json()["notes"] == [
        "one night may remove 63 records, so the duplicates will take several"
    ]


def test_an_empty_memory_has_a_page_and_a_config_too(site):
    site.memory.records.clear()

    result = scan(site, "--html", "scan.html", "--write-config", "new.yaml")

    assert (result.status, "the listing is empty" in result.out) == (0, True)
    assert list(load_config(site.folder / "new.yaml").tenants) == ["acme"]


def test_without_an_id_it_lists_the_memories(site):
    other = site.sandbox.add_memory("globex")

    listed = site.cli("scan", "--json", config=False).json()

    assert [found["memory_id"] for found in listed["memories"]] == [site.memory.id, other.id]


def test_a_listing_that_breaks_off_gives_no_report(site):
    site.sandbox.fail(LIST, after=1)

    result = scan(site, "--html", "scan.html")

    assert (result.status, result.out, (site.folder / "scan.html").exists()) == (1, "", False)
    assert "ListMemoryRecords failed" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["acme"], "is not a memory's id"),
        (["--html", "scan.html"], "name a memory"),
        (["acme-0123456789", "--write-config", "config.yaml"], "config.yaml exists"),
        (["acme-0123456789", "--html", "config.yaml"], "is not a page of ours"),
        ([memory_arn("acme-0123456789"), "--region", "eu-west-1"], "region is us-east-1"),
        (["acme-0123456789", "--html", "nowhere/scan.html"], "nowhere is not a folder"),
        (["acme-0123456789", "--html", "a", "--write-config", "./a"], "the same file"),
    ],
)
def test_a_mistake_is_refused_before_any_call(site, arguments, message):
    result = site.cli("scan", *arguments, config=False)

    assert (result.status, message in result.err, site.sandbox.calls) == (2, True, [])
