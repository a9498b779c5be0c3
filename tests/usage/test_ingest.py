import codecs
import gzip
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import boto3
import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, RefusedError
from memory_lifecycle.lake import presigned
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.s3 import default_s3 as default_s3
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage import sources
from memory_lifecycle.usage.ingest import catch_up
from memory_lifecycle.usage.logfile import MAX_BYTES
from tests.site import ago

GET, LIST, RETRIEVE = "GetMemoryRecord", "ListMemoryRecords", "RetrieveMemoryRecords"
ORG = "o-abc123def4"


def read(site, record_id="mem-1", age=1, **details):
    return trail.event(GET, site.memory.id, ago(age), record_id=record_id, **details)


def upload(folder, bucket, prefix=""):
    s3 = boto3.client("s3")
    for path in folder.rglob("*"):
        key = f"{prefix}{path.relative_to(folder)}"
        # CloudTrail and the console both leave empty objects that stand for folders.
        s3.put_object(
            Bucket=bucket, **{"Key": key, "Body": path.read_bytes()} if path.is_file() else {"Key": f"{key}/"}
        )


def watching_s3(notice):
    """An S3 client that tells `notice` of each call before making it."""

    def watched(method, **params):
        notice(method, params.get("Key", ""))
        return default_s3().call(method, **params)

    return SimpleNamespace(call=watched)


@pytest.mark.parametrize("prefix", [None, "", "logs/eu/"], ids=["folder", "bucket", "prefix"])
def test_every_key_layout_is_read_and_no_sibling(site, request, ingest, stored, prefix):
    trail.deliver(site.trail, [read(site, "plain")])
    trail.deliver(site.trail, [read(site, "region")], region="us-gov-west-1", account="444455556666")
    trail.deliver(site.trail, [read(site, "organisation")], org=ORG)
    trail.deliver(site.trail / ORG, [read(site, "control tower")], org=ORG)
    for sibling in ("Digest", "Insight", "NetworkActivity", "Aggregated"):
        folder = trail.deliver(site.trail, [read(site, sibling)], account="777788889999").parents[4]
        folder.rename(folder.with_name(f"CloudTrail-{sibling}"))
    if prefix is not None:
        upload(site.trail, bucket := request.getfixturevalue("bucket"), prefix)
        site.configure_all(trails=[f"s3://{bucket}/{prefix}"])

    assert ingest(1).failures == []
    assert sorted(row.record_id for row in stored()) == ["control tower", "organisation", "plain", "region"]


def test_a_trail_can_be_named_by_its_awslogs_folder(site, ingest):
    site.log(GET, 1, record_id="mem-1")
    site.configure_all(trails=["trail/AWSLogs"])
    assert ingest().events == 1


def test_a_file_unzipped_by_a_browser_or_saved_with_a_bom_is_read(site, ingest):
    unzipped, marked = site.log(GET, 1, record_id="mem-1"), site.log(GET, 1, record_id="mem-2")
    unzipped.write_bytes(gzip.decompress(unzipped.read_bytes()))
    marked.write_bytes(codecs.BOM_UTF8 + gzip.decompress(marked.read_bytes()))
    marked.rename(marked.with_suffix(""))
    assert ingest().events == 2


def test_an_event_counts_once_however_it_is_repeated(any_site, ingest, stored):
    site = any_site
    plain, shared = read(site, "plain", 2), read(site, "shared", 2, sharedEventID="both")
    trail.deliver(site.trail, [plain, plain, shared])
    first = ingest(2)
    trail.deliver(site.trail, [plain], day=clock.today())
    trail.deliver(site.trail, [plain | {"eventID": "new", "addendum": {"originalEventID": plain["eventID"]}}])
    trail.deliver(site.trail, [shared | {"eventID": "theirs"}], account="444455556666")
    second = ingest(2)

    assert (first.events, first.duplicates, second.events, second.duplicates) == (2, 1, 0, 3)
    assert sorted(row.record_id for row in stored()) == ["plain", "shared"]


def test_two_trails_that_log_the_same_call_count_it_once(site, ingest):
    site.log(GET, 1, record_id="mem-1")
    shutil.copytree(site.trail, site.folder / "second")
    site.configure_all(trails=["trail", "second"])
    result = ingest()
    assert (result.files, result.events) == (2, 1)


def test_late_files_are_found_and_stored_under_the_day_of_the_event(site):
    site.log(GET, 20, record_id="punctual")
    catch_up(site.deployment, site.run())
    sorts_first = site.log(GET, 20, record_id="old folder")
    sorts_first.rename(sorts_first.with_name("0.json.gz"))
    trail.deliver(site.trail, [read(site, "new folder", 20)], day=clock.today())

    assert catch_up(site.deployment, site.run(), recent_days=1).events == 1
    assert catch_up(site.deployment, site.run()).events == 1
    assert (site.tables().lake.root / "access").names() == [f"date={ago(20).date()}"]


def test_a_first_run_loads_all_that_the_trail_has(site, coverage):
    site.add_tenant("globex", prune_days=60)
    site.watch(70, alone=True)
    assert catch_up(site.deployment, site.run(), recent_days=1).files == 70
    assert coverage(60).share == 1


def test_a_rerun_fetches_no_file_again(s3_site, bucket, ingest):
    files = [s3_site.log(GET, 1, record_id=f"mem-{n}").name for n in range(3)]
    upload(s3_site.trail, bucket, "trail/")
    s3_site.configure_all(trails=[f"s3://{bucket}/trail"])
    calls = []
    s3 = watching_s3(lambda method, key: calls.append((method, key.rpartition("/")[2])))

    assert [ingest(1, s3=s3).events for _ in range(2)] == [3, 0]
    assert sorted(call for call in calls if call[1] in files) == [("get_object", name) for name in sorted(files)]


@pytest.mark.parametrize("refused", [None, 1], ids=["all", "one refused"])
def test_many_small_files_are_each_read_once_however_they_are_fetched(
    site, bucket, ingest, stored, monkeypatch, refused
):
    monkeypatch.setattr(sources, "MANY", 2), monkeypatch.setattr(presigned, "BATCH", 2)
    files = sorted(site.log(GET, 1, record_id=f"mem-{n}").name for n in range(5))
    upload(site.trail, bucket), site.configure_all(trails=[f"s3://{bucket}"])
    fetch, read, called = presigned.fetch, Folder.read, []

    def misdirected(keys, sign):
        return fetch(keys, lambda key: sign("missing" if refused and key.endswith(files[refused]) else key))

    monkeypatch.setattr(presigned, "fetch", misdirected)
    monkeypatch.setattr(Folder, "read", lambda self, path: called.append(path.rpartition("/")[2]) or read(self, path))

    assert ingest(1).failures == []
    assert sorted(row.record_id for row in stored()) == [f"mem-{n}" for n in range(5)]
    assert sorted(name for name in called if name in files) == (files[refused:] if refused else [])


def test_overlapping_runs_share_the_work(any_site, ingest, stored):
    for age in range(4):
        trail.deliver(any_site.trail, [read(any_site, f"mem-{n}", age) for n in range(5)])
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(ingest, [2, 3, 3]))
    assert sum(result.files for result in results) == 4
    assert len(stored()) == 20


def killed_at(fragment):
    def kill(method, key):
        if method == "put_object" and fragment in key:
            raise RuntimeError("killed")

    return watching_s3(kill)


@pytest.mark.parametrize("write", ["access/", "ingest/files/"])
def test_a_killed_run_leaves_its_day_uncovered_until_another_finishes_it(s3_site, ingest, stored, coverage, write):
    s3_site.watch(1, alone=True)
    ingest(1)
    s3_site.log(GET, 1, record_id="late")
    with pytest.raises(RuntimeError, match="killed"):
        ingest(1, s3=killed_at(write))
    assert coverage(1).share == 0

    hidden = s3_site.trail.rename(s3_site.folder / "hidden")
    ingest(1)
    assert coverage(1).share == 0

    hidden.rename(s3_site.trail)
    ingest(1)
    assert coverage(1).share == 1
    assert [row.record_id for row in stored()] == ["late"]


DAMAGE = {
    "cut short": (lambda data: data[:-20], "damaged gzip data"),
    "too many events": (lambda data: b'{"Records": [' + b"1," * 250_000 + b"1]}", "more than 250,000 events"),
    "too many values": (lambda data: b'{"Records": [' + b"1," * 3_000_000 + b"1]}", "more than 2,500,000 values"),
    "not json": (lambda data: b"<Error>AccessDenied</Error>", "not a UTF-8 JSON object"),
    "no records": (lambda data: b'{"logFiles": []}', "not a UTF-8 JSON object with a Records array"),
    "too deep": (lambda data: b'{"x":' + b"[" * 100_000, "nested too deeply"),
    "too large": (lambda data: gzip.compress(b" " * (MAX_BYTES + 1), 1), "larger than 64 MiB"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unreadable_file_is_named_and_tried_again(site, ingest, stored, coverage, damage):
    spoil, cause = DAMAGE[damage]
    site.watch(3, alone=True)
    site.log(GET, 2, record_id="sound")
    file = site.log(GET, 2, record_id="spoilt")
    file.write_bytes(spoil(whole := file.read_bytes()))

    with pytest.raises(LifecycleError, match=rf"{file.name} \({cause}"):
        ingest().raise_failures()
    assert [row.record_id for row in stored()] == ["sound"]
    assert coverage().lost == (ago(2).date(),)

    file.write_bytes(whole)
    result = ingest()
    assert (result.files, result.events, result.failures, coverage().share) == (1, 1, [], 1)


@pytest.mark.parametrize("content", [b"", gzip.compress(b"", mtime=0), b"\xef\xbb\xbf\r\n"], ids=["0", "gzip", "blank"])
def test_a_file_that_has_lost_its_content_costs_its_day(site, ingest, coverage, content):
    site.watch(3, alone=True)
    (file := site.log(GET, 2)).write_bytes(content)

    assert (ingest().failures, coverage().lost) == ([f"{file} (empty)"], (ago(2).date(),))


def test_a_file_without_events_does_no_harm(site, ingest, coverage):
    site.watch(3, alone=True)
    site.log(GET, 2).write_bytes(b'{"Records": []}')

    assert (ingest().failures, coverage().lost) == ([], ())


def test_catch_up_returns_to_an_unreadable_file_older_than_the_days_it_relists(site):
    file = site.log(GET, 40, record_id="mem-1")
    whole = file.read_bytes()
    file.write_bytes(whole[:30])
    assert len(catch_up(site.deployment, site.run()).failures) == 1
    file.write_bytes(whole)
    assert catch_up(site.deployment, site.run()).events == 1


def test_a_file_is_set_aside_after_three_runs_not_three_attempts(site, ingest, coverage):
    site.watch(3, alone=True)
    file = site.log(GET, 2, record_id="mem-1")
    whole = file.read_bytes()
    file.write_bytes(b"broken")
    first = site.run()
    assert [len(ingest(run=run).failures) for run in (first, first, first, None, None)] == [1] * 5

    fourth = ingest()
    assert (fourth.failures, fourth.set_aside, coverage().lost) == ([], [str(file)], (ago(2).date(),))
    assert len(ingest(retry_set_aside=True).failures) == 1

    file.write_bytes(whole)
    assert (ingest().events, coverage().share) == (1, 1)


def test_a_trail_that_cannot_be_listed_is_named_and_covers_nothing(site, ingest, coverage):
    site.watch(3, alone=True)
    site.configure_all(trails=["trail", "mistyped"])
    result = ingest()
    assert ["mistyped has no AWSLogs/" in failure for failure in result.failures] == [True]
    assert (result.files, coverage().share) == (3, 0)


@pytest.mark.parametrize(
    "flaw",
    [
        {"eventTime": "yesterday"},
        {"eventTime": "0001-01-01T00:00:00+01:00"},
        {"eventID": None},
        {"eventName": ""},
        {"eventSource": 7},
        {"requestParameters": None, "resources": []},
    ],
)
def test_a_malformed_memory_event_costs_its_day_but_not_its_neighbours(site, ingest, coverage, flaw):
    site.watch(3, alone=True)
    trail.deliver(site.trail, [read(site, age=2), read(site, age=2) | flaw])
    result = ingest()
    assert (result.events, result.malformed, coverage().lost) == (1, 1, (ago(2).date(),))


def test_other_services_events_cost_nothing_whatever_their_shape(site, ingest, coverage):
    site.watch(3, alone=True)
    others = [trail.noise(ago(2 + second / 86_400)) for second in range(12)]
    odd = [others[0] | {"requestParameters": "text"}, others[0] | {"eventName": GET}, None]
    trail.deliver(site.trail, [read(site, age=2), *others, *odd])
    trail.deliver(site.trail, [], day=ago(2).date())
    assert (ingest().events, coverage().share) == (1, 1)


def test_a_memory_is_recognised_by_id_by_arn_or_among_the_resources(site, ingest, stored):
    arn = read(site)["resources"][0]["ARN"]
    shapes = [{"memoryId": site.memory.id}, {"memoryId": arn}, {"omitted": True}, None]
    trail.deliver(site.trail, [read(site, requestParameters=shape) for shape in shapes])
    ingest()
    assert [row.memory_id for row in stored()] == [site.memory.id] * 4


def test_failed_calls_and_our_own_are_not_usage_but_prove_the_trail(site, ingest, stored, coverage):
    site.log(RETRIEVE, 1, path="/", error="AccessDenied")
    site.log(GET, 1, record_id="mem-1", error="ResourceNotFoundException")
    site.log(LIST, 2, path="/", user_agent="Boto3/1.43.56 memory-lifecycle/1.0")
    ingest()
    assert (stored(), coverage(2).share) == ([], 1)


def test_the_pipelines_real_calls_carry_its_mark(site, ingest, stored):
    site.add("Lives in Porto.")
    site.night()
    site.sandbox.client("bedrock-agentcore").list_memory_records(memoryId=site.memory.id, namespacePath="/")
    site.sandbox.deliver()
    ingest()
    assert site.sandbox.count(LIST) > len(stored()) == 1


def test_no_namespace_or_session_name_lies_outside_private(site, stored):
    site.add("Lives in Porto.", 20, actor="ana-4711")
    site.log(RETRIEVE, 1, namespace="/facts/ana-4711/", principal="arn:aws:sts::111122223333:assumed-role/bot/ana-4711")
    site.log(LIST, 2, path="/facts/ana-4711", principal="arn:aws:sts::111122223333:federated-user/ana-4711")
    site.night()
    assert {path.split("/")[0] for path in site.files_holding("ana-4711")} == {"private"}
    assert {row.principal for row in stored()} == {
        "arn:aws:iam::111122223333:role/bot",
        "arn:aws:sts::111122223333:federated-user",
    }


def test_a_lost_secret_stops_ingest_before_any_file_is_blamed(site, ingest):
    site.log(RETRIEVE, 1, namespace="/facts/ana/")
    ingest()
    (site.folder / "lake/private/secret").unlink()
    with pytest.raises(RefusedError, match="private/secret is missing"):
        ingest()
