"""Missing, unreadable or ambiguous usage data can only keep a record. TTLs apply all the same."""

import itertools
import shutil

import pytest

from memory_lifecycle import clock
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.ingest import catch_up
from tests.site import ago

UNUSED, EXPIRED = "Owns a red bicycle.", "Worked in Oslo."


@pytest.fixture
def unused(site):
    site.configure(consolidation={"enabled": False})
    site.add(EXPIRED, 400)
    return site.add(UNUSED, 100)


def test_with_a_sound_trail_an_unused_record_is_pruned(site, unused):
    site.watch()
    row = site.night()
    assert (row.outcome, row.coverage, row.expired, row.pruned, site.texts()) == ("success", 1, 1, 1, [])


def no_trail(site):
    pass


def short_history(site):
    site.watch(40)


def many_old_gaps(site):
    site.watch(gaps=range(38, 43))


def one_recent_gap(site):
    site.watch(gaps=[10])


def gets_alone(site):
    for age in range(1, 50):
        site.log("GetMemoryRecord", age, record_id="mem-other")


def a_second_trail_missing(site):
    site.watch()
    site.configure_all(trails=["trail", "elsewhere"])


def a_corrupt_file(site):
    site.watch()
    site.log("GetMemoryRecord", 5, record_id="mem-1").write_bytes(b"\x1f\x8b broken")


def a_corrupt_file_today(site):
    site.watch()
    site.log("GetMemoryRecord", 0.01, record_id="mem-1").write_bytes(b"\x1f\x8b broken")


def a_trail_out_of_sight_since_this_morning(site):
    site.watch()
    catch_up(site.deployment, site.run())
    site.wait(hours=20)
    site.trail.rename(site.folder / "hidden")


@pytest.mark.parametrize(
    "trouble",
    [
        no_trail,
        short_history,
        many_old_gaps,
        one_recent_gap,
        gets_alone,
        a_second_trail_missing,
        a_corrupt_file,
        a_corrupt_file_today,
        a_trail_out_of_sight_since_this_morning,
    ],
)
def test_unknown_usage_keeps_a_record_and_ttl_still_applies(site, unused, trouble):
    trouble(site)
    site.night()
    assert site.texts() == [UNUSED]
    assert site.scores()[unused].reason == "usage_unknown"
    assert [action.reason for action in site.actions()] == ["ttl"]


def test_a_blind_search_keeps_what_it_could_have_returned(site, unused):
    site.add("Out of its reach.", 100, actor="bo")
    site.watch()
    site.log("RetrieveMemoryRecords", 3, namespace="/facts/ana/")
    site.night()
    assert site.texts() == [UNUSED]


def test_an_old_gap_keeps_nothing_that_an_access_then_would_not_have_kept(site, unused):
    site.watch(gaps=[40])
    assert site.night().pruned == 1


def test_warming_up_is_green_and_noted(site, unused):
    site.watch(5)
    row = site.night()
    assert row.outcome == "success"
    assert "usage is known for 11% of the window" in row.notes[0]


def test_a_gap_is_red_on_the_night_that_finds_it_and_then_only_keeps(site):
    site.watch()
    assert site.night().outcome == "success"
    record, gap = site.add(UNUSED, 100), clock.today()
    site.add(EXPIRED, 400)
    site.wait(days=1)
    row = site.night()
    assert (row.outcome, row.expired) == ("failed", 1)
    assert f"usage coverage lost on {gap}" in row.problems[0]

    site.wait(days=1)
    site.watch(1)
    assert site.night().outcome == "success"
    assert site.scores()[record].reason == "usage_unknown"


def test_a_gap_is_red_even_if_no_night_ran_just_after_it(site):
    site.watch()
    site.night()
    site.wait(days=4)
    site.watch(gaps=[3])
    assert f"usage coverage lost on {ago(3).date()}:" in site.night().problems[0]


def test_a_trail_that_disappears_is_red(site):
    site.watch()
    site.night()
    shutil.rmtree(site.trail)
    site.wait(days=1)
    assert site.night().outcome == "failed"


def test_a_day_is_covered_only_by_a_listing_an_hour_after_its_end(site, ingest, coverage):
    site.watch(3)
    site.wait(minutes=-90)
    ingest()
    assert (coverage(2).share, coverage(2).last_day) == (1, ago(2).date())
    site.wait(hours=1)
    assert coverage(2).lost == (ago(1).date(),)
    ingest()
    assert (coverage(2).share, coverage(2).last_day) == (1, ago(1).date())


@pytest.mark.parametrize(
    ("operation", "caller", "coverage"),
    [
        ("RetrieveMemoryRecords", "memory-lifecycle/0", 0),
        ("ListMemoryRecords", "a dashboard", 0),
        ("RetrieveMemoryRecords", "an agent", 1),
    ],
)
def test_the_trail_that_was_replaced_does_not_prove_that_the_new_one_logs_agents(
    quick_site, operation, caller, coverage
):
    site = quick_site
    assert site.night().coverage == 1
    for age, user_agent in itertools.product(range(1, 9), ("memory-lifecycle/0", caller, "memory-lifecycle/0")):
        call = trail.event(operation, site.memory.id, ago(age), path="/elsewhere/", user_agent=user_agent)
        trail.deliver(site.folder / "new", [call])

    site.configure_all(trails=["new"])

    assert site.night().coverage == coverage
