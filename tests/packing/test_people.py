"""What people are shown of packing, and a fleet's night."""

import re

import pytest

from memory_lifecycle import clock
from memory_lifecycle.pages import reveal, story, user
from memory_lifecycle.pages.query import Query
from tests.fleet.shop import Shop
from tests.packing.shop import FACTS, away, lines, night, pack_of, packs
from tests.site import ago


def test_a_scan_says_who_is_away_and_what_a_night_then_saves(site):
    away(site), site.add("Bo has just spoken.", 1, actor="bo")

    found = site.cli("scan", site.memory.id, "--json", "--html", site.folder / "scan.html", config=False).json()

    saved = {"would_pack": 12, "records_saved": 10, "monthly_saving_usd": 0.0075}
    assert found["packing"] == {"days": 30, "users": 1, "records": 12, **saved}
    assert "Packing would save 10 records" in (site.folder / "scan.html").read_text()
    assert night(site).records_after == found["records"] - 10


def test_run_prints_what_was_packed_what_waits_and_both_scores(site):
    away(site), away(site, "bo")
    site.configure(limits={"max_records": 12})

    printed = site.cli("run").out

    assert "12 packed, 0 unpacked" in printed
    assert "12 in 2 packs, saving 10 records and $0.01 a month" in printed
    assert re.search("To be packed +12 records of absent users", printed)
    assert re.search(r"found +12 of the records, at a mean score of 0\.\d+, and 12 of their packs, at 0\.\d+", printed)


@pytest.mark.parametrize("mode", ["shadow", "soft"])
def test_whatif_says_what_each_policy_would_pack(site, mode):
    away(site)
    site.configure(mode=mode)
    night(site)
    (site.folder / "policies.yaml").write_text("{later: {packing: {after_days: 90}}, never: {packing: null}}")
    site.wait(days=2)

    period = "--from", ago(1).date(), "--to", clock.today()
    result = site.cli(
        "whatif", "--tenant", "acme", *period, "--policies", site.folder / "policies.yaml", "--json"
    ).json()

    assert {name: own["packed"] for name, own in result["policies"].items()} == {"current": 12, "later": 0, "never": 0}
    assert result["records"] == [12, 12]


def test_a_users_page_shows_what_is_packed_waiting_and_unpacked(site):
    def tiles():
        tables = site.tables()
        [tiles, *_] = user.page(tables, Query(tenant="acme", user=tables.lake.keyed("ana"))).blocks
        return {name: int(getattr(count, "text", count)) for name, count, _ in tiles.tiles}

    away(site)
    site.configure(limits={"max_records": 6})
    night(site)
    assert {"In the store": 12, "Packed": 6, "In the archive": 0}.items() <= tiles().items()
    site.configure(limits={"max_records": 0})
    night(site)
    assert tiles()["Waiting to be packed"] == 6

    site.add("Hello again.", 0)
    night(site)
    assert {"In the store": 13, "Packed": 0, "Unpacked": 6, "In the archive": 0}.items() <= tiles().items()


def test_a_lines_page_shows_its_own_text_and_leads_to_its_pack(site, ids):
    page = story.page(site.tables(), Query(tenant="acme", record=ids[0]))

    assert (page.status.text, pack_of(site, ids[0]) in repr(page)) == ("in a pack", True)
    assert reveal._records(*site.opened(), {ids[0]})[ids[0]].text == FACTS[0]


@pytest.fixture
def shop(site):
    shop = Shop(site)
    for customer in ("c1", "c2", "c3"):
        for text in FACTS:
            shop.add(customer, text, 60)
    return shop


def test_packing_shares_what_a_fleets_limit_leaves(shop, site):
    shop.configure(fleet_limits={"max_share": 0.5})

    first, second = shop.night().total, shop.next_night().total

    assert (first.packed, first.to_pack, second.packed, second.in_packs) == (18, 18, 18, 36)
    assert (lines(site), len(packs(site)), second.problems) == (sorted(FACTS * 3), 6, [])


def test_a_fleet_waits_for_the_listings_once_and_not_for_each_customer(shop, site):
    site.sandbox.lag_seconds = 120
    shop.configure(fleet_limits={"max_share": 1}, list_lag_seconds=150)

    def timed_night():
        site.wait(days=1)
        began, total = clock.now(), shop.night().total
        assert (total.problems, total.records_after) == ([], len(site.memory.records))
        assert (clock.now() - began).total_seconds() < 2 * 150
        return total

    assert timed_night().pack_check["packs_found"] == 36
    for customer in ("c1", "c2", "c3"):
        shop.add(customer, "Hello again.", 0)
    assert timed_night().unpacked == 36
    assert site.texts() == sorted([*FACTS, "Hello again."] * 3)
