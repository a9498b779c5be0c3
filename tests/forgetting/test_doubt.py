import gzip
from datetime import timedelta

import pytest

from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage import ingest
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
        ("RetrieveMemoryRecords", 0.01, {}, 1),
        ("ListMemoryRecords", 6, {}, 0),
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
    assert [f"1 search that the trail lacks, on {at.date()}" in problem for problem in row.problems] == [True]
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


@pytest.mark.parametrize("scope", ["/facts/{actorId}/", "/facts/${user}/", "/facts/%7BactorId%7D/"])
@pytest.mark.parametrize("parameter", ["namespace", "path"])
def test_a_search_of_an_unfilled_template_may_have_reached_anyone(site, unused, parameter, scope):
    site.watch(10)
    site.log("RetrieveMemoryRecords", 1, **{parameter: scope})

    assert (site.night().pruned, [score.access_count for score in site.scores().values()]) == (0, [1])


@pytest.mark.parametrize("has_trail", [True, False])
@pytest.mark.parametrize("damage", ["in a line", "in its gzip", "to nothing"])
def test_junk_waits_while_a_usage_log_is_cut_short(site, write_line, has_trail, damage):
    site.configure_all(trails=["trail"] * has_trail)
    site.watch(10)
    read, _ = site.add("The user said hello.", 50), site.add("The user said goodbye.", 50)
    write_line(1, "get", [read])
    [file] = (site.folder / "logs").rglob("*.gz")
    whole = file.read_bytes()
    file.write_bytes({"in a line": gzip.decompress(whole)[:-9], "in its gzip": whole[:-20], "to nothing": b""}[damage])

    row = site.night()

    assert (row.pruned, any("usage log is damaged" in note for note in row.notes)) == (0, True)
    file.write_bytes(whole)
    assert (site.next_night().pruned, list(site.memory.records)) == (1, [read])


def test_where_agents_log_a_search_that_has_lost_its_line_keeps_junk(site, search):
    site.watch(10)
    site.add("The user said hello.", 50), site.add("The user said goodbye.", 50, actor="bo")
    search([1], namespace="/facts/bo/")
    site.log("RetrieveMemoryRecords", 1, namespace="/facts/ana/")

    site.night()

    assert site.texts() == ["The user said hello."]


def test_a_trails_older_days_are_read_and_until_then_nothing_is_pruned_by_score(site, monkeypatch):
    site.configure(scorer="decay", weights={"age": 0.2, "idle": 0.2, "accesses": 0.6})
    popular, _ = site.add("The user is deaf.", 200), site.add("The user has a cat.", 200)
    reads = [trail.event("GetMemoryRecord", site.memory.id, ago(100), record_id=popular) for _ in range(50)]
    trail.deliver(site.trail, reads)
    site.watch(10)
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "BACKLOG_TIME", timedelta(0))
        row = site.night()
    assert (row.outcome, row.pruned, any("older days" in note for note in row.notes)) == ("success", 0, True)

    assert (site.next_night().pruned, list(site.memory.records)) == (1, [popular])


@pytest.mark.parametrize("scorer", ["value", "decay"])
def test_a_moved_record_is_not_charged_with_the_past_of_its_new_place(site, search, scorer):
    site.configure(scorer=scorer, mode="shadow")
    site.watch(60)
    search(range(1, 60))
    moved = site.add("The user is allergic to penicillin.", 100, actor="guest7")
    site.night()
    site.memory.edit(moved, namespace="/facts/ana/")
    site.add("Backdated, so that all is counted again.", 90, actor="bo")

    site.next_night()

    assert (site.scores()[moved].decision, site.scores()[moved].missed_days) == ("keep", 0)
