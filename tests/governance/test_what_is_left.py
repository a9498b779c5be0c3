"""An erasure takes what is the user's now, and its receipt names all else that may be."""

import json

import pytest

from memory_lifecycle import clock
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance.erase import apply
from memory_lifecycle.sandbox.memory import Strategy
from tests.stories import EXPIRED, hold

BLOB, JSON = [{"blob": "state"}], [{"json": {"content": {"cart": ["tea", 2]}}}]
pytestmark = pytest.mark.usefixtures("quick_site")
WORDS = [{"conversational": {"role": "USER", "content": {"text": "Book a flight."}}}]


def erase(site, actor="ana", *more):
    return site.cli("erase", "--tenant", "acme", "--actor", actor, "--yes", "--json", *more).json()["receipts"][0]


def leftovers(receipt):
    return [(left["id"], left["place"]) for left in receipt["leftovers"]]


@pytest.mark.parametrize(
    ("path", "is_possibly_hers"),
    [("/notes/user_ana/", True), ("/notes/ana-2026/", True), ("/x:ana/", True), ("/banana/", False), ("/ana2/", False)],
)
def test_her_id_in_part_of_a_segment_makes_a_record_possibly_hers(site, path, is_possibly_hers):
    site.add("A fact.", 1)
    record_id = site.add("A note.", EXPIRED, namespace=path)
    hold_id = hold(site, "--actor", "ana")
    site.configure(mode="shadow")
    site.night()
    assert (site.scores()[record_id].reason == "legal_hold") == is_possibly_hers
    site.cli("hold", "release", "--tenant", "acme", hold_id)

    assert leftovers(erase(site)) == [(record_id, "records")] * is_possibly_hers
    assert site.texts() == ["A note."]


def test_a_listed_user_whose_id_holds_hers_is_someone_else(site):
    site.add("A fact.", 1), site.add("A note.", 1, namespace="/notes/user_ana/")
    site.memory.add_event("user_ana", "s2", "Hello.")

    assert erase(site)["status"] == "erased"


@pytest.mark.parametrize("owner", ["_15550100123", "-ana", "ana:", "ana@example.com"])
def test_any_owner_that_a_template_yields_can_be_named(site, owner):
    site.configure(namespace_templates=["/phones/{actorId}/"])
    site.add("A note.", 1, kind="other", namespace=f"/phones/{owner}/")
    site.night()

    assert site.cli("export", "--tenant", "acme", "--actor", owner, "--json").json()["counts"]["records"] == 1
    assert (erase(site, owner)["status"], site.texts()) == ("erased", [])


@pytest.mark.parametrize("lags", [False, True])
@pytest.mark.parametrize(("path", "place"), [("/globex/ana/", "elsewhere"), ("/facts/bo/", "records")])
def test_a_record_that_the_application_has_moved_is_not_erased_on_the_catalogs_word(site, path, place, lags):
    site.configure(namespace="/facts/", list_lag_seconds=150)
    site.configure("globex", memory_id=site.memory.id, namespace="/globex/")
    moved, _ = site.add("Moved.", 1), site.add("Hers.", 1)
    site.night()
    site.sandbox.lag_seconds, site.sandbox.edits_lag = 150 * lags, True
    site.memory.edit(moved, namespace=path)

    receipt = erase(site)

    assert (receipt["status"], leftovers(receipt), site.texts()) == ("incomplete", [(moved, place)], ["Moved."])


def test_a_large_erasure_asks_only_about_what_it_has_not_just_listed(site, monkeypatch):
    monkeypatch.setattr(apply, "MAX_GETS", 2)
    site.configure(namespace="/facts/")
    moved, *_ = (site.add(f"Fact {number}.", 1) for number in range(5))
    site.night()
    site.memory.edit(moved, namespace="/globex/ana/")

    erase(site)

    asked = {call.params["memoryRecordId"] for call in site.sandbox.calls if call.operation == "GetMemoryRecord"}
    assert (asked, site.texts()) == ({moved}, ["Fact 0."])


def test_a_sweep_finds_a_late_record_whatever_the_time_filters_do(site):
    site.sandbox.contrary |= {"created_filter", "updated_filter"}
    site.add("A fact.", 1)
    site.night()
    erase(site)
    site.add("Extracted late.")

    site.next_night()

    assert site.texts() == []


@pytest.mark.parametrize(
    ("keeper", "session", "payload", "is_left"),
    [
        ("planner", "s1", BLOB, True),
        ("planner", "s1", JSON, True),
        ("ana_flights", "s1", WORDS, True),
        ("checkpoint:ana", "thread-7", BLOB, True),
        ("state-s1", "default", BLOB, True),
        ("bo", "s1", WORDS, False),
        ("ana_maria", "s2", WORDS, False),
        ("planner", "s2", BLOB, False),
    ],
)
def test_her_session_under_a_made_up_actor_is_a_leftover(site, keeper, session, payload, is_left):
    site.memory.add_event("ana", "s1", "Hello.")
    site.memory.store_event(keeper, session, payload, clock.now())

    assert leftovers(erase(site)) == [("session-state", "events")] * is_left
    assert len(site.memory.events) == 1
    if is_left:
        assert (erase(site, "ana", "--include", "session-state")["status"], site.memory.events) == ("erased", [])


def test_an_export_does_not_give_away_a_hold(site):
    record_id = site.add("A fact.", 1, metadata={"Legal_Hold": "case 7", "topic": "tea"})
    site.night()
    hold_id = hold(site, "--actor", "ana")
    site.cli("forget", "--tenant", "acme", "--record", record_id, "--yes")
    site.cli("hold", "release", "--tenant", "acme", hold_id)

    found = site.cli("export", "--tenant", "acme", "--actor", "ana", "--json")

    assert (found.json()["actions"], list(found.json()["records"][0]["metadata"])) == ([], ["topic"])
    assert "hold" not in found.out.lower()


def test_an_export_has_a_json_payload_whole(site):
    site.memory.store_event("ana", "s1", JSON, clock.now())

    [event] = site.cli("export", "--tenant", "acme", "--actor", "ana", "--json").json()["events"]

    assert event["content"]["payload"] == JSON


def test_a_receipt_names_the_copies_of_other_services_that_apply(site):
    words = ("stream/copies", "bucket conversations", "job-1", "manual__1")
    site.add("A fact.", 1), site.add("A fact.", 1, actor="bo")
    assert not [word for word in ("stream", "bucket", "job", "Airflow") if word in json.dumps(erase(site, "bo"))]
    content = [{"type": "MEMORY_RECORDS", "level": "FULL_CONTENT"}]
    site.memory.stream = {
        "dataStreamArn": "arn:aws:kinesis:us-east-1:1:stream/copies",
        "contentConfigurations": content,
    }
    own = Strategy("own-0123456789", "CUSTOM", "/own/{actorId}/", override="SELF_MANAGED", bucket="conversations")
    site.memory.strategies["own"], site.memory.failed_jobs = own, {"job-1": "ana", "job-2": "cy"}

    [receipt] = erasing.erase(*site.opened(), site.run(id="manual__1", is_in_airflow=True), ["ana"], confirm=True)
    site.wait(hours=1)
    [final] = erasing.sweep(*site.opened(), site.run(), only=[receipt.erasure])

    for said in (" ".join(receipt.not_erased), " ".join(final.not_erased)):
        assert ([word for word in words if word not in said], "job-2" in said) == ([], False)


def test_a_receipt_says_if_the_failed_jobs_could_not_be_listed(site):
    site.add("A fact.", 1)
    site.sandbox.fail("ListMemoryExtractionJobs", "AccessDeniedException")

    assert any("could not be listed" in line for line in erase(site)["not_erased"])


@pytest.mark.parametrize("actor", ["ana", "bob"])
def test_a_record_that_was_moved_to_where_no_template_fits_is_possibly_either_users(site, actor):
    moved = site.add("Moved.", 1)
    site.night()
    site.memory.edit(moved, namespace="/notes/bob/")
    site.next_night(), site.next_night()

    assert (leftovers(erase(site, actor)), site.texts()) == ([(moved, "records")], ["Moved."])
    erase(site, actor, "--include", moved)
    assert (site.texts(), site.files_holding("'ana'")) == ([], [])


def test_state_stays_a_leftover_when_the_service_has_dropped_her_emptied_session(site):
    site.memory.add_event("ana", "s1", "Hello.")
    site.memory.store_event("planner", "s1", BLOB, clock.now())
    erase(site)
    del site.memory.sessions["ana"]
    site.wait(days=2)

    [receipt] = erasing.sweep(*site.opened(), site.run())

    assert receipt.status == "incomplete"
    assert (erase(site, "ana", "--include", "session-state")["status"], site.memory.events) == ("erased", [])


def test_what_bears_a_named_tenants_name_outside_its_path_is_a_leftover(site):
    site.configure(namespace="/acme/facts/", namespace_templates=["/acme/facts/{actorId}/"])
    site.add("A fact.", 1, namespace="/acme/facts/ana/")
    outside = site.add("A talk.", 1, namespace="/acme/summaries/ana/s1/")

    assert leftovers(erase(site)) == [(outside, "elsewhere")]


def test_a_hold_that_is_newer_than_a_sweeps_search_is_no_failure(site):
    site.add("A fact.", 1)
    erase(site)
    late = site.add("Extracted late.")
    site.wait(hours=1)
    site.sandbox.before = lambda call: (
        call.operation == "GetMemoryRecord" and site.memory.edit(late, metadata={"legal_hold": True})
    )

    [receipt] = erasing.sweep(*site.opened(), site.run())

    assert (receipt.status, site.texts()) == ("held", ["Extracted late."])
