import json

import boto3
import pytest
from botocore.config import Config

from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.night.audit import audit
from memory_lifecycle.night.in_process import night
from memory_lifecycle.night.remove import expire
from tests.stories import (
    DELETE,
    EXPIRED,
    LIST,
    Killed,
    add_many,
    archived_ids,
    batch_sizes,
    catalog,
    kill_after,
    outcomes,
    scored,
    take_steps,
)


@pytest.fixture
def site(quick_site):
    quick_site.configure(limits={"max_share": 1})
    return quick_site


def expired(record_ids, status="done"):
    return sorted((record_id, "archive", status, "ttl") for record_id in record_ids)


def test_records_go_a_hundred_at_a_time_each_batch_after_its_archive_copy(site):
    ids = add_many(site, 230, EXPIRED)
    copied_first = []

    def look_in_the_archive(call):
        if call.operation == DELETE:
            copied_first.append({item["memoryRecordId"] for item in call.params["records"]} <= set(archived_ids(site)))

    site.sandbox.before = look_in_the_archive
    site.night()

    assert (batch_sizes(site), copied_first) == ([100, 100, 30], [True] * 3)
    assert (site.texts(), outcomes(site)) == ([], expired(ids))


def test_the_archive_copy_is_the_whole_record(site):
    record_id = site.add("Żyje w Łodzi.", EXPIRED, actor="bo", metadata={"topic": "home"})
    original = site.memory.records[record_id]

    site.night()

    [copy] = site.archived()
    assert (copy.text, copy.namespace, copy.strategy_id) == (original.text, original.namespace, original.strategy_id)
    assert (copy.created, json.loads(copy.metadata)) == (original.created, original.metadata)


def test_a_copy_that_does_not_read_back_stops_the_removal(site):
    class Truncating(DiskFolder):
        def write(self, path, data):
            super().write(path, data[:-1])

    record_id = site.add("Old.", EXPIRED)
    run, (tables, memory) = scored(site), site.opened()
    tables.archive.folder = Truncating(tables.archive.folder.root)

    with pytest.raises(LifecycleError, match="did not read back"):
        expire(tables, memory, run)

    assert (site.sandbox.changing_calls(), site.archived()) == ([], [])
    assert outcomes(site) == expired([record_id], "failed")


def test_each_batch_gets_its_own_last_look(site):
    last = max(add_many(site, 101, EXPIRED))
    site.sandbox.before = lambda call: call.operation == DELETE and site.memory.edit(last, "Said again.")

    assert site.night().outcome == "success"
    assert site.texts() == ["Said again."]


def test_without_the_last_look_nothing_is_removed(site):
    record_id = site.add("Old.", EXPIRED)
    site.sandbox.fail("GetMemoryRecord")

    assert site.night().failed_steps == ["expire"]
    assert (site.texts(), outcomes(site)) == (["Old."], expired([record_id], "failed"))


def test_only_the_item_that_failed_is_sent_again(site):
    ids = add_many(site, 3, EXPIRED)
    site.sandbox.fail_item(ids[0], times=1)

    assert site.night().outcome == "success"
    assert (batch_sizes(site), outcomes(site)) == ([3, 1], expired(ids))


@pytest.mark.parametrize(("code", "sizes"), [(500, [3, 1, 1]), (403, [3])])
def test_an_item_that_still_fails_is_recorded_and_red_and_goes_another_night(site, code, sizes):
    stuck, *others = add_many(site, 3, EXPIRED)
    site.sandbox.fail_item(stuck, code=code)

    row = site.night()

    assert row.problems == [f"expire: 1 record failed: error {code} (1)"]
    assert (row.outcome, row.expired, row.failed_records, row.overdue) == ("failed", 2, 1, 1)
    assert outcomes(site) == sorted(expired([stuck], "failed") + expired(others))
    assert (batch_sizes(site), archived_ids(site)) == (sizes, sorted(others))
    site.sandbox.heal()
    assert (site.next_night().outcome, site.texts()) == ("success", [])


def test_not_found_on_a_young_record_means_try_again(site):
    site.configure(list_lag_seconds=150)
    old = site.add("Old.", 364.5, kind="preference")
    site.night()
    site.wait(days=1)
    site.watch(2)
    young = site.memory.reissue(old)  # seconds old, and yet past the TTL that it inherits
    site.sandbox.fail_item(young, code=404, times=1)

    assert site.night().outcome == "success"
    assert (site.texts(), batch_sizes(site), outcomes(site)) == ([], [1, 1], expired([young]))


@pytest.mark.parametrize(("code", "copies"), [("ServiceException", 130), ("AccessDeniedException", 30)])
def test_a_failed_batch_does_not_stop_the_next_and_a_retry_sends_only_what_is_left(site, code, copies):
    ids = add_many(site, 130, EXPIRED)
    site.sandbox.fail(DELETE, code, times=1)
    run = scored(site)

    with pytest.raises(LifecycleError, match=f"100 records failed: {DELETE} failed: {code}"):
        take_steps(site, run, "expire")
    assert (len(site.texts()), len(site.archived()), len(site.actions(status="failed"))) == (100, copies, 100)
    take_steps(site, run, "expire")

    row = audit(*site.opened(), run)
    assert (batch_sizes(site), outcomes(site, status="done")) == ([100, 30, 100], expired(ids))
    assert archived_ids(site) == sorted(ids)
    assert (row.outcome, row.expired, row.failed_records, row.failed_batches) == ("success", 130, 0, 1)


def test_when_a_reply_is_lost_the_store_is_asked_what_happened(site):
    site.configure(list_lag_seconds=150)
    site.sandbox.lag_seconds = 120
    ids = add_many(site, 3, EXPIRED)
    site.sandbox.fail(DELETE, applied=True, times=1)

    row = site.night()

    assert (row.problems, row.expired, batch_sizes(site)) == ([], 3, [3])
    assert (outcomes(site), archived_ids(site)) == (expired(ids), sorted(ids))


def test_a_refused_retry_of_a_call_that_took_effect_does_not_cost_the_archive_copy(site):
    def with_one_retry(service, config):
        return boto3.client(service, config=config.merge(Config(retries={"mode": "standard", "max_attempts": 1})))

    record_id = site.add("Old.", EXPIRED)
    site.sandbox.fail(DELETE, applied=True, times=1)
    site.sandbox.fail(DELETE, "AccessDeniedException")

    run, tables = scored(site), site.tables()
    expire(tables, Memory(Aws(with_one_retry, site.config.rates), tables.settings), run)

    assert (site.texts(), batch_sizes(site)) == ([], [1, 1])
    assert (archived_ids(site), outcomes(site)) == ([record_id], expired([record_id]))


def test_an_outcome_that_cannot_be_learned_tonight_is_red_and_settled_by_the_next_night(site):
    record_id = site.add("Old.", EXPIRED)
    site.sandbox.fail(DELETE, applied=True)
    site.sandbox.fail(LIST, after=1)

    assert "the outcome of a batch is still unknown" in site.night().problems[-1]
    site.sandbox.heal()
    row = site.next_night()

    assert (row.outcome, row.removed, row.vanished) == ("success", 1, 0)
    assert (archived_ids(site), outcomes(site)) == ([record_id], expired([record_id]))


def test_throttling_is_waited_out_and_counted(site):
    site.add("Old.", EXPIRED)
    site.sandbox.fail(DELETE, "ThrottledException", times=1)

    row = site.night()

    assert (row.outcome, row.expired, row.throttles, row.calls) == ("success", 1, 1, len(site.sandbox.calls))


def test_a_night_killed_in_mid_removal_is_finished_by_the_next_start(site):
    ids = add_many(site, 130, EXPIRED)
    killed = site.run()
    with pytest.raises(Killed):
        night(*kill_after(site, DELETE), killed)

    row = site.night()

    assert (row.run_id, row.problems, row.expired, row.records_after) == (killed.id, [], 130, 0)
    assert (batch_sizes(site), outcomes(site), archived_ids(site)) == ([100, 30], expired(ids), sorted(ids))
    assert {entry["gone_reason"] for entry in catalog(site).values()} == {"ttl"}
