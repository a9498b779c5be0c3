"""A record goes only after the store was asked about that very record."""

import dataclasses

import pytest

from memory_lifecycle.night.audit import audit
from tests.stories import DELETE, EXPIRED, add_many, archived_ids, outcomes, scored, take_steps

GET = "GetMemoryRecord"
EDITS = {
    "text": ({"text": "Said again."}, "changed"),
    "metadata": ({"metadata": {"status": "active"}}, "changed"),
    "hold": ({"metadata": {"legal_hold": True}}, "legal_hold"),
    "another user's path": ({"namespace": "/facts/bo/"}, "changed"),
    "another tenant's path": ({"namespace": "/globex/ana/"}, "changed"),
}


@pytest.mark.parametrize(("edit", "why"), EDITS.values(), ids=EDITS)
def test_an_edit_that_no_listing_shows_yet_keeps_the_record(site, edit, why):
    site.configure(namespace="/facts/")
    site.sandbox.lag_seconds, site.sandbox.edits_lag = 150, True
    site.sandbox.contrary |= {"created_filter", "updated_filter"}
    changed, other = add_many(site, 2, EXPIRED)
    updated = site.memory.records[changed].updated
    site.memory.edit(changed, **edit)
    site.memory.records[changed] = dataclasses.replace(site.memory.records[changed], updated=updated)

    take_steps(site, scored(site), "expire", "expire")

    assert (list(site.memory.records), archived_ids(site)) == ([changed], [other])
    assert [(row.record_id, row.detail) for row in site.actions(status="skipped")] == [(changed, why)]


def test_a_night_makes_one_listing_one_get_a_removal_and_its_batches(quick_site):
    add_many(quick_site, 5, EXPIRED), add_many(quick_site, 5, 1)

    assert quick_site.night().expired == 5
    assert [quick_site.sandbox.count(call) for call in ("ListMemoryRecords", GET, DELETE)] == [1, 5, 1]


def test_what_the_application_has_deleted_gets_no_copy_and_is_not_overdue(site):
    record_id = site.add("Old.", EXPIRED)
    run = scored(site)
    site.memory.vanish(record_id)

    take_steps(site, run, "expire")

    row = audit(*site.opened(), run)
    assert (row.outcome, row.expired, row.overdue, row.shortfall) == ("success", 0, 0, {"expire/already_gone": 1})
    assert (site.sandbox.changing_calls(), archived_ids(site)) == ([], [])
    assert site.next_night().vanished == 1


def test_a_backdated_record_that_get_does_not_show_yet_is_not_taken_for_gone(quick_site):
    quick_site.configure(list_lag_seconds=150)
    record_id = quick_site.add("Old.", EXPIRED)
    quick_site.sandbox.fail(GET, "ResourceNotFoundException", times=1)

    quick_site.night()

    assert outcomes(quick_site) == [(record_id, "archive", "done", "ttl")]


@pytest.mark.parametrize("hours", [3.5, 19.5])
def test_what_does_not_fit_into_the_night_waits_green_and_counted(quick_site, hours):
    site = quick_site
    site.configure(limits={"max_share": 1})
    add_many(site, 130, EXPIRED)
    site.sandbox.before = lambda call: call.operation == DELETE and site.wait(hours=hours)

    row = site.night()

    assert (row.outcome, row.expired, row.waiting, row.shortfall) == ("success", 100, 30, {"expire/no_time": 30})
    assert any("30 changes wait" in note for note in row.notes)
    site.sandbox.before = None
    assert (site.next_night().expired, site.texts()) == (30, [])


@pytest.mark.parametrize("path", ["/facts/bo/", "/filed/"])
def test_a_record_that_is_only_moved_keeps_its_age(quick_site, path):
    site = quick_site
    site.configure(scorer="value")
    record_id = site.add("The user is diabetic.", 360)
    site.night()
    site.memory.edit(record_id, namespace=path)

    assert site.next_night().expired == 0
    assert site.next_night(days=5).expired == 1
    assert [copy.actor for copy in site.archived()] == ["bo" if path == "/facts/bo/" else None]


def test_forget_does_not_call_a_record_gone_that_has_moved_to_another_tenant(quick_site):
    site = quick_site
    site.configure(namespace="/facts/")
    record_id = site.add("The user is diabetic.", 1)
    site.night()
    site.memory.edit(record_id, namespace="/globex/ana/")

    done = site.cli("forget", "--tenant", "acme", "--record", record_id, "--yes")

    assert (done.status, "has been moved" in done.err, site.texts()) == (2, True, ["The user is diabetic."])
