"""A call whose effect is not known yet, and a writer that has lost its lease."""

import pytest

from memory_lifecycle import api, clock
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import DOUBT
from memory_lifecycle.errors import LifecycleError, RefusedError
from memory_lifecycle.lake import lease
from memory_lifecycle.model.run import Authority, DestroyCopy, Remove
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, add_many, archived_ids, outcomes, scored, take_steps


@pytest.fixture(autouse=True)
def _quick(quick_site):
    pass


def erase(site, actor):
    [receipt] = api.erase("acme", actor, operator="kim", confirm=True, config=site.config_file)
    return receipt


def paused_in(site, operation, meanwhile):
    """Holds that call in flight until the lease has lapsed and `meanwhile` has run. Returns the lake's files then."""
    files = []

    def pause(call):
        if call.operation == operation:
            site.sandbox.before = None
            site.wait(seconds=lease.TERM_SECONDS + 5)
            meanwhile()
            files.extend(site.lake.files())

    site.sandbox.before = pause
    return files


@pytest.fixture
def no_renewals(monkeypatch):
    """A paused process renews nothing."""
    monkeypatch.setattr(lease.S3Lease, "_keep_renewing", lambda _: None)


def test_a_copy_outlives_a_delete_that_lands_after_an_erasure_has_recovered_its_intent(s3_site, no_renewals):
    site = s3_site
    record, _ = site.add("Ana lived in Oslo.", EXPIRED), site.add("Bo's.", 1, actor="bo")
    run = scored(site)
    files = paused_in(site, DELETE, lambda: erase(site, "bo"))

    with pytest.raises(LifecycleError, match="lost leases/tenant=acme"):
        take_steps(site, run, "expire")

    assert (site.texts(), archived_ids(site), site.lake.files()) == ([], [record], files)
    assert site.cli("restore", "--tenant", "acme", "--record", record, "--yes").status == 0
    assert (site.texts(), outcomes(site, record_id=record)) == (
        ["Ana lived in Oslo."],
        [(record, "archive", "done", "ttl")],
    )


def test_a_merge_that_lands_after_its_user_was_erased_is_swept(s3_site, no_renewals):
    site = s3_site
    site.configure(consolidation={"enabled": True})
    site.add(ALIKE[0], 2), site.add(ALIKE[1], 1)
    run, receipts = scored(site), []
    paused_in(site, CREATE, lambda: (receipts.append(erase(site, "ana")), site.wait(hours=2)))

    with pytest.raises(LifecycleError, match="lost leases"):
        take_steps(site, run, "consolidate")
    assert ("may yet write" in receipts[0].not_erased[0], len(site.texts())) == (True, 1)

    assert site.cli("erase", "--tenant", "acme", "--sweep", "--yes").status == 0
    assert (site.texts(), site.files_holding("green tea")) == ([], [])


@pytest.fixture
def in_doubt(site):
    """A delete that failed with 500, of a record that no later night wants to remove."""
    record = site.add("Ana lived in Oslo.", EXPIRED)
    site.sandbox.fail(DELETE, times=1)
    assert site.night().failed_steps == ["expire"]
    site.configure(kinds={"fact": {"ttl_days": None, "prune": False}})
    return record


def test_a_delete_that_shows_only_a_night_later_has_its_copy_and_its_row(site, in_doubt):
    site.memory.vanish(in_doubt)

    row = site.next_night()

    assert (row.problems, row.removed, row.vanished, archived_ids(site)) == ([], 1, 0, [in_doubt])


def test_the_spare_copy_goes_when_the_doubt_ends(site, in_doubt):
    site.next_night()
    assert archived_ids(site) == [in_doubt]

    site.next_night(days=DOUBT.days)
    assert (site.files_holding("Oslo"), site.texts()) == ([], ["Ana lived in Oslo."])


def test_an_erasure_takes_the_spare_copy_too(site, in_doubt):
    assert (erase(site, "ana").status, site.files_holding("Oslo"), site.files_holding("/ana/")) == ("erased", [], [])


def test_commit_holds_each_asker_to_its_limit(site):
    site.add("Old.", EXPIRED), add_many(site, 2, 1), site.night()
    (tables, memory), run = site.opened(), site.run()
    entries = tables.catalog().by_id(site.memory.ids).values()
    removals = [Remove(tables.actions.row(run, "delete", "ttl", e.record_id), e) for e in entries if not e.gone]
    lapses = [DestroyCopy(tables.actions.row(run, "lapse", "archive_days", e.record_id), e) for e in entries if e.gone]

    with pytest.raises(RefusedError, match="may remove 1 records"):
        commit(tables, memory, removals, Authority("night", run, clock.now(), removals=1))
    [early] = commit(tables, memory, lapses, Authority("lapse", run, clock.now())).undone

    assert (early.detail, len(site.texts()), len(site.archived())) == ("too_early", 2, 1)


def test_an_edit_is_seen_although_the_workers_clock_is_four_minutes_ahead(site):
    record = site.add("Old.", EXPIRED)
    run = scored(site)
    site.wait(minutes=-4)  # to the service's time
    site.memory.edit(record, "Said again.")
    site.wait(minutes=4)

    take_steps(site, run, "expire")

    assert site.texts() == ["Said again."]


def test_a_record_that_two_writers_delete_is_in_the_books_once(site):
    record = site.add("Old.", EXPIRED)
    site.night()
    (tables, memory), run = site.opened(), site.run()
    [entry] = tables.catalog().by_id([record]).values()

    commit(
        tables,
        memory,
        [Remove(tables.actions.row(run, "erase", "erased", record), entry)],
        Authority("erasure", run, run.due),
    )

    assert (len(site.actions(status="done")), site.next_night().problems) == (2, [])
