"""Tenants in several accounts: acme at home, and globex abroad."""

import json
import shutil
from datetime import timedelta

import boto3
import pytest
from werkzeug import Response

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import RoleError
from memory_lifecycle.aws.writes import delete_records
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.coverage import TrailView, measure
from memory_lifecycle.usage.ingest import catch_up
from memory_lifecycle.usage.ledger import Ledger
from tests.site import ago
from tests.wire import refusal

HOME, ABROAD = "111122223333", "444455556666"
ROLE = f"arn:aws:iam::{ABROAD}:role/memory-lifecycle"


@pytest.fixture
def site(site):
    """One trail has both accounts' searches of the last three days."""
    site.configure_all(defaults={"prune_days": 3})
    site.other = site.add_tenant("globex")
    site.files = {
        (account, age): trail.deliver(
            site.trail, [trail.event("RetrieveMemoryRecords", memory.id, ago(age), path="/")], account=account
        )
        for account, memory in ((HOME, site.memory), (ABROAD, site.other))
        for age in (1, 2, 3)
    }
    return site


def part(*accounts, **more):
    return [{"location": "trail", "accounts": list(accounts), **more}]


def covered(site):
    """How many of the three days, for acme and for globex."""
    days, config = Ledger(site.tables().lake).days, site.config
    shares = (
        measure(TrailView(days, config.trails_of(t), t.memory_id), clock.now(), 3).share
        for t in config.tenants.values()
    )
    return [round(3 * share) for share in shares]


def move_abroad(site, bucket):
    """globex's files go to a bucket of its own."""
    for (account, _), file in site.files.items():
        if account == ABROAD:
            boto3.client("s3").put_object(Bucket=bucket, Key=str(file.relative_to(site.trail)), Body=file.read_bytes())
    shutil.rmtree(site.trail / "AWSLogs" / ABROAD)
    site.configure("globex", role_arn=ROLE, trails=[f"s3://{bucket}"])


def assumed(wire):
    return sum(sent.signer[2] == "sts" for sent in wire.sent)


@pytest.mark.parametrize("damage", [b"broken", b'{"Records": [{"eventSource": "bedrock-agentcore.amazonaws.com"}]}'])
def test_a_bad_file_costs_the_whole_trail_and_its_own_part_but_no_other(site, ingest, damage):
    site.files[ABROAD, 2].write_bytes(damage)
    site.configure(trails=part(HOME))
    ingest()
    assert covered(site) == [3, 2]

    site.configure(trails=[])
    site.configure("globex", trails=part(ABROAD))
    assert ingest().files == 0
    assert covered(site) == [2, 2]


def test_a_bad_file_of_today_stops_only_its_own_tenants_pruning(site, ingest):
    site.configure(trails=part(HOME))
    trail.deliver(site.trail, [], day=clock.today(), account=ABROAD).write_bytes(b"broken")
    ingest()
    days, now = Ledger(site.tables().lake).days, clock.now()
    ends = [
        measure(TrailView(days, site.config.trails_of(t), t.memory_id), now, 3) for t in site.config.tenants.values()
    ]
    assert [end.last_gap_end == now for end in ends] == [False, True]


def test_overlapping_trails_fetch_a_file_once_and_a_new_part_needs_no_second_fetch(site, ingest):
    site.configure(trails=part(HOME))
    assert (ingest().files, covered(site)) == (6, [3, 3])

    site.configure("globex", trails=part(ABROAD, regions=["us-east-1"]))
    assert covered(site) == [3, 0]
    assert (ingest().files, covered(site)) == (0, [3, 3])


def test_a_search_that_only_another_trail_shows_covers_nothing(site, ingest):
    site.configure("globex", trails=part(HOME))
    assert (ingest().failures, covered(site)) == ([], [3, 0])


def test_a_narrowed_trail_lists_nothing_else(site, ingest, bucket, wire):
    for account, region in ((HOME, "us-east-1"), (HOME, "eu-west-1"), (ABROAD, "us-east-1")):
        key = f"AWSLogs/{account}/CloudTrail/{region}/{clock.today():%Y/%m/%d}/a.json.gz"
        boto3.client("s3").put_object(Bucket=bucket, Key=key, Body=b'{"Records": []}')
    site.configure_all(trails=part(HOME, regions=["us-east-1"], location=f"s3://{bucket}"))
    wire.sent.clear()

    assert ingest().files == 1
    assert [sent for sent in wire.s3 if any(other in f"{sent.query}" for other in (ABROAD, "eu-west-1"))] == []


@pytest.mark.parametrize(
    ("trails", "lacking"),
    [(part(ABROAD, "777788889999"), "777788889999"), (part(regions=["us-east-1", "eu-west-1"]), "eu-west-1")],
)
def test_a_part_that_the_trail_does_not_hold_is_an_error(site, ingest, trails, lacking):
    site.configure("globex", trails=trails)
    [failure] = ingest().failures
    assert (failure.endswith(f"for {lacking})"), covered(site)) == (True, [3, 0])


def test_a_trail_that_cannot_be_listed_does_not_hide_the_holes_in_another(site, ingest):
    line = {"request_id": "r", "at": ago(2).isoformat(), "memory_id": site.memory.id, "operation": "retrieve"}
    (folder := site.folder / f"logs/{ago(2):%Y/%m/%d}").mkdir(parents=True)
    (folder / "a.jsonl").write_text(json.dumps(line | {"record_ids": []}))
    site.configure_all(usage_logs=["logs"])
    site.configure("globex", trails=["mistyped"])
    assert (len(ingest().failures), covered(site)) == (1, [2, 0])


def as_released(site):
    """The ledger as the first release would have left it."""
    days = {
        day: {
            "listed": known.listed,
            "unread": sum(known.unread_in.values()),
            "searched": [memory for memories in known.searched_in.values() for memory in memories],
        }
        for day, known in Ledger(site.tables().lake).days.items()
    }
    site.lake.save("ingest/days.json", days)


def test_an_earlier_ledger_covers_what_it_did_and_no_more(site, ingest):
    site.files[ABROAD, 2].write_bytes(b"broken")
    ingest()
    as_released(site)
    assert covered(site) == [2, 2]
    assert (ingest().files, covered(site)) == (0, [2, 2])

    site.trail.rename(site.folder / "hidden")
    today, as_it_was = {ago(0).date(): None}, Ledger(site.tables().lake).days
    ingest()
    assert (covered(site), Ledger(site.tables().lake).days | today) == ([2, 2], as_it_was | today)


def test_an_earlier_ledger_is_read_again_once_for_a_tenant_on_only_some_of_its_trails(site, ingest):
    shutil.move(site.trail / "AWSLogs" / ABROAD, site.folder / "second/AWSLogs" / ABROAD)
    site.configure_all(trails=["trail", "second"])
    catch_up(site.deployment, site.run())
    as_released(site)
    site.configure_all(tenants={"acme": {"trails": ["trail"]}, "globex": {"trails": ["trail"]}})
    assert covered(site) == [0, 0]

    results = [catch_up(site.deployment, site.run(), recent_days=0) for _ in range(2)]
    assert ([(result.files, result.events) for result in results], covered(site)) == ([(6, 0), (0, 0)], [3, 0])


def test_one_role_serves_a_tenants_memory_and_trail_and_nothing_else(site, bucket, wire, ingest):
    move_abroad(site, bucket)
    site.configure_all(lake=f"s3://{bucket}/lake")
    signers = {}
    for name in ("acme", "globex"):
        events = site.opened(name)[1].aws.client("bedrock-agentcore").meta.events
        events.register("before-send", lambda request, name=name, **_: signers.update({name: request.headers}))
    wire.sent.clear()

    ingest()
    for name in ("acme", "globex", "globex"):
        memory = site.opened(name)[1]
        assert (list(memory.records()), memory.aws.counts["calls"]) == ([], 1)

    assert (covered(site), assumed(wire)) == ([3, 3], 1)
    assert ["X-Amz-Security-Token" in headers for headers in signers.values()] == [False, True]
    for sent in wire.s3:
        is_lakes = (sent.key or sent.query["prefix"]).startswith("lake/")
        assert ("X-Amz-Security-Token" in sent.headers) != is_lakes


def test_a_role_is_assumed_again_before_it_runs_out(site, bucket, wire, ingest):
    move_abroad(site, bucket)
    used = []
    for _ in range(2):
        wire.sent.clear()
        ingest()
        used += {sent.signer[0] for sent in wire.s3 if "X-Amz-Security-Token" in sent.headers}
        assert assumed(wire) == 1
        site.clock.shift(timedelta(minutes=55))
    assert len(used) == len(set(used)) == 2


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_refused_role_is_named_and_is_no_answer_about_the_memory(site, bucket, wire, ingest, status):
    move_abroad(site, bucket)
    error = "<ErrorResponse><Error><Code>No</Code></Error></ErrorResponse>"
    wire.answer = lambda sent: sent.signer[2] == "sts" and Response(error, status)
    memory, message = site.opened("globex")[1], f"the role {ROLE} could not be assumed: No"
    record = site.opened()[1].get(site.add("A fact."))

    for call in (memory.or_empty, lambda: memory.get(record.record_id), lambda: delete_records(memory, [record])):
        with pytest.raises(RoleError, match=message) as failure:
            call()
        assert not failure.value.may_have_worked
    assert (ingest().failures, covered(site)) == ([f"s3://{bucket} ({message})"], [3, 0])


def test_a_file_that_one_role_is_denied_is_read_by_another_that_has_it(site, bucket, wire, ingest):
    move_abroad(site, bucket)
    site.configure_all(trails=["trail", f"s3://{bucket}"])
    wire.answer = lambda sent: sent.key and "X-Amz-Security-Token" not in sent.headers and refusal(403, "AccessDenied")
    assert (ingest().failures, covered(site)) == ([], [3, 3])


def test_doctor_holds_each_tenant_to_its_own_trails_read_as_its_role(site, bucket, wire):
    move_abroad(site, bucket)
    wire.answer = lambda sent: sent.bucket and "X-Amz-Security-Token" not in sent.headers and refusal(403, "Denied")

    def findings():
        checks = site.cli("doctor", "--json").json()["checks"]
        return [finding["status"] for finding in checks if finding["check"] in ("trail", "events")]

    assert findings() == ["ok"] * 4
    site.configure(trails=[f"s3://{bucket}"])
    assert findings() == ["failed", "ok", "failed", "ok"]
