import boto3
import pytest

from tests.stories import ALIKE, CREATE, EXPIRED, UNUSED


def restore(site, *arguments):
    done = site.cli("restore", "--tenant", "acme", "--json", *arguments)
    return done.status, sorted(row["status"] for row in done.json()["records"])


def whole(record):
    return record.text, record.namespace, record.strategy_id, record.metadata


def test_a_record_comes_back_whole_and_once_and_stays_for_its_grace(any_site):
    site = any_site
    record = site.add("The user lived in Oslo.", EXPIRED, metadata={"topic": ["a", "b"], "confidence": 0.7})
    original = whole(site.memory.records[record])
    site.night()

    assert restore(site, "--record", record) == (0, ["to_restore"])
    assert site.texts() == []
    assert restore(site, "--record", record, "--yes") == (0, ["restored"])
    assert restore(site, "--record", record, "--yes") == (0, ["already_restored"])

    assert site.next_night().outcome == "success"
    assert [whole(record) for record in site.memory.records.values()] == [original]
    assert [score.reason for score in site.scores().values()] == ["grace"]


def test_restoring_does_not_restart_a_ttl(site):
    record = site.add("The user lived in Oslo.", EXPIRED)
    site.night()
    restore(site, "--record", record, "--yes")

    assert site.next_night(days=31).expired == 1
    assert restore(site, "--actor", "ana", "--yes") == (0, ["already_restored", "restored"])
    assert len(site.memory.records) == 1


def test_by_user_and_by_run(site):
    for actor in ("user-1", "user-10", "user-1/child"):
        site.add(f"Of {actor}.", EXPIRED, actor=actor)
    first = site.night()
    site.add("Later.", UNUSED, actor="user-2")
    site.next_night()

    restore(site, "--actor", "user-1", "--yes")
    assert site.texts() == ["Of user-1."]
    assert restore(site, "--run", first.run_id, "--yes") == (0, ["already_restored", "restored", "restored"])
    assert "Later." not in site.texts()


def test_undoing_a_merge_brings_back_every_source_and_retires_the_result(site, merged):
    sources, result = merged

    assert restore(site, "--record", sources[0]) == (0, ["to_restore", "to_restore", "to_retire"])
    assert restore(site, "--record", sources[0], "--yes") == (0, ["restored", "restored", "retired"])
    restore(site, "--actor", "ana", "--yes")

    assert site.next_night().outcome == "success"
    assert site.texts() == sorted(ALIKE)
    assert [row.reason for row in site.actions(record_id=result)] == ["merged", "unmerged"]


def test_undoing_a_merge_of_a_merge_leaves_only_the_originals(site, merged):
    third = "The user drinks green tea every morning at home and on trains."
    site.add(third)
    assert site.next_night().created == 1

    restore(site, "--actor", "ana", "--yes")

    assert site.texts() == sorted([*ALIKE, third])


def test_undoing_two_nights_oldest_first_makes_no_duplicate(site, merged):
    third = "The user drinks green tea every morning at home and on trains."
    site.add(third), site.next_night()

    for row in site.runs():
        restore(site, "--run", row.run_id, "--yes")

    assert site.texts() == sorted([*ALIKE, third])


def test_a_merged_record_that_has_learnt_more_stays(site, merged):
    sources, result = merged
    site.memory.edit(result, "The user drinks green tea at home, at work and now also in Lisbon.")

    assert restore(site, "--record", sources[0], "--yes") == (0, ["restored", "restored", "stays"])
    assert result in site.memory.records


def test_a_merged_record_stays_until_all_its_sources_are_back(site, merged):
    sources, result = merged
    site.sandbox.fail_item("1", CREATE, code=400, times=1)

    assert restore(site, "--record", sources[0], "--yes") == (1, ["failed", "restored", "stays"])
    assert result in site.memory.records
    assert restore(site, "--record", sources[0], "--yes") == (0, ["already_restored", "restored", "retired"])
    assert site.texts() == sorted(ALIKE)


def test_a_reflection_comes_back_with_a_warning_and_keeps_its_kind(site):
    site.configure(kinds={"reflection": {"ttl_days": 10}})
    record = site.add("Retry slowly.", 20, kind="reflection")
    site.night()

    assert "BASE record" in site.cli("restore", "--tenant", "acme", "--record", record, "--yes").out
    site.next_night()
    assert [score.kind for score in site.scores().values()] == ["reflection"]


def test_a_deleted_record_has_no_copy(site):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    record = site.add("Gone.", EXPIRED)
    site.night()

    assert restore(site, "--record", record, "--yes") == (1, ["no_copy"])


def test_a_copy_in_glacier_is_requested_and_pending(s3_site, bucket):
    site = s3_site
    site.configure(archive={"storage_class": "glacier", "kms_key_id": "alias/lake"})
    record = site.add("The user lived in Oslo.", EXPIRED)
    site.night()
    [path] = site.tables().archive.folder.paths()
    head = boto3.client("s3").head_object(Bucket=bucket, Key=f"memory/private/archive/tenant=acme/{path}")
    assert (head["StorageClass"], head["SSEKMSKeyId"]) == ("GLACIER", "alias/lake")

    assert restore(site, "--record", record, "--yes") == (0, ["pending"])
    assert restore(site, "--record", record, "--yes") == (0, ["restored"])  # moto thaws at once


@pytest.mark.parametrize(
    "arguments", [[], ["--record", "x", "--run", "y"], ["--run", "nothing"], ["--actor", "nobody"]]
)
def test_a_request_that_selects_nothing_is_bad_usage(site, arguments):
    assert site.cli("restore", "--tenant", "acme", "--yes", *arguments).status == 2
