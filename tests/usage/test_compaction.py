"""Merging the files of `access` changes no count, whoever reads meanwhile and wherever it is killed."""

import shutil
from contextlib import suppress
from itertools import count

import duckdb
import pytest

from memory_lifecycle import clock
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage import history as merged
from memory_lifecycle.usage import tidy as compaction
from memory_lifecycle.usage.accesses import Accesses
from memory_lifecycle.usage.tidy import tidy
from tests.site import ago
from tests.stories import Killed
from tests.usage.test_agent_logs import line, write
from tests.usage.test_counting import GET, counts, meter, usage


@pytest.fixture
def record(site, request, ingest):
    """Three files of the trail and two of a usage log on each of three days, with one read in each."""
    if "any_site" in request.fixturenames:
        request.getfixturevalue("any_site")
    site.configure_all(usage_logs=["logs"])
    record = site.add("A fact.", 60)
    for turn in range(3):
        for age in (1, 2, 3):
            site.log(GET, age, record_id=record)
            if turn:
                write(site, line(site, [record], ago(age), f"r{age}{turn}", "use"), age)
        ingest()
    return record


def files(site, age):
    return site.lake.paths(f"access/date={ago(age).date()}")


def history(site):
    return Accesses(site.tables().lake).history


def seen_from_outside(site):
    return duckdb.sql(f"SELECT event_id FROM '{site.folder}/lake/access/**/*.parquet' ORDER BY 1").fetchall()


def test_a_day_that_is_over_gets_one_file_of_each_kind_with_the_same_rows(any_site, record, stored):
    site, rows, before = any_site, stored(), usage(any_site)

    assert [tidy(site.deployment, site.run()).merged for _ in range(2)] == [10, 0]

    assert [len(files(site, age)) for age in (1, 2, 3)] == [5, 2, 2]
    assert sorted(stored(), key=repr) == sorted(rows, key=repr)
    assert (usage(site).equals(before), before.access_count[record], history(site).damaged) == (True, 15, [])


def test_a_run_that_is_not_live_merges_nothing(site, record):
    tidy(site.deployment, site.run(backfill=True))
    assert len(files(site, 3)) == 5


def test_a_reader_that_listed_before_the_merge_counts_the_same(any_site, record):
    site, before = any_site, usage(any_site)
    early = meter(site)
    tidy(site.deployment, site.run())
    records = site.tables().catalog().columns("record_id", "key", "moved")
    assert early.usage(clock.now(), "scratch").join(records).set_index("record_id").equals(before)


def test_a_listing_that_a_merge_tears_is_not_taken_for_damage(site, record, monkeypatch):
    listing, torn = DiskFolder.files, [f"date={ago(3).date()}"]

    def tear_once(folder, path=""):
        day = torn.pop() if torn and folder.root.endswith("access") else "none"
        return [file for file in listing(folder, path) if not file.path.startswith(day)]

    monkeypatch.setattr(DiskFolder, "files", tear_once)
    assert (history(site).damaged, torn) == ([], [])


def test_a_repeat_is_still_dropped_and_a_late_event_still_counts(site, record, ingest):
    tidy(site.deployment, site.run())
    for file in list(site.trail.rglob("*.gz")):
        shutil.copy(file, file.with_name(f"again-{file.name}"))
    trail.deliver(site.trail, [trail.event(GET, site.memory.id, ago(3), record_id=record)], day=clock.today())

    result = ingest()

    assert (result.events, result.duplicates, counts(site)) == (1, 9, {record: 16})
    assert (tidy(site.deployment, site.run()).merged, counts(site), history(site).damaged) == (1, {record: 16}, [])


def test_a_tidy_table_is_opened_without_reading_any_file_of_it(site, record, monkeypatch):
    tidy(site.deployment, site.run())
    monkeypatch.setattr(merged, "replaced_by", lambda *_: pytest.fail("a file was read"))
    assert len(history(site).listed) == 9


def test_stored_totals_outlast_a_merge(site, record):
    site.wait(days=40)
    counts(site)
    tidy(site.deployment, site.run())
    for file in site.folder.glob("lake/access/*/*"):
        file.write_bytes(bytes(file.stat().st_size))  # it would fail if it were read
    assert counts(site) == {record: 15}


def test_a_kill_at_any_write_changes_no_count_and_the_next_run_finishes(site, record, monkeypatch):
    rows, lake, saved = seen_from_outside(site), site.folder / "lake", site.folder / "saved"
    write, delete, left = DiskFolder.write, DiskFolder.delete, [0]
    shutil.copytree(lake, saved)

    def spend():
        left[0] -= 1
        if left[0] == -1:
            raise Killed

    monkeypatch.setattr(DiskFolder, "write", lambda *given: (spend(), write(*given)))
    monkeypatch.setattr(DiskFolder, "delete", lambda folder, paths: [(spend(), delete(folder, [p])) for p in paths])
    for writes in count():
        shutil.rmtree(lake), shutil.copytree(saved, lake)
        left[0] = writes
        with suppress(Killed):
            tidy(site.deployment, site.run())
            break
        assert (counts(site), history(site).damaged, set(seen_from_outside(site))) == ({record: 15}, [], set(rows))
        tidy(site.deployment, site.run())
        assert (seen_from_outside(site), len(files(site, 3)), history(site).damaged) == (rows, 2, [])
    assert writes == 15


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_bytes(file.read_bytes()[:-9])])
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_loss_shows_before_and_after_a_merge(site, record, harm, is_merged):
    if is_merged:
        tidy(site.deployment, site.run())
    harm(site.folder / "lake" / files(site, 3)[0])
    tidy(site.deployment, site.run())
    assert history(site).damaged == [ago(3).date()]


def test_an_unreadable_file_is_named_and_stays(site, record):
    file = site.folder / "lake" / files(site, 3)[-1]
    file.write_bytes(bytes(file.stat().st_size))
    result = tidy(site.deployment, site.run())
    assert (result.merged, file.exists(), file.name in result.notes[0]) == (7, True, True)


def test_a_role_that_may_not_delete_merges_nothing(site, record, monkeypatch):
    def deny(folder, paths):
        raise PermissionError

    monkeypatch.setattr(DiskFolder, "delete", deny)
    result = tidy(site.deployment, site.run())
    assert (len(files(site, 3)), "update the stack" in result.notes[0]) == (5, True)


def test_files_and_a_runs_work_are_bounded(site, record, monkeypatch):
    monkeypatch.setattr(compaction, "MERGED_ROWS", 2)
    monkeypatch.setattr(compaction, "FILES_A_RUN", 5)

    assert [tidy(site.deployment, site.run()).merged for _ in range(3)] == [5, 5, 0]

    tables = history(site).read(history(site).files[ago(3).date()], ["at"])
    assert (sorted(map(len, tables)), counts(site)) == ([1, 2, 2], {record: 15})
