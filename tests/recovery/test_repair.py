"""What is put back from a backup, or lost whole; and an erasure that meets damage."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import boto3
import pytest

from memory_lifecycle.night.audit import audit
from memory_lifecycle.night.in_process import night
from tests.fleet.shop import Shop
from tests.stories import ALIKE, DELETE, EXPIRED, Killed, catalog, hold, kill_after, scored, take_steps, templated

ACME = ("--tenant", "acme")


@pytest.fixture
def site(quick_site):
    return quick_site


def cut(site, pattern):
    file = max((site.folder / "lake").glob(pattern))
    file.write_bytes(file.read_bytes()[:20])


def erase(site, actor="ana", *more, tenant="acme"):
    return site.cli("erase", "--tenant", tenant, "--actor", actor, *more, "--yes", "--json").json()["receipts"][0]


def repair(site, *more):
    return [
        (own["status"], own["file"].rpartition("/")[2]) for own in site.cli("repair", "--json", *more).json()["repairs"]
    ]


@contextmanager
def put_back(site, *folders):
    """These folders of `private/` end the block as they began it."""
    private = site.folder / "lake/private"
    shutil.copytree(private, backup := site.folder / "backup")
    yield
    for name in folders:
        shutil.rmtree(private / name), shutil.copytree(backup / name, private / name)


TROUBLES = {
    "actions": lambda site: cut(site, "actions/*/*/????????????????????????????????.parquet"),
    "catalog": lambda site: cut(site, "private/catalog/*/*"),
    "another erasure": lambda site: cut(site, "private/erasures/*/*.json"),
    "description": lambda site: site.sandbox.fail("GetMemory", "AccessDeniedException"),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_an_erasure_clears_all_that_it_can_reach_and_a_sweep_completes_it(site, trouble):
    site.add("Zanzibar, live.", 1), site.add("Zanzibar, archived.", EXPIRED), site.add("Bo's.", 1, actor="bo")
    site.add("Dee's.", 1, actor="dee"), site.memory.add_event("ana", "s1", "Hello.")
    site.night(), erase(site, "dee"), TROUBLES[trouble](site)

    receipt = erase(site)

    assert (receipt["status"], receipt["completed_at"]) == ("incomplete", None)
    assert "Not all could be searched" in receipt["not_erased"][0]
    assert (site.texts(), list(site.memory.events), site.archived()) == (["Bo's."], [], [])
    site.sandbox.heal(), site.cli("repair", "--yes")
    assert site.next_night().problems == []
    [final] = site.cli("erase", *ACME, "--receipts", "--actor", "ana", "--json").json()["receipts"]
    assert (final["status"], site.files_holding("/ana/")) == ("erased", [])


def test_without_a_catalog_to_follow_a_hold_an_erasure_takes_no_record(site):
    held = site.add("Held.", 1)
    site.memory.add_event("ana", "s1", "Hello."), site.night(), hold(site, "--record", held)
    site.memory.reissue(held), site.next_night(), cut(site, "private/catalog/*/*")

    assert (erase(site)["status"], site.texts(), list(site.memory.events)) == ("incomplete", ["Held."], [])
    site.cli("repair", "--yes"), site.next_night(days=400)
    assert site.texts() == ["Held."]


def test_a_lost_registry_is_refused_until_it_is_repaired(site):
    shop = Shop(site)
    held = shop.add("c1", "Held.", 360)
    site.cli("hold", "add", "--tenant", "shop.c1", "--record", held, "--reason", "x", "--owner", "y")
    shop.add("c1", "Zanzibar.", EXPIRED, actor="bo"), shop.night()
    site.settings["fleets"]["store"] = site.settings["fleets"].pop("shop")
    site.configure_all(), site.cli("tenant", "rename", "shop", "store", "--yes"), site.wait(days=10), site.watch(11)

    for lost, remedy in ([["registry.json"], "repair"], [["registry.json", "registry.spare.json"], "tenant rename"]):
        site.lake.delete(f"private/{name}" for name in lost)
        for done in (site.cli("run"), site.cli("erase", "--tenant", "store.c1", "--actor", "bo", "--yes")):
            assert (done.status > 0, f"memory-lifecycle {remedy}" in " ".join((done.out + done.err).split())) == (
                True,
                True,
            )
        site.cli(*remedy.split(), *["shop", "store"] * (remedy != "repair"), "--yes")
        assert (site.cli("run").status, site.texts()) == (0, ["Held."])
    assert (erase(site, "bo", tenant="store.c1")["status"], site.files_holding("Zanzibar")) == ("erased", [])


@pytest.mark.parametrize("by", ["the next night", "repair"])
def test_yesterdays_catalog_adopts_the_copies_since_and_forgets_the_erased_again(site, by):
    site.configure(consolidation={"enabled": True}, archive_days=30)
    old, forgotten = site.add("Nearly old.", 364.5, actor="bo"), site.add("Private.", 1, actor="bo")
    site.add("Dee's.", 1, actor="dee"), site.night()
    backup = (folder := site.tables().private("catalog")).read("catalog.parquet")
    source = site.add(ALIKE[0], 2)
    site.add(ALIKE[1], 1), erase(site, "dee"), site.next_night()
    site.cli("forget", *ACME, "--record", forgotten, "--yes")
    wanted = {name: (row["gone_reason"], row["heir"], row["archive"]) for name, row in catalog(site).items()}
    folder.write("catalog.parquet", backup)

    assert "older than the rest of the lake" in site.cli("explain", *ACME, old).err
    if by == "repair":
        assert (repair(site), folder.read("catalog.parquet")) == ([("to_mend", "catalog.parquet")], backup)
        assert (repair(site, "--yes"), repair(site)) == ([("mended", "catalog.parquet")], [])
    assert site.next_night().problems == []

    assert {name: (row["gone_reason"], row["heir"], row["archive"]) for name, row in catalog(site).items()} == wanted
    assert site.files_holding("/dee/") == []
    site.cli("restore", *ACME, "--actor", "bo", "--yes"), site.cli("restore", *ACME, "--record", source, "--yes")
    assert site.texts() == sorted(["Nearly old.", *ALIKE])
    site.configure(consolidation={"enabled": False}), site.next_night(days=31)
    assert {copy.text for copy in site.archived()} <= {"Nearly old."}


def test_a_copy_that_comes_back_with_the_catalog_is_erased_again(site):
    site.add("Zanzibar.", EXPIRED), site.night()
    with put_back(site, "archive", "catalog"):
        erase(site), site.next_night()

    assert site.cli("restore", *ACME, "--actor", "ana", "--yes").status != 0
    assert (site.next_night().problems, site.texts(), site.files_holding("/ana/")) == ([], [], [])


def test_a_catalog_is_made_from_the_archive_alone(site):
    old = site.add("Old.", EXPIRED)
    site.add("Bo's.", EXPIRED, actor="bo"), site.add("Live.", 1), site.night()
    shutil.move(site.folder / "lake/private/archive", site.folder / "archive")
    shutil.rmtree(site.folder / "lake"), shutil.copytree(site.folder / "archive", site.folder / "lake/private/archive")

    assert "memory-lifecycle repair" in " ".join(site.cli("run").out.split())
    assert repair(site, "--yes") == [("mended", "catalog.parquet")]

    [withheld] = site.cli("restore", *ACME, "--actor", "ana", "--json").json()["records"]
    assert (withheld["record_id"], withheld["status"]) == (old, "withheld")
    assert site.cli("restore", *ACME, "--record", old, "--yes").status == 0
    assert (site.next_night().problems, site.texts()) == ([], ["Live.", "Old."])
    assert (erase(site, "bo")["status"], site.files_holding("/bo/")) == ("erased", [])


def test_a_lake_that_was_set_back_takes_holds_but_no_change_until_that_is_accepted(site):
    old = site.add("Old.", EXPIRED)
    site.night(), shutil.copytree(site.folder / "lake", site.folder / "backup")
    witness = site.deployment.lake.leave_witness()
    shutil.rmtree(site.folder / "lake"), (site.folder / "backup").rename(site.folder / "lake")
    held = site.add("Held.", EXPIRED)

    site.deployment.lake.expect_witness(witness)

    for request in (["run"], ["restore", *ACME, "--record", old, "--yes"], ["erase", *ACME, "--actor", "ana", "--yes"]):
        done = site.cli(*request)
        assert (done.status, "has been set back" in " ".join((done.out + done.err).split())) == (1, True)
    hold(site, "--record", held)
    assert repair(site, "--yes") == [("mended", "lake")]
    site.deployment.lake.expect_witness(witness)
    assert (site.next_night().problems, site.texts()) == ([], ["Held."])


def test_a_copy_that_is_dropped_after_a_refused_delete_leaves_no_old_version(s3_site, bucket):
    (s3 := boto3.client("s3")).put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    s3_site.add("Zanzibar.", EXPIRED, kind="fact", namespace="/misc/ana/x/")
    s3_site.sandbox.fail(DELETE, "AccessDeniedException")

    assert s3_site.night().failed_records == 1

    assert s3.list_object_versions(Bucket=bucket, Prefix="memory/private/archive/").get("Versions", []) == []


def test_a_lost_answer_and_a_lost_erasure_are_made_again_from_the_audit(site):
    record = site.add("Risky.", 40, metadata={"risk": "high"})
    site.add("Dee's.", 1, actor="dee"), site.night(), erase(site, "dee")
    for choice in ("remove", "keep"):
        site.cli("review", "answer", *ACME, record, choice)
    max((site.folder / "lake/private/answers").rglob("*~2.json")).unlink()
    max((site.folder / "lake/private/erasures").rglob("*.json")).unlink()
    site.add("Extracted late.", 0, actor="dee")

    assert [status for status, _ in repair(site, "--yes")] == ["mended", "mended"]
    assert (site.next_night().problems, site.texts()) == ([], ["Risky."])


def test_the_row_is_right_when_an_erasure_comes_between_scoring_and_acting(site):
    shop = Shop(site)
    shop.fill("c1"), shop.add("c1", "Bo's, old.", EXPIRED, actor="bo"), shop.add("c1", "Bo's.", 1, actor="bo")
    tasks = shop.tasks(site.run())
    tasks.take("discover", "score", "choose")

    assert erase(site, "bo", tenant="shop.c1")["status"] == "erased"
    row = tasks.take("act", "audit").total

    assert (row.problems, row.records_before, row.expired, row.records_after) == ([], 5, 1, len(site.texts()))
    assert (row.overdue, row.shortfall) == (0, {"expire/erased": 1})


def test_two_runs_of_a_fleet_take_turns(site):
    (shop := Shop(site)).fill("c1", "c2")

    with ThreadPoolExecutor() as pool:
        nights = list(pool.map(lambda _: shop.night().total, range(2)))

    assert sorted((night.problems, night.expired) for night in nights) == [([], 0), ([], 2)]


def test_holds_and_erasures_that_went_back_with_the_catalog_stop_the_night_until_they_are_made_again(site):
    held = site.add("Held.", 1, actor="bo")
    site.add("Zanzibar.", EXPIRED), site.night()
    with put_back(site, ""):
        hold(site, "--record", held), erase(site), site.next_night()

    assert "memory-lifecycle repair" in site.next_night().problems[0]
    site.cli("repair", "--yes")
    assert (site.next_night(days=30).problems, site.texts(), site.files_holding("/ana/")) == ([], ["Held."], [])


def test_an_older_index_does_not_let_an_erased_user_back(site):
    site.add("Bo's.", 1, actor="bo"), site.add("Zanzibar.", EXPIRED), site.night(), erase(site, "bo"), site.next_night()
    index = max((site.folder / "lake/private/erasures").glob("*/index"))
    with put_back(site, "catalog", "archive"):
        older = index.read_bytes()
        erase(site), site.next_night(), index.write_bytes(older)

    assert site.next_night().outcome == "failed"
    site.cli("repair", "--yes")
    assert (site.next_night().problems, site.files_holding("/ana/")) == ([], [])


def test_a_leftover_that_was_included_is_erased_again(site):
    leftover = site.add("Zanzibar.", EXPIRED, namespace="/notes/ana/x/", kind="fact")
    site.add("Her own.", 1), site.night()
    with put_back(site, "catalog", "archive"):
        erase(site), erase(site, "ana", "--include", leftover), site.next_night()

    site.cli("repair", "--yes"), site.cli("restore", *ACME, "--record", leftover, "--yes")
    assert (site.next_night().problems, site.texts(), site.files_holding("/ana/")) == ([], [], [])


def test_a_hold_whose_record_only_the_lost_catalog_could_find_covers_the_tenant(site):
    held = site.add("Held.", 1)
    site.night(), hold(site, "--record", held)
    site.memory.records[held] = replace(site.memory.records[held], text="Held, and edited.")
    site.next_night(), site.memory.reissue(held), site.next_night(), site.tables().private("catalog").clear()

    assert "covers the whole tenant" in " ".join(site.cli("repair", "--yes").out.split())
    assert (site.next_night(days=400).problems, site.texts()) == ([], ["Held, and edited."])


def test_a_copy_keeps_its_memory_when_the_catalog_is_made_again(site):
    old = site.add("Old.", EXPIRED)
    site.night(), site.configure(memory_id=(second := site.sandbox.add_memory("second")).id)
    site.cli("tenant", "move", "acme", "--yes"), site.tables().private("catalog").clear(), site.cli("repair", "--yes")

    assert (site.cli("restore", *ACME, "--record", old, "--yes").status, second.records) == (1, {})


def test_what_was_handed_over_leaves_a_catalog_that_is_put_back(site):
    templated(site, fact="/facts/{customer}/{actorId}/"), site.configure(namespace="/facts/")
    site.add("Live.", 1, namespace="/facts/b/ana/"), site.add("Old.", EXPIRED, namespace="/facts/b/ana/"), site.night()
    with put_back(site, "catalog/tenant=acme"):
        site.configure(namespace="/facts/a/"), site.configure("beta", memory_id=site.memory.id, namespace="/facts/b/")
        site.cli("tenant", "move", "acme", "--yes")

    site.cli("repair", "--yes")
    assert (erase(site, tenant="beta")["status"], site.files_holding("/ana/")) == ("erased", [])


def test_the_copy_of_a_killed_run_is_not_orphaned_by_a_new_catalog(site):
    old = site.add("Old.", EXPIRED)
    with pytest.raises(Killed):
        night(*kill_after(site, DELETE), site.run())
    site.tables().private("catalog").clear(), site.cli("repair", "--yes"), site.next_night()

    assert (site.cli("restore", *ACME, "--record", old, "--yes").status, site.texts()) == (0, ["Old."])


def test_an_audit_file_that_comes_back_enters_the_digest(site):
    site.add("Old.", EXPIRED)
    first, [file] = site.night(), (site.folder / "lake/actions").rglob("*.parquet")
    away = file.rename(site.folder / "away")
    site.next_night(), site.add("Older.", EXPIRED, actor="bo"), site.next_night(days=9), away.rename(file)

    assert site.cli("restore", *ACME, "--run", first.run_id).status == 2
    assert (repair(site, "--yes"), site.cli("restore", *ACME, "--run", first.run_id).status) == ([], 0)


def test_repair_names_the_copies_that_are_cut_or_gone(site):
    site.add("Ana's.", EXPIRED), site.add("Bo's.", EXPIRED, actor="bo"), site.night()
    gone, torn = (site.folder / "lake/private/archive").rglob("*.parquet")
    gone.unlink(), torn.write_bytes(b"PAR1")

    assert [status for status, _ in repair(site, "--yes")] == ["mended", "left"]
    assert (site.cli("repair").status, torn.exists()) == (1, True)


def test_a_closed_erasure_that_is_made_again_takes_nothing_of_a_user_who_is_back(site):
    site.add("Zanzibar.", 1), site.night(), erase(site), site.next_night()
    site.add("Imported, and backdated.", 2), site.next_night(), site.tables().private("erasures").clear()

    assert [status for status, _ in repair(site, "--yes")] == ["mended"]
    assert (site.next_night().problems, site.texts()) == ([], ["Imported, and backdated."])


def test_a_hold_between_scoring_and_the_audit_changes_no_figure(site):
    record, run = site.add("New tonight.", 1), scored(site)
    take_steps(site, run, "choose"), hold(site, "--record", record)

    assert audit(*site.opened(), run).records_after == 1
