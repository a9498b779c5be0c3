"""An erasure's receipt says what was left, and stays true as sweeps go on."""

from datetime import timedelta

import pytest

from memory_lifecycle import api, clock
from memory_lifecycle.sandbox.records import RecordCalls
from memory_lifecycle.sandbox.stage import staged
from tests.stories import DELETE, EXPIRED, hold, log_query, take_steps, templated

ERASE = ("erase", "--tenant", "acme", "--actor", "ana")


def erase(site, *arguments):
    done = site.cli(*ERASE, "--yes", "--json", "--operator", "kim", *arguments)
    return done.status, done.json()["receipts"][0]


def on_file(site):
    return site.cli(*ERASE, "--receipts", "--json").json()["receipts"]


def test_a_leftover_is_named_until_a_person_decides_and_the_decision_is_audited(site):
    theirs, other = (site.add(text, 1, kind="other") for text in ("Theirs.", "Not theirs."))
    done = site.cli(*ERASE, "--yes")
    assert (done.status, all(word in done.out for word in (": incomplete", theirs, "/notes/{actorId}/"))) == (1, True)
    assert site.cli(*ERASE, "--yes", "--include", site.add("Bo's.", 1, actor="bo")).status == 2
    assert (site.next_night().problems, site.cli("erase", "--tenant", "acme", "--sweep", "--yes").status) == ([], 1)
    site.add("Said on coming back.")

    status, receipt = erase(site, "--include", theirs, "--dismiss", other)

    assert (status, receipt["status"], receipt["dismissed"]) == (0, "erased", [other])
    assert site.texts() == ["Bo's.", "Not theirs.", "Said on coming back."]
    decisions = [(row.reason, row.record_id, row.operator) for row in site.actions(action="erasure") if row.record_id]
    assert decisions == [("included", theirs, "kim"), ("dismissed", other, "kim")]


def test_a_leftover_that_turns_up_after_the_receipt_makes_the_night_red(site):
    site.add("Mine.", 1), erase(site)
    site.wait(minutes=5), site.add("A late note.", kind="other")

    assert "is incomplete" in site.next_night().problems[0]
    assert [(receipt["status"], receipt["completed_at"]) for receipt in on_file(site)] == [("incomplete", None)]


def test_a_later_receipt_has_the_totals_of_all_sweeps(site):
    site.add("Mine.", 1), site.add("Archived.", EXPIRED), site.memory.add_event("ana", "s1", "Hello."), site.night()
    _, first = erase(site)
    site.wait(minutes=5), site.add("Extracted late.")
    site.next_night(), site.next_night()

    [final], (_, repeated) = on_file(site), erase(site)

    assert (first["tenant"], first["operator"], first["requested_at"][:10]) == ("acme", "kim", "2027-03-10")
    assert (final["status"], final["sweep_after"], final["requested_at"]) == ("erased", None, first["requested_at"])
    assert final["counts"] == repeated["counts"] == first["counts"] | {"records": 2}
    assert (first["counts"]["events"], repeated["status"], repeated["follows"]) == (
        1,
        "already_erased",
        first["erasure"],
    )


def test_releasing_a_hold_warns_and_the_held_erasure_gets_its_final_receipt(site):
    site.add("Free.", 1)
    name, unrelated = hold(site, "--record", site.add("Held.", 1)), hold(site, "--actor", "bo")
    _, receipt = erase(site)
    site.next_night(days=3)

    said = [site.cli("hold", "release", each, "--tenant", "acme").out for each in (unrelated, name)]

    assert [receipt["erasure"] in each for each in said] == [False, True]
    assert f"{receipt['erasure']} is now complete" in site.next_night().notes[0]
    [final] = on_file(site)
    assert (final["status"], final["counts"]["records"], final["completed_at"][:10]) == ("erased", 2, "2027-03-14")


def test_a_mistyped_id_ends_at_once(site):
    site.configure(list_lag_seconds=3000)
    began = clock.now()

    with site.tables().leases.tenant():
        status, receipt = erase(site)

    assert (status, receipt["status"], clock.now() - began < timedelta(minutes=10)) == (1, "no_match", True)


@pytest.mark.parametrize("nights", [0, 1], ids=["since the inventory", "and a night took it for vanished"])
def test_a_known_id_that_listings_omit_is_deleted(site, monkeypatch, nights):
    site.add("Hidden.", 1), site.night()
    monkeypatch.setattr(RecordCalls, "_select", lambda *_: iter(()))
    for _ in range(nights):
        site.next_night()

    assert (erase(site)[1]["status"], site.texts(), site.next_night().problems) == ("erased", [], [])


def test_a_backdated_record_outside_the_users_paths_is_found(site):
    site.add("Mine.", 1), site.night()
    note = site.add("Imported.", 100, kind="other")

    assert [left["id"] for left in erase(site)[1]["leftovers"]] == [note]


@pytest.mark.parametrize("catalog", ["is missing", "is from a backup"])
def test_the_archive_is_cleared_without_the_catalog(site, catalog):
    site.night()
    backup = (folder := site.tables().private("catalog")).read("catalog.parquet")
    site.add("Zanzibar.", EXPIRED), site.add("Bo's.", EXPIRED, actor="bo"), site.next_night()
    folder.clear() if catalog == "is missing" else folder.write("catalog.parquet", backup)

    status, receipt = erase(site)

    assert (status, receipt["counts"]["archive"], [copy.text for copy in site.archived()]) == (0, 1, ["Bo's."])
    assert folder.exists("catalog.parquet") == (catalog != "is missing")


def test_a_stray_copy_that_is_held_or_unreadable_is_not_passed_over(site):
    site.add("Zanzibar.", EXPIRED), site.night(), site.tables().private("catalog").clear()
    hold(site, "--actor", "ana")

    assert (erase(site)[1]["status"], len(site.archived())) == ("held", 1)
    next((site.folder / "lake/private/archive").rglob("*.parquet")).write_bytes(b"torn")
    assert erase(site)[1]["status"] == "failed"


def test_a_memory_that_is_looked_for_in_another_region_is_not_taken_for_deleted(site):
    site.add("Mine.", 1), site.night()
    site.configure(region_name="eu-west-1"), site.sandbox.memories.clear()

    status, receipt = erase(site)

    assert (status, "last seen in us-east-1" in receipt["not_erased"][0]) == (1, True)


def test_erasing_a_demo_user_leaves_nothing(site, monkeypatch):
    with staged(site.folder / "demo") as demo:
        for name, value in demo.environment().items():
            monkeypatch.setenv(name, value)
        [receipt] = api.erase("acme", "user-1", operator="kim", confirm=True, config=site.folder / "demo/config.yaml")

    namespaces = [record.namespace for record in demo.memories[receipt.memory_id].records.values()]
    assert (receipt.status, [name for name in namespaces if "/user-1/" in name]) == ("erased", [])
    assert "/notes/user-10/" in namespaces


def test_a_working_copy_is_cleared_without_the_catalog(site):
    site.night()
    backup = (folder := site.tables().private("catalog")).read("catalog.parquet")
    record = site.add("Zanzibar.", 1)
    take_steps(site, site.run(), "inventory", "score")
    site.memory.vanish(record), folder.write("catalog.parquet", backup)

    assert (erase(site)[1]["status"], site.files_holding("Zanzibar")) == ("erased", [])


def test_a_hold_that_a_reissued_record_has_inherited_binds_an_erasure(site):
    record = site.add("Held.", 1, metadata={"legal_hold": "true"})
    site.night(), site.memory.vanish(record), site.add("Held."), site.next_night()

    _, receipt = erase(site)

    assert (receipt["status"], site.texts()) == ("held", ["Held."])
    assert receipt["not_erased"][0].startswith("A legal hold keeps some (records: 1)")


@pytest.mark.parametrize("kept_by", ["a hold", "a failure"])
def test_what_an_erasure_had_to_leave_is_still_its_own_when_reissued(site, kept_by):
    record = site.add("Never inventoried.", 1)
    name = hold(site, "--actor", "ana") if kept_by == "a hold" else site.sandbox.fail_item(None, DELETE, code=403)
    assert erase(site)[0] == 1
    site.wait(hours=2), site.memory.reissue(record), site.sandbox.heal()
    if kept_by == "a hold":
        site.cli("hold", "release", name, "--tenant", "acme")

    site.next_night()

    assert ([receipt["status"] for receipt in on_file(site)], site.texts()) == (["erased"], [])


def test_a_user_who_is_back_keeps_what_is_new_and_the_receipt_says_so(site):
    note = site.add("A note.", 1, kind="other")
    log_query(site, "/facts/ana/", "earlier"), erase(site), site.wait(hours=2)
    site.add("New."), site.memory.add_event("ana", "s2", "Back."), log_query(site, "/facts/ana/", "zanzibar")
    erase(site, "--dismiss", note), site.next_night()
    assert on_file(site)[0]["sweep_after"] is None

    _, receipt = erase(site, "--include", note)

    assert (receipt["status"], site.texts(), len(site.memory.events)) == ("erased", ["New."], 1)
    assert (len(site.files_holding("zanzibar")), site.files_holding("earlier")) == (1, [])
    assert [line for line in receipt["not_erased"] if line.endswith("(events: 1, records: 1, queries: 1).")]


def test_a_query_from_a_clock_that_is_ahead_is_erased(site):
    site.wait(hours=5), log_query(site, "/facts/ana/", "zanzibar"), site.wait(hours=-5)

    assert (erase(site)[1]["status"], site.files_holding("zanzibar")) == ("erased", [])


@pytest.mark.parametrize("nights", [0, 1], ids=["before the sweep", "after it"])
def test_a_word_on_queries_lasts_only_until_there_are_newer_ones(site, nights):
    log_query(site, "/notes/ana/", "first")
    [leftover] = erase(site)[1]["leftovers"]
    erase(site, "--dismiss", leftover["id"])
    for _ in range(nights):
        site.next_night()
    assert erase(site)[1]["status"] == "already_erased"
    site.wait(minutes=1), log_query(site, "/notes/ana/", "second")

    assert erase(site)[1]["status"] == "incomplete"


def test_a_shadow_night_is_red_over_a_leftover_that_no_receipt_names(site):
    site.configure(mode="shadow"), site.add("Mine.", 1), erase(site)
    site.wait(minutes=5), site.add("A late note.", kind="other")

    assert "erase --tenant acme --sweep --yes" in site.next_night().problems[0]
    assert (site.cli("erase", "--tenant", "acme", "--sweep", "--yes").status, site.next_night().problems) == (1, [])


@pytest.mark.parametrize("record", [{"age": EXPIRED}, {"kind": "other"}], ids=["archived", "possibly theirs"])
def test_the_events_of_an_id_that_a_neighbour_has_used_are_not_taken(site, record):
    site.configure(namespace="/a/"), site.configure("globex", memory_id=site.memory.id, namespace="/b/")
    templated(site, fact="/{tenant}/facts/{actorId}/")
    site.add("Ours.", 1, namespace="/a/facts/ana/"), site.memory.add_event("ana", "s1", "Whose?")
    site.add("Theirs.", namespace="/b/notes/ana/" if "kind" in record else "/b/facts/ana/", **record)
    site.night("globex")

    assert ([left["id"] for left in erase(site)[1]["leftovers"]], len(site.memory.events)) == (["events"], 1)
