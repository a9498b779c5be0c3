import pytest

from memory_lifecycle.usage.coverage import NO_TRAIL
from tests.site import ago
from tests.stories import ALIKE, EXPIRED, vague
from tests.usage.test_agent_logs import line, write


@pytest.fixture
def site(site):
    del site.settings["trails"]
    site.configure(scorer="value")
    return site


def test_ttls_junk_budgets_and_consolidation_work_and_the_night_says_what_a_trail_would_add(site):
    site.configure(max_records_per_user=4)
    site.add("The user lived in Oslo.", EXPIRED), site.add("The user said hello.", 30)
    for text in ALIKE:
        site.add(text, 30)
    for hobby in ("rows", "paints", "fences", "sings", "knits", "bakes"):
        site.add(f"Ben {hobby}.", 30, actor="ben")

    result = site.cli("run")

    assert result.status == 0
    assert sorted(row.reason for row in site.actions(action="archive", status="done")) == [
        *("junk", "merged", "merged", "over_budget", "over_budget", "ttl")
    ]
    assert site.runs()[-1].notes == [NO_TRAIL]
    assert NO_TRAIL in result.out


@pytest.mark.parametrize("scorer", ["value", "decay", "four_signal", "retention"])
def test_nothing_goes_for_being_unused_even_with_usage_logs(site, scorer):
    site.configure_all(usage_logs=["logs"], defaults={"prune_days": 3, "consolidation": {"enabled": False}})
    site.configure(scorer=scorer)
    read, *_ = vague(site, 6, 200)
    for age in range(1, 6):
        write(site, line(site, [read], ago(age), f"r{age}"), age)

    rows = [site.night(), site.next_night()]

    assert [(row.outcome, row.records_after, row.coverage) for row in rows] == [("success", 6, 0)] * 2


def test_a_tenant_without_a_trail_is_not_held_to_that_of_another(site):
    site.add_tenant("globex", trails=["trail"])
    site.configure_all(usage_logs=["logs"])
    site.watch(5)
    write(site, line(site, vague(site, 3), ago(2)), 2)

    row = site.night()

    assert (row.outcome, row.coverage, row.notes) == ("success", 0, [NO_TRAIL])


def test_a_trail_that_is_added_later_is_not_blamed_for_the_logs_before_it(site):
    site.configure_all(usage_logs=["logs"])
    write(site, line(site, vague(site, 3), ago(5)), 5)
    site.night()
    site.configure_all(trails=["trail"])
    site.watch(2)

    assert site.next_night().problems == []


def test_whatif_says_that_it_needs_one(site):
    vague(site, 6)
    site.configure(mode="shadow")
    site.night()

    result = site.cli("whatif", "--tenant", "acme", "--from", ago(20).date(), "--to", ago(10).date())

    assert (result.status, "only a trail shows" in result.out) == (0, True)
