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
    assert restore(site, "--actor", "ana", "--yes") == (0, ["restored"])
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


@pytest.mark.parametrize("is_catalogued", [True, False])
def test_a_text_that_is_in_the_store_is_not_doubled(site, is_catalogued):
    old = site.add("The user lived in Oslo.", EXPIRED)
    site.night()
    again = site.add("The user lived in Oslo.")
    if is_catalogued:
        site.next_night()

    [row] = site.cli("restore", "--tenant", "acme", "--record", old, "--yes", "--json").json()["records"]

    assert (row["status"], row["new_id"], list(site.memory.records)) == ("in_store", again, [again])


def test_two_copies_of_one_text_make_one_record(site):
    site.add("Twice.", EXPIRED), site.add("Twice.", EXPIRED + 1), site.night()

    assert restore(site, "--actor", "ana", "--yes") == (0, ["in_store", "restored"])
    assert site.texts() == ["Twice."]


@pytest.mark.parametrize("age", [40, 364.5], ids=["by the answer", "by a TTL that came first"])
def test_what_a_reviewer_removed_returns_only_by_id(site, age):
    record = site.add("The user has asthma.", age, metadata={"risk": "high"})
    site.night(), site.cli("review", "answer", record, "remove", "--tenant", "acme")
    run_id = site.next_night().run_id

    for selection in (("--actor", "ana"), ("--run", run_id), ("--since", "2027-03-01")):
        assert restore(site, *selection, "--yes") == (0, ["withheld"])
    assert site.texts() == []
    assert restore(site, "--record", record, "--yes") == (0, ["restored"])


@pytest.mark.parametrize("how", ["expired", "deleted", "deleted, and a night has seen it"])
def test_a_record_that_has_gone_again_is_not_called_restored(site, how):
    record = site.add("The user lived in Oslo.", EXPIRED)
    site.night(), restore(site, "--record", record, "--yes")
    if how != "expired":
        site.memory.vanish(*site.memory.records)
    if how != "deleted":
        site.next_night(days=31)

    assert restore(site, "--actor", "ana") == (0, ["to_restore" if how == "expired" else "withheld"])
    assert restore(site, "--record", record, "--yes") == (0, ["restored"])
    assert restore(site, "--record", record, "--yes") == (0, ["already_restored"])
    assert (site.next_night().problems, site.texts()) == ([], ["The user lived in Oslo."])


def test_a_users_records_without_a_copy_are_shown(site):
    site.configure(mode="live", kinds={"episode": {"disposal": "delete"}})
    site.add("Archived.", EXPIRED), site.add("Deleted.", EXPIRED, kind="episode"), site.night()

    assert restore(site, "--actor", "ana", "--yes") == (1, ["no_copy", "restored"])


def test_a_merged_record_comes_back_itself_once_its_sources_copies_have_lapsed(site, merged):
    site.configure(kinds={"fact": {"ttl_days": 300}})
    site.next_night(days=301), site.next_night(days=70)

    assert restore(site, "--actor", "ana", "--yes") == (1, ["no_copy", "no_copy", "restored"])
    assert site.texts() == [" ".join(ALIKE)]


@pytest.fixture
def bad_nights(site):
    """One good night, then three under a TTL of 5 days. The fixed policy has 100."""
    site.add("Rightly gone.", EXPIRED, kind="preference"), site.night()
    site.configure(kinds={"preference": {"ttl_days": 5}})
    runs = []
    for night in range(3):
        site.add(f"Young {night}.", 10, kind="preference"), site.add(f"Old {night}.", 200, kind="preference")
        runs.append(site.next_night().run_id)
    site.configure(kinds={"preference": {"ttl_days": 100}})
    return runs


def test_three_bad_nights_are_undone_in_one_command(site, bad_nights):
    assert restore(site, "--since", "2027-03-11", "--only-kept", "--yes") == (0, ["not_kept"] * 3 + ["restored"] * 3)
    assert site.texts() == ["Young 0.", "Young 1.", "Young 2."]


def test_the_runs_are_listed_and_each_one_that_is_named_counts(site, bad_nights):
    listed = site.cli("restore", "--tenant", "acme", "--list-runs", "--since", "2027-03-11", "--json").json()
    assert [(run["run_id"], run["reasons"]) for run in listed] == [(name, {"ttl": 2}) for name in bad_nights]
    assert site.cli("restore", "--tenant", "acme", "--run", bad_nights[0], "--run", "mistyped", "--yes").status == 2

    restore(site, "--run", bad_nights[0], "--run", bad_nights[2], "--yes")

    assert site.texts() == ["Old 0.", "Old 2.", "Young 0.", "Young 2."]


def test_time_in_the_archive_does_not_make_a_record_idle(site):
    site.configure(kinds={"fact": {"ttl_days": 20}})
    site.log("GetMemoryRecord", 0.5, record_id=site.add("In use.", UNUSED)), site.add("Unused.", UNUSED)
    site.night(), site.configure(kinds={"fact": {"ttl_days": 365}}), site.next_night(days=10)

    restore(site, "--since", "2027-03-10", "--only-kept", "--yes")

    assert site.texts() == ["In use."]


def test_only_kept_brings_back_a_merged_record_and_not_its_sources(site, merged):
    site.configure(kinds={"fact": {"ttl_days": 1}}), site.next_night(), site.configure(kinds={"fact": {"ttl_days": 99}})

    restore(site, "--since", "2027-03-10", "--only-kept", "--yes")

    assert site.texts() == [" ".join(ALIKE)]


def test_a_preview_gives_kind_date_and_reason_and_the_text_only_on_a_terminal(site):
    site.add("The user lived in Oslo.", EXPIRED), site.night()

    piped, shown = (site.cli("restore", "--tenant", "acme", "--actor", "ana", terminal=t).out for t in (False, True))

    assert all(word in said for word in ("fact", "2027-03-10", "ttl") for said in (piped, shown))
    assert ("Oslo" in piped, "Oslo" in shown) == (False, True)
