import gzip
import json
import shutil
import threading
import time

import boto3
import pytest

from memory_lifecycle import api, clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance import holds
from tests.site import ago
from tests.stories import ALIKE, DELETE, EXPIRED, add_namesakes, scored, take_steps

USER, CANARY = "user-1", "zanzibar"
NEIGHBOURS = ("user-10", "user-1/child")


def erase(site, *actors, confirm=True, tenant="acme"):
    return api.erase(tenant, actors or USER, operator="kim", confirm=confirm, config=site.config_file)


def everywhere(site, actor, word):
    """Gives a user something in every place where data can lie."""
    for kind in ("fact", "preference", "summary", "episode", "reflection"):
        site.add(f"A {kind} about {word}.", 1, kind=kind, actor=actor)
    site.add(f"Once in {word}.", EXPIRED, actor=actor)
    site.add(f"A diagnosis from {word}.", 40, actor=actor, metadata={"risk": "high"})
    for text in ALIKE:
        site.add(text.replace("green", word), 1, actor=actor)
    for session in ("s1", "s2"):
        site.memory.add_event(actor, session, f"I love {word}.")
    site.log("RetrieveMemoryRecords", 1, namespace=f"/facts/{actor}/")
    query = {"request_id": actor, "at": ago(1).isoformat(), "scope": f"/facts/{actor}/", "is_path": False, "text": word}
    folder = site.tables().lake.root / f"private/queries/memory={site.memory.id}"
    folder.write(f"{word}-{len(actor)}.jsonl.gz".replace(CANARY, "q"), gzip.compress(json.dumps(query).encode()))


def lived_in(site, *actors):
    site.configure(consolidation={"enabled": True, "embedding_model_id": "cohere.embed-v4:0", "merge_similarity": 0.5})
    for actor in actors:
        everywhere(site, actor, CANARY if actor == "canary-id" else "elsewhere")
    site.night()
    site.wait(days=1)
    scored(site)  # leaves a working copy


def test_nothing_of_an_erased_user_is_left(any_site, caplog, request):
    site, s3 = any_site, boto3.client("s3")
    if is_s3 := site.config.lake.startswith("s3://"):
        bucket = request.getfixturevalue("bucket")
        s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    ended = holds.add(*site.opened(), site.run(), f"The {CANARY} case", "legal", actor="canary-id")
    holds.release(site.tables(), site.run(), ended.id)
    lived_in(site, "canary-id", "bystander")
    assert site.files_holding(CANARY)
    caplog.set_level("INFO", "memory_lifecycle")

    [preview], [receipt] = erase(site, "canary-id", confirm=False), erase(site, "canary-id")

    assert (receipt.status, receipt.counts) == ("erased", preview.counts)
    assert all(receipt.counts.values())
    assert site.next_night().outcome == "success"
    for secret in (CANARY, "canary-id"):
        assert site.files_holding(secret) == []
        assert secret not in f"{site.memory.records} {site.memory.events} {caplog.text} {receipt}"
    assert site.files_holding("bystander")
    if is_s3:
        for version in s3.list_object_versions(Bucket=bucket, Prefix="memory/private/")["Versions"]:
            data = s3.get_object(Bucket=bucket, Key=version["Key"], VersionId=version["VersionId"])["Body"].read()
            assert "canary-id" not in site.readable(data), version["Key"]


def test_users_whose_ids_begin_alike_are_untouched(site):
    lived_in(site, USER, *NEIGHBOURS)

    def theirs():
        records = {r.id for r in site.memory.records.values() if any(f"/{n}/" in r.namespace for n in NEIGHBOURS)}
        archived = [record.record_id for record in site.archived() if record.actor != USER]
        return records, archived, [event.id for event in site.memory.events if event.actor != USER]

    before = theirs()
    [receipt] = erase(site)

    assert theirs() == before
    assert set(site.memory.records) == before[0]
    assert (receipt.counts["events"], receipt.counts["queries"]) == (2, 1)


def test_a_preview_changes_nothing(site):
    lived_in(site, USER)
    files, calls = site.tables().lake.root.files(), site.sandbox.changing_calls()

    done = site.cli("erase", "--tenant", "acme", "--actor", USER)

    assert "would be erased" in done.out
    assert site.sandbox.changing_calls() == calls
    assert [f for f in site.tables().lake.root.files() if f not in files and "leases/" not in f.path] == []


def test_erasure_works_in_shadow_mode_before_any_night_and_for_many(site):
    site.configure(mode="shadow")
    for actor in (USER, "user-2", "user-3"):
        site.add("Mine.", 1, actor=actor)

    assert [receipt.counts["records"] for receipt in erase(site, USER, "user-2")] == [1, 1]
    assert len(site.memory.records) == 1
    assert site.night().balances


def test_no_match_is_a_warning_but_a_repeat_is_not(site):
    site.add("Mine.", 1, actor=USER)

    mistyped, first, again = (
        site.cli("erase", "--tenant", "acme", "--actor", actor, "--yes") for actor in ("User-1", USER, USER)
    )

    assert [done.status for done in (mistyped, first, again)] == [1, 0, 0]
    assert "no match" in mistyped.out
    assert "erased earlier" in again.out


def test_what_a_hold_keeps_is_named_and_erased_once_it_ends(site):
    held = site.add("Held.", 1, actor=USER)
    site.add("Free.", 1, actor=USER), site.add("All held.", 1, actor="user-2")
    site.memory.add_event("user-2", "s1", "Hello.")
    placed = [
        holds.add(*site.opened(), site.run(), "x", "y", **on) for on in ({"record_id": held}, {"actor": "user-2"})
    ]

    receipts = erase(site, USER, "user-2")

    assert [receipt.status for receipt in receipts] == ["held", "held"]
    assert "A legal hold keeps some (records: 1)" in receipts[0].not_erased[0]
    assert site.next_night().notes == ["2 erasures wait for a legal hold to end"]
    assert (site.texts(), len(site.memory.events)) == (["All held.", "Held."], 1)

    site.add("Said afterwards.", actor="user-2")
    for each in placed:
        holds.release(site.tables(), site.run(), each.id)
    assert site.next_night().outcome == "success"
    assert (site.texts(), site.memory.events) == (["Said afterwards."], [])


def test_a_hold_follows_a_reissued_record_and_ends_with_its_metadata(site):
    registered = site.add("Held.", 1, actor=USER)
    flagged = site.add("Once held.", 1, actor="user-2", metadata={"legal_hold": "true"})
    site.night()
    holds.add(*site.opened(), site.run(), "x", "y", record_id=registered)
    site.memory.edit(site.memory.reissue(flagged), metadata={})
    site.next_night(), site.memory.reissue(registered)

    assert [receipt.status for receipt in erase(site, USER, "user-2")] == ["held", "erased"]
    assert site.texts() == ["Held."]


def test_a_sweeps_preview_destroys_no_copy(site):
    site.add("Archived.", EXPIRED, actor=USER), site.night()
    held = holds.add(*site.opened(), site.run(), "x", "y", actor=USER)
    erase(site), holds.release(site.tables(), site.run(), held.id)

    assert site.cli("erase", "--tenant", "acme", "--sweep", "--json").json()["receipts"][0]["counts"]["archive"] == 1
    assert len(site.archived()) == 1


def test_the_sweep_takes_late_extraction_and_leaves_what_the_user_says_afterwards(site):
    site.add("Mine.", 1, actor=USER)
    erase(site)
    site.wait(minutes=5), site.add("Extracted late.", actor=USER)
    site.wait(minutes=5), site.memory.add_event(USER, "s9", "I am back.")
    site.wait(minutes=1), site.add("From the new event.", actor=USER)

    assert site.next_night().outcome == "success"

    assert (site.texts(), len(site.memory.events)) == (["From the new event."], 1)
    assert [erasure.swept for erasure in site.tables().erasures.all()] == [True]


def test_a_shadow_night_reports_late_extraction_and_leaves_it_to_the_sweep(site):
    site.configure(mode="shadow")
    erase(site)
    site.wait(minutes=5), site.add(CANARY, actor=USER)

    assert "--sweep" in site.next_night().problems[0]
    assert site.texts() == [CANARY]
    assert site.cli("erase", "--tenant", "acme", "--sweep", "--yes").status == 0
    assert (site.texts(), site.files_holding(CANARY), site.files_holding(USER)) == ([], [], [])


def test_a_record_that_the_listing_does_not_show_yet_is_erased_too(site):
    site.configure(list_lag_seconds=150)
    site.sandbox.lag_seconds = 120
    site.memory.add_event(USER, "s1", "Hello.")
    record = {
        "requestIdentifier": "1",
        "namespaces": [f"/facts/{USER}/"],
        "content": {"text": "x"},
        "timestamp": ago(0),
    }
    site.sandbox.client("bedrock-agentcore").batch_create_memory_records(memoryId=site.memory.id, records=[record])

    assert erase(site)[0].counts["records"] == 1
    assert site.texts() == []


def test_the_store_is_cleared_while_a_merge_runs_and_the_merge_brings_nothing_back(site):
    site.configure(consolidation={"enabled": True})
    for text in ALIKE:
        site.add(text.replace("green", CANARY), 1, actor=USER)
    erasure, model = threading.Thread(target=erase, args=[site]), site.sandbox.model

    def slow_model(prompt):
        erasure.start()
        for _ in range(3000):
            time.sleep(0.01 * bool(site.memory.records))
        return model(prompt)

    site.sandbox.model = slow_model
    night = site.night()
    erasure.join()

    assert (night.outcome, night.accepted, night.created) == ("success", {"merge": 1}, 0)
    assert (site.texts(), site.files_holding(CANARY)) == ([], [])


def test_a_night_that_was_scored_before_the_erasure_archives_nothing_of_the_user(site):
    site.add(CANARY, EXPIRED, actor=USER)
    run = scored(site)
    erase(site)

    take_steps(site, run, "choose", "expire")

    assert site.files_holding(CANARY) == []


def test_neither_a_restore_nor_old_logs_nor_a_backfill_bring_anything_back(site):
    lived_in(site, "canary-id")
    run_id = site.actions(action="archive")[0].run_id
    erase(site, "canary-id")

    assert site.cli("restore", "--tenant", "acme", "--run", run_id, "--yes").status == 2
    for table in ("access", "ingest"):
        shutil.rmtree(site.folder / "lake" / table)
    assert site.night(date=clock.today() - clock.DAY).records_before == 0
    assert (site.texts(), site.files_holding("canary-id")) == ([], [])


def test_a_record_that_no_template_explains_is_reported_until_one_does(site):
    site.add("A note.", 1, kind="other", actor=USER)
    site.night()

    assert "nothing proves it" in erase(site)[0].not_erased[0]
    site.configure(namespace_templates=["/notes/{actorId}/"])
    assert erase(site)[0].status == "erased"
    assert (site.texts(), site.files_holding(USER)) == ([], [])


def test_events_stay_while_another_tenant_of_the_memory_has_that_actor(site):
    add_namesakes(site, USER)
    site.memory.add_event(USER, "s1", "Hello.")

    assert "another tenant" in erase(site)[0].not_erased[0]
    assert (site.texts(), len(site.memory.events)) == (["beta"], 1)
    erase(site, tenant="beta")
    assert (site.texts(), site.memory.events) == ([], [])


@pytest.mark.parametrize("operation", [DELETE, "DeleteEvent"])
def test_a_failure_is_in_the_receipt_and_the_next_night_finishes_the_work(site, operation):
    site.add("Mine.", 1, actor=USER), site.memory.add_event(USER, "s1", "From a clock that is ahead.", ago(-0.3))
    site.sandbox.fail(operation, "AccessDeniedException")

    [receipt] = erase(site)

    assert (receipt.status, receipt.ok, site.actions(reason="completed")) == ("failed", False, [])
    site.sandbox.heal()
    assert site.next_night().outcome == "success"
    assert (site.texts(), site.memory.events, len(site.actions(reason="completed"))) == ([], [], 1)


def test_an_old_run_that_is_cleared_erases_nothing(site):
    run = site.run()
    site.wait(days=2), site.add("Said afterwards.", actor=USER)

    with pytest.raises(RefusedError):
        erasing.erase(*site.opened(), run, [USER], confirm=True)
    assert len(site.memory.records) == 1


def test_a_record_that_the_service_reissues_while_its_erasure_drags_on_is_erased_too(site):
    record = site.add(CANARY, 1, actor=USER)

    def reissue_much_later(call):
        if call.operation == DELETE and record in site.memory.records:
            site.wait(hours=1), site.memory.reissue(record)

    site.sandbox.before = reissue_much_later

    assert (erase(site)[0].status, site.texts()) == ("erased", [])
