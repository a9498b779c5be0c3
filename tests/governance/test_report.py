"""The report, held against the store itself."""

import json
import re
from datetime import timedelta

import pytest

from memory_lifecycle.pages import lake
from memory_lifecycle.pages.query import Query
from tests.fleet.shop import Shop
from tests.packing.shop import away, packs
from tests.site import ago
from tests.stories import ALIKE, EXPIRED, add_many


@pytest.fixture
def site(site, waiting_moves_the_clock):
    """A record costs a dollar a day."""
    settings = {"scorer": "value", "extraction_lag_seconds": 0, "limits": {"max_share": 1}}
    site.configure_all(trails=[], prices={"records": 30_000}, defaults=settings | {"consolidation": {"enabled": False}})
    return site


def report(site, *arguments):
    """Whose changes lead from its start to its end."""
    result = site.cli("report", *arguments, "--json")
    assert result.status == 0, result.err
    total = result.json()["total"]
    assert total["records_at_start"] + sum(total["changes"].values()) == total["records_at_end"]
    return total


def done(site, *arguments):
    result = site.cli(*arguments, "--tenant", "acme", "--yes")
    assert result.status == 0, result.out + result.err


def saved(days):
    return pytest.approx(days, abs=0.02)


def test_a_removal_saves_from_its_moment_until_it_is_restored_or_its_user_is_erased(site):
    back, *_ = add_many(site, 3, EXPIRED)
    site.add("Bo lived in Oslo.", EXPIRED, actor="bo"), site.add("Bo rows.", 1, actor="bo")
    wrong = site.add("The user is tall.", 1)
    site.night(), site.wait(days=10)
    done(site, "restore", "--record", back)
    done(site, "erase", "--actor", "bo")
    done(site, "forget", "--record", wrong)
    site.add("The user has a cat."), site.wait(days=5), site.night()

    total = report(site)

    assert (total["records_at_start"], total["records_at_end"]) == (6, len(site.memory.records))
    assert total["changes"] == {"ttl": -4, "came_back": 1, "erased": -1, "forgotten": -1, "new": 1}
    assert total["requests"] == dict.fromkeys(
        ["records restored", "erasures requested", "erasures completed", "records forgotten"], 1
    )
    assert (total["spared_at_end"], total["money"]["net"]) == (2, saved(4 * 10 + 2 * 5))


def test_periods_add_up_and_a_later_one_counts_what_earlier_nights_removed(site):
    add_many(site, 2, EXPIRED), site.night(), site.wait(days=20), site.night()
    middle = ago(10).date()

    early, late = report(site, "--to", middle), report(site, "--from", middle + timedelta(1), "--to", "2099-01-01")

    assert (late["changes"], late["spared_at_start"], early["records_at_end"]) == ({}, 2, late["records_at_start"])
    assert (
        early["money"]["net"] + late["money"]["net"]
        == saved(40)
        == report(site, "--from", "0001-01-01")["money"]["net"]
    )


def test_a_merge_saves_one_record_less_than_it_takes_and_its_tokens_are_paid_for(site):
    site.configure(consolidation={"enabled": True})
    site.configure_all(prices={"input_tokens": 1000, "output_tokens": 0})
    source, _ = (site.add(text, 1) for text in ALIKE)
    row = site.night()
    site.wait(days=3), site.night()

    total = report(site)

    assert (total["changes"], total["money"]["storage_saved"]) == ({"merged": -2, "written": 1}, saved(3))
    assert total["money"]["net"] == saved(3 - row.input_tokens / 1000)
    done(site, "restore", "--record", source)
    assert (report(site)["spared_at_end"], report(site)["records_at_end"]) == (0, 2)


def test_packing_counts_as_the_bill_does_whatever_becomes_of_a_pack(site):
    site.configure(packing={}, min_read_score=0)
    ids = {actor: away(site, actor) for actor in ("ana", "bo", "cy", "di")}
    site.night(), site.wait(days=2), site.night()
    first = report(site)
    assert (first["changes"], first["money"]["storage_saved"]) == ({"packed": -48, "packs": 8}, saved(80))
    assert first["money"]["searches"] == 30 * 0.0005

    site.add("Ana is back.")
    site.memory.vanish(next(name for name in packs(site) if "/bo/" in site.memory.records[name].namespace))
    done(site, "forget", "--record", ids["cy"][0])
    done(site, "erase", "--actor", "di")
    site.wait(days=1), site.night()

    total = report(site)
    lines = sum(len(text.splitlines()) for text in site.texts())
    assert (total["records_at_end"], total["spared_at_end"]) == (len(site.texts()), lines - len(site.texts()))
    assert total["changes"]["new"] == 1


def test_a_later_request_leaves_a_closed_period_as_it_was(site):
    old, _ = add_many(site, 2, EXPIRED)
    site.night(), site.wait(days=5), site.night()
    closed = report(site, "--to", ago(1).date())

    done(site, "forget", "--record", old)

    assert report(site, "--to", ago(1).date()) == closed
    assert (report(site)["spared_at_end"], report(site)["requests"]) == (1, {"records forgotten": 1})


@pytest.mark.parametrize("how", ["moved", "dropped"])
def test_nothing_is_saved_in_a_memory_that_the_nights_no_longer_see(site, how):
    add_many(site, 2, EXPIRED), site.night(), site.wait(days=3), site.night()
    if how == "moved":
        site.configure(memory_id=site.sandbox.add_memory("next").id)
        assert site.cli("tenant", "move", "acme", "--yes").status == 0
    else:
        site.add_tenant("globex"), site.drop_tenant("acme")
    site.wait(days=20), site.cli("run")

    assert (report(site)["spared_at_end"], report(site)["money"]["net"]) == (0, saved(6))


def test_shadow_mode_and_failed_nights_are_said_and_save_nothing(site):
    assert "no night ran" in site.cli("report").out
    site.configure(mode="shadow"), add_many(site, 2, EXPIRED), site.night(), site.wait(days=1)
    site.sandbox.fail("ListMemoryRecords", "AccessDeniedException"), site.night()

    shown = site.cli("report").out

    assert (report(site)["money"]["net"], "shadow mode" in shown, "1 night failed" in shown) == (0, True, True)


def test_a_fleet_is_its_customers_and_one_that_cannot_be_read_is_named(site):
    shop = Shop(site)
    shop.fill("c1", "c2"), site.add_tenant("globex").add("Lives in Oslo."), site.cli("run")

    sizes = [report(site, *which)["records_at_end"] for which in ((), ("--tenant", "shop"), ("--tenant", "shop.c1"))]

    assert sizes == [5, 4, 2]
    assert "shop.c2" in json.dumps(lake.page(site.deployment, "report", Query(tenant="shop")), default=str)
    site.tables("shop.c2").private("catalog").write("catalog.parquet", b"torn")
    result = site.cli("report")
    assert (result.status, "incomplete" in result.out, "shop.c2 is left out" in result.out) == (1, True, True)


def test_its_file_has_plots_loads_nothing_names_nobody_and_replaces_only_a_report(site):
    site.add("Zelda lived in Oslo.", EXPIRED, actor="zelda"), site.night()
    file = site.folder / "report.html"

    statuses = [site.cli("report", "--html", path).status for path in (file, file, site.config_file)]

    assert (statuses, file.read_text().count("<svg")) == ([0, 0, 2], 2)
    assert not re.search(r"(?i)<script|<link|src=|href=|url\(|zelda|oslo", file.read_text())


@pytest.mark.parametrize("arguments", [("--tenant", "acmee"), ("--from", "2099-01-01"), ("--to", "03/04/2027")])
def test_a_mistake_is_refused(site, arguments):
    assert site.cli("report", *arguments).status == 2
