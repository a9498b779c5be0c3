import re

import pytest

from memory_lifecycle_page.render import render_report
from tests.fleet.shop import outcomes
from tests.stories import ALIKE


@pytest.fixture
def customers(shop):
    """Each loses 4 of its 20 records, which its own limit allows."""
    shop.fill("c1", "c2", "c3", fresh=16, expired=4)
    shop.fill("quiet", expired=0)


@pytest.mark.usefixtures("customers")
def test_a_plan_that_takes_a_fifth_of_everyone_stops_before_any_change_until_one_approval(shop):
    night = shop.night()
    assert outcomes(night) == {"c1": "failed", "c2": "failed", "c3": "failed", "quiet": "success"}
    [problem] = night.total.problems
    assert "the fleet's plan removes 12 of 62 records, over a limit of 10" in problem
    assert "--tenant shop --approve 12" in problem
    assert shop.night(approve=1).total.outcome == "failed"
    assert shop.site.sandbox.changing_calls() == []

    night = shop.night(approve=2, operator="kim")
    assert (night.total.outcome, night.total.expired) == ("success", 12)
    assert [row.operator for row in shop.site.actions("shop.c2", action="approve")] == ["kim"]
    assert shop.site.actions("shop.quiet") == []


@pytest.mark.usefixtures("customers")
def test_shadow_mode_says_that_it_would_stop(shop):
    shop.configure(mode="shadow")
    total = shop.night().total
    assert (total.outcome, total.notes[0].startswith("outside shadow mode this night would stop")) == ("success", True)


@pytest.mark.usefixtures("customers")
def test_one_approval_also_covers_the_customers_own_limits(shop):
    shop.configure(limits={"max_records": 1}, overrides={"c3": {"limits": {"max_records": 4}}})
    night = shop.night()
    assert outcomes(night) == {"c1": "failed", "c2": "failed", "c3": "success", "quiet": "success"}
    assert "2 customers are over their own limits" in night.total.notes[0]
    assert shop.night(approve=8).total.expired == 8


@pytest.mark.usefixtures("customers")
def test_nothing_is_changed_if_choose_was_only_marked_a_success(shop):
    tasks = shop.tasks(shop.site.run())
    tasks.take("discover", "score")
    with pytest.raises(Exception, match="was not held against its limit"):
        tasks.act()
    assert shop.site.sandbox.changing_calls() == []


def test_clearing_a_run_does_not_renew_the_limit(shop):
    shop.fill("c1", "c2", expired=4)
    tasks = shop.tasks(shop.site.run())
    assert tasks.take("discover", "score", "choose", "act", "audit").total.expired == 8
    shop.site.wait(minutes=5)
    shop.fill("c3", expired=4)
    tasks.take("discover", "score")
    with pytest.raises(Exception, match="of which this run has used 8"):
        tasks.choose()


def test_consolidation_takes_only_what_the_plans_leave_and_the_rest_waits(shop):
    shop.configure(consolidation={"enabled": True}, fleet_limits={"max_records": 3})
    shop.fill("c0", fresh=0)
    for customer in ("c1", "c2", "c3", "c4"):
        for age in (1, 2):
            shop.add(customer, ALIKE[0], age)
    nights = [shop.night(), *(shop.next_night() for _ in range(3))]
    assert {night.total.outcome for night in nights} == {"success"}
    assert max(night.total.expired + night.total.consolidated for night in nights) <= 3
    assert shop.site.texts() == [ALIKE[0]] * 4


@pytest.mark.usefixtures("customers")
def test_its_page_shows_who_would_lose_what_and_links_to_no_question(shop):
    shop.add("c2", "c2 lived in Bern.", 400)
    summary = shop.site.cli("run", "--json").json() | {"prices": shop.site.config.prices.model_dump()}

    card = render_report([summary]).partition('aria-label="Failures"')[2].partition("</section>")[0]

    assert re.findall(r">(shop\.c\d: [^<]*)<", card) == [f"shop.c{n}: {4 + (n == 2)} to expire" for n in (2, 1, 3)]
    assert ("jobs/night?tenant=shop&amp;approve=13" in card, "/review" in card) == (True, False)


def test_the_doctor_checks_a_customer_whose_night_failed(shop):
    shop.fill("c1", "c2", "c3", expired=0), shop.site.watch(), shop.add("c3", "c3 lived in Oslo.", 400)
    shop.site.sandbox.fail("BatchDeleteMemoryRecords", "AccessDeniedException")
    assert outcomes(shop.night())["c3"] == "failed"

    done = shop.site.cli("doctor", "--json")

    assert (done.status, done.json()["checks"][-1]["detail"]) == (1, "the last night failed for shop.c3")
    assert "shop.c3" in {check["subject"] for check in done.json()["checks"]}
