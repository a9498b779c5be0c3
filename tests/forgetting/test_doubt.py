import pytest

from memory_lifecycle.sandbox import trail
from tests.site import ago

DASHBOARD = "arn:aws:iam::111122223333:user/dashboard"


@pytest.fixture
def unused(site):
    site.configure(scorer="decay", ignore_principals=[DASHBOARD])
    return site.add("The user owns a canoe.", 100)


@pytest.mark.parametrize(
    ("operation", "age", "details", "pruned"),
    [
        ("RetrieveMemoryRecords", 6, {}, 1),
        ("ListMemoryRecords", 0.01, {}, 1),
        ("RetrieveMemoryRecords", 6, {"principal": DASHBOARD}, 1),
        ("ListMemoryRecords", 6, {"principal": DASHBOARD}, 0),
        ("RetrieveMemoryRecords", 9, {}, 0),
        ("RetrieveMemoryRecords", 6, {"user_agent": "memory-lifecycle/0"}, 0),
        ("GetMemoryRecord", 6, {"record_id": "mem-other"}, 0),
    ],
)
def test_only_another_callers_search_shows_that_the_trail_works(site, unused, operation, age, details, pruned):
    site.watch(10, alone=True)
    site.log(operation, age, namespace="/facts/bo/", **details)

    row = site.night()

    assert (row.outcome, row.pruned, row.coverage) == ("success", pruned, pruned)
    assert any("no search by an agent" in note for note in row.notes) == (not pruned)
    assert ("no search by an agent" in site.cli("doctor").out) == (not pruned)


def test_a_logged_search_that_the_trail_lacks_is_red_once_and_keeps_records_until_it_arrives(site, unused, write_line):
    site.watch(10)
    write_line(2, "retrieve", [], "r1")
    at = ago(2)

    row = site.night()

    assert (row.outcome, row.pruned) == ("failed", 0)
    assert [f"1 searches that the trail lacks, on {at.date()}" in problem for problem in row.problems] == [True]
    assert "the trail lacks searches" in site.cli("doctor").out
    assert (site.next_night().outcome, site.scores()[unused].reason) == ("success", "usage_unknown")
    late = trail.event("RetrieveMemoryRecords", site.memory.id, at, namespace="/facts/bo/", request_id="r1")
    trail.deliver(site.trail, [late], day=ago(0).date())
    assert site.night().pruned == 1


def test_a_late_log_of_an_old_day_is_red_too(site, write_line):
    site.watch(10)
    site.night()
    write_line(5, "list", [])
    assert site.next_night().outcome == "failed"


def test_uses_gets_and_searches_too_new_for_the_trail_are_not_missed_there(site, write_line):
    site.watch(10)
    write_line(2, "use", ["mem-1"]), write_line(2, "get", ["mem-1"]), write_line(0.001, "retrieve", [])
    assert (site.night().problems, site.runs()[-1].coverage) == ([], 1)
