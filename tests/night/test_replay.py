import math

import pytest

from memory_lifecycle import clock
from memory_lifecycle.night.audit import audit
from tests.site import ago
from tests.stories import ALIKE, EXPIRED, UNUSED, scored, take_steps

CHANGING_STEPS = ("choose", "expire", "consolidate", "archive", "delete")


@pytest.fixture
def site(quick_site):
    quick_site.configure(consolidation={"enabled": True})
    return quick_site


@pytest.fixture
def tempting(site):
    """Work for every changing step."""
    for text, age in [("Old.", EXPIRED), ("Parcels go to locker 12.", UNUSED), (ALIKE[0], 9), (ALIKE[1], 9)]:
        site.add(text, age)
    return site


def backfill(site, days_ago):
    day = ago(days_ago).date()
    row = site.night(date=day, backfill=True)
    return row, site.scores("replay", day)


def is_untouched(site):
    return {call.operation for call in site.sandbox.calls} == {"GetMemory", "ListMemoryRecords"}


def test_a_past_date_is_scored_from_the_records_and_events_before_it(site):
    read = site.add("Read often.", 20)
    site.add("Not yet written.", 2)
    for age in (6, 5, 3, 1):  # the read 3 days ago is at 02:00 on the date itself
        site.log("GetMemoryRecord", age, record_id=read)

    _, scores = backfill(site, 3)

    [score] = scores.values()
    rate, two_hours = -math.log(0.3) / 7, 2 / 24
    expected = 0.4 * math.exp(-rate * (17 - two_hours)) + 0.35 * math.exp(-rate * (2 - two_hours)) + 0.25 * 2 / 50
    assert (score.record_id, score.access_count, score.as_of) == (read, 2, clock.midnight(ago(3).date()))
    assert score.score == pytest.approx(expected, abs=1e-4)


def test_the_catalog_gives_a_dates_records_and_before_the_first_inventory_they_are_reconstructed(site):
    removed, survivor = site.add("Expires tomorrow.", 364.5, kind="preference"), site.add("Stays.", 2, kind="other")
    site.night()
    site.next_night()
    site.wait(days=1)
    site.sandbox.calls.clear()

    found = {age: backfill(site, age) for age in (3, 1, 0)}

    assert [set(scores) for _, scores in found.values()] == [{removed, survivor}, {removed, survivor}, {survivor}]
    assert [scores[survivor].reconstructed for _, scores in found.values()] == [True, False, False]
    assert [row.reconstructed for row, _ in found.values()] == [True, False, False]
    assert site.sandbox.calls == []


@pytest.mark.parametrize("past", ["backfill", "older date", "over 20 hours old"])
def test_a_run_of_the_past_scores_but_calls_no_changing_api_and_no_model(tempting, past):
    details = {
        "backfill": {"backfill": True},
        "older date": {"date": ago(1).date()},
        "over 20 hours old": {"date": ago(20.1 / 24).date(), "due": ago(20.1 / 24)},
    }[past]

    row = tempting.night(approve=10, preview_merges=True, **details)

    assert (row.outcome, row.decisions["fact/expire/ttl"], row.records_after) == ("success", 1, 4)
    assert is_untouched(tempting)
    assert tempting.actions() == []


def test_a_plan_can_be_carried_out_until_an_hour_before_its_twenty_have_ended(tempting):
    run = scored(tempting)

    tempting.wait(hours=20, minutes=1)
    take_steps(tempting, run, *CHANGING_STEPS)
    assert is_untouched(tempting)

    tempting.wait(minutes=-62)
    take_steps(tempting, run, *CHANGING_STEPS)
    assert tempting.texts() == [" ".join(ALIKE)]


def test_a_rerun_replaces_the_replay_but_never_what_the_live_run_decided(site):
    record_id = site.add("A preference.", 100, kind="preference")
    run = site.run()
    live = site.night(id=run.id)
    decided = site.scores()
    site.wait(days=2)
    backfill(site, 2)
    site.configure(kinds={"preference": {"ttl_days": 50}})

    site.night(id=run.id, date=run.date, due=run.due)  # the old run, cleared

    assert site.scores("replay", run.date)[record_id].decision == "expire"
    assert len(site.tables().scores.paths()) == 2
    assert (site.scores("live", run.date), site.runs()) == (decided, [live])
    assert site.texts() == ["A preference."]


def test_clearing_the_end_of_an_old_failed_run_does_not_rewrite_its_row(tempting):
    run = scored(tempting)
    failed = audit(*tempting.opened(), run, {"expire": ""})  # its worker died
    tempting.wait(days=1)

    take_steps(tempting, run, "score", *CHANGING_STEPS)
    audit(*tempting.opened(), run)

    assert (failed.outcome, tempting.runs()) == ("failed", [failed])
    assert is_untouched(tempting)
    assert tempting.files_holding(ALIKE[0]) == []


def test_a_replay_uses_the_text_signals_that_its_date_stored_or_else_the_defaults(site):
    site.configure(mode="shadow", scorer="retention")
    older, _ = site.add(ALIKE[0], 9), site.add(ALIKE[1], 8)
    site.night()
    measured = site.scores()[older].redundancy

    assert measured > 0.5
    assert [backfill(site, age)[1][older].redundancy for age in (0, 1)] == [measured, 0]
