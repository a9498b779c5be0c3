import threading
import time
import traceback
from itertools import pairwise

import pytest

from memory_lifecycle.aws import clients, pacing
from memory_lifecycle.aws.writes import delete_records
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import in_parallel

LIST = "ListMemoryRecords"


class Stopwatch:
    """Time that passes only while the client sleeps."""

    now = 1000.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def call_times(site, monkeypatch):
    stopwatch, times = Stopwatch(), []
    monkeypatch.setattr(clients, "time", stopwatch)
    monkeypatch.setattr(pacing, "time", stopwatch)
    site.sandbox.before = lambda call: times.append(stopwatch.now)
    return times


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize(("share", "tasks", "per_second"), [({}, 1, 10), ({}, 4, 2.5), ({"share": 0.5}, 3, 5)])
def test_calls_keep_to_a_share_of_the_quota_divided_among_the_tasks(site, call_times, share, tasks, per_second):
    site.configure_all(rates={"quotas": {"list": 30}, **share})
    memory = Deployment(site.config, sharers=tasks).memory(site.config.tenant("acme"))

    for _ in range(4):
        list(memory.records())

    assert gaps(call_times) == pytest.approx([1 / per_second] * 3)


def test_each_call_is_paced_by_its_own_quota(site, call_times):
    site.configure_all(rates={"quotas": {"list": 30, "records": 20}})
    memory, record_id = site.opened()[1], site.add("A fact.")

    record = memory.get(record_id)
    list(memory.records())
    delete_records(memory, [record])
    memory.get(record_id)

    assert gaps(call_times) == pytest.approx([0, 0, 3 / 20])


def test_throttling_is_met_with_ever_longer_waits_and_at_last_fails(site, call_times):
    site.sandbox.fail(LIST, "ThrottledException")
    _, memory = site.opened()

    with pytest.raises(AwsError, match="ListMemoryRecords failed: ThrottledException"):
        list(memory.records())

    waits = gaps(call_times)
    assert waits == sorted(waits)
    assert waits[-1] >= 4
    assert memory.aws.counts == {"calls": 6, "throttles": 6}


def converse(aws):
    return aws.call("bedrock-runtime", "converse", "converse", modelId="model", messages=[])


@pytest.mark.parametrize(
    "code", ["ThrottlingException", "ModelTimeoutException", "InternalServerException", "ServiceUnavailableException"]
)
def test_a_model_is_tried_for_longer_than_a_quotas_minute(site, call_times, code):
    site.sandbox.fail("Converse", code)

    with pytest.raises(AwsError, match=code):
        converse(site.opened()[1].aws)

    assert 75 < call_times[-1] - call_times[0] < 180


def test_after_a_throttle_fewer_calls_are_under_way_until_some_succeed(site):
    aws, under_way, seen = site.opened()[1].aws, [], []
    all_four = threading.Barrier(4, timeout=20)

    def model(_):
        under_way.append(None)
        seen.append(len(under_way))
        time.sleep(0.05)
        under_way.pop()
        return "{}"

    site.sandbox.model = model
    site.sandbox.fail("Converse", "ThrottlingException", times=1)
    converse(aws)
    list(in_parallel(converse, [aws] * 4, 4))
    assert max(seen) <= 2

    site.sandbox.model = lambda _: "{}"
    list(in_parallel(converse, [aws] * 10, 1))
    site.sandbox.before = lambda _: all_four.wait()
    list(in_parallel(converse, [aws] * 4, 4))
    assert not all_four.broken


def test_a_refusal_is_not_retried_and_its_message_is_dropped(site):
    site.sandbox.fail(LIST, "AccessDeniedException")
    path = "/facts/zofia-4711/"

    with pytest.raises(AwsError) as failure:
        list(site.opened()[1].records(path))

    assert (site.sandbox.count(LIST), failure.value.status, failure.value.__context__) == (1, 403, None)
    assert "zofia" not in "".join(traceback.format_exception(failure.value))


def test_our_calls_are_marked_so_that_they_do_not_count_as_usage(site):
    list(site.opened()[1].records())

    assert "memory-lifecycle/" in site.sandbox.calls[0].user_agent
