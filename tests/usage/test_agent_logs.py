import codecs
import gzip
import json
import uuid
from datetime import timedelta

import pytest

from memory_lifecycle import clock
from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.identity import memory_arn
from memory_lifecycle.usage.ingest import catch_up
from tests.site import ago
from tests.usage.test_counting import CALLERS, GET, IAM, RETRIEVE, counts


@pytest.fixture(autouse=True)
def records(site):
    site.configure_all(usage_logs=["logs"])
    site.watch(3, alone=True)
    return site.add("Drinks tea.", 60), site.add("Owns a bicycle.", 60)


def line(site, ids, at=None, request_id="r1", operation="retrieve"):
    call = {"request_id": request_id, "at": (at or ago(1)).isoformat(), "memory_id": site.memory.id}
    return json.dumps(call | {"operation": operation, "record_ids": list(ids)}).encode() + b"\n"


def write(site, data, age=1, name=None, pack=gzip.compress):
    file = site.folder / f"logs/{ago(age):%Y/%m/%d}" / (name or f"{uuid.uuid4().hex}.jsonl.gz")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(pack(data))
    return file


def searched(site, at=None, request_id="r1", **details):
    event = trail.event(
        RETRIEVE, site.memory.id, at or ago(1), namespace="/facts/ana/", request_id=request_id, **details
    )
    trail.deliver(site.trail, [event])


def test_a_line_counts_once_through_reruns_and_copies(site, ingest, stored, records):
    write(site, line(site, records) * 2)
    first = ingest()
    write(site, gzip.decompress(next(site.folder.glob("logs/**/*.gz")).read_bytes()), age=0)
    assert [(result.events, result.duplicates) for result in (first, ingest(), ingest())] == [(2, 2), (0, 4), (0, 0)]
    assert {(row.event_id, row.evidence) for row in stored()} == {(f"r1:{id_}", "log") for id_ in records}


@pytest.mark.parametrize("first", ["log", "trail"])
@pytest.mark.parametrize("skew", [-2, 2], ids=["agent behind", "agent ahead"])
def test_a_logged_search_is_not_blind_whichever_comes_first_and_across_midnight(site, ingest, records, first, skew):
    tea, bicycle = records
    midnight, half = clock.midnight(ago(1).date()), timedelta(seconds=skew / 2)
    arrivals = [lambda: write(site, line(site, [tea], midnight + half)), lambda: searched(site, midnight - half)]
    seen = []
    for arrive in arrivals if first == "log" else reversed(arrivals):
        arrive()
        ingest()
        seen.append(counts(site))
    assert seen == [{tea: 1, bicycle: int(first == "trail")}, {tea: 1, bicycle: 0}]


def test_a_late_line_corrects_the_stored_totals(site, ingest, records):
    tea, bicycle = records
    searched(site, ago(40))
    ingest(40)
    assert counts(site) == {tea: 1, bicycle: 1}
    write(site, line(site, [tea], ago(40)), age=0)
    ingest()
    assert counts(site) == {tea: 1, bicycle: 0}


def test_a_search_stays_blind_until_its_line_counts_as_a_read(site, ingest, records):
    searched(site, ago(0.001))
    write(site, line(site, records[:1], ago(-0.001)), age=0)
    ingest()
    assert counts(site) == dict.fromkeys(records, 1)


def test_a_logged_get_is_one_read_and_an_empty_answer_is_none(site, ingest, records):
    tea, bicycle = records
    site.log(GET, 1, record_id=tea, request_id="r0")
    searched(site)
    write(site, line(site, [tea], request_id="r0", operation="get") + line(site, []))
    ingest()
    assert counts(site) == {tea: 1, bicycle: 0}


def test_an_ignored_principals_lines_are_not_usage(site, ingest, records):
    tea, bicycle = records
    searched(site, principal=CALLERS["monday"])
    searched(site, request_id="r2")
    write(site, line(site, records) + line(site, [tea], request_id="r2"))
    ingest()
    site.configure(ignore_principals=[f"{IAM}:role/dashboard"])
    assert counts(site) == {tea: 1, bicycle: 0}


def test_an_unreadable_log_makes_its_search_blind_and_costs_no_coverage(site, ingest, coverage, records):
    searched(site)
    file = write(site, line(site, records[:1]), pack=lambda data: gzip.compress(data)[:-9])
    assert ingest().failures == [f"{file} (damaged gzip data)"]
    assert (counts(site), coverage().share) == (dict.fromkeys(records, 1), 1)
    assert [len(ingest().failures) for _ in range(3)] == [1, 1, 0]


def test_a_log_that_cannot_be_listed_costs_no_coverage(site, ingest, coverage, moto):
    site.configure_all(usage_logs=["logs", "s3://no-such-bucket/logs"])
    assert "usage log s3://no-such-bucket/logs" in ingest().failures[0]
    assert coverage().share == 1


def test_a_log_does_not_vouch_for_a_trail_in_the_same_place(site, ingest, coverage):
    site.configure_all(trails=["trail", "logs"])
    write(site, line(site, []))
    assert (ingest().events, coverage().share) == (1, 0)


def test_unzipped_and_resaved_logs_read_the_same_and_strays_do_no_harm(site, ingest, records):
    write(site, line(site, records, request_id="r1"), pack=bytes)
    windows = codecs.BOM_UTF8 + line(site, records, request_id="r2").replace(b"\n", b"\r\n\r\n")
    write(site, windows, name="saved.jsonl", pack=bytes)
    calls = [json.loads(line(site, found, request_id=name)) for name, found in (("r3", records), ("r4", []))]
    write(site, "\r\n".join(json.dumps(call, indent=2) for call in calls).encode())
    write(site, b""), write(site, b"", pack=bytes)
    for stray in ("Thumbs.db", "._saved.jsonl", ".1234.draft"):
        write(site, b"\x00\xff", name=stray, pack=bytes)
    result = ingest()
    assert (result.events, result.malformed, result.failures) == (7, 0, [])


def test_a_malformed_line_is_counted_and_costs_only_itself(site, ingest, coverage, records):
    sound = line(site, records[:1])
    changes = [
        {"at": "2027-03-09T02:00:00"},
        {"at": "0001-01-01T00:00:00+05:00"},
        {"record_ids": [7]},
        {"request_id": ""},
    ]
    spoilt = [json.dumps(json.loads(sound) | change).encode() for change in changes]
    spoilt += [sound[:40], b"[]", sound.replace(b"r1", b"\xff"), b'{"x":' + b"[" * 100_000]
    write(site, b"\n".join([*spoilt, sound]))
    searched(site)
    result = ingest()
    assert (result.events, result.malformed, result.failures, coverage().share) == (2, len(spoilt), [], 1)


def test_a_malformed_line_is_named_with_its_cause(site, records):
    sound = json.loads(line(site, records))
    lines = [sound, sound | {"operation": "Look up Ana"}, {"at": sound["at"]}, sound | {"scores": [1]}]
    file = write(site, "\r\n\r\n".join(map(json.dumps, lines)).encode())
    array = write(site, json.dumps([sound, sound | {"at": "2027-03-09 02:00"}]).encode())

    said = site.cli("ingest", "--from", ago(1).date(), "--to", ago(1).date()).out

    assert f"{file}, line 3: `operation` must be get, list, retrieve or use" in said
    assert f"{file}, line 5: Object missing required field `request_id`" in said
    assert f"{file}, line 7: `scores` must have one entry for each of `record_ids`" in said
    assert f"{array}, entry 2: " in said
    assert "Ana" not in said


@pytest.mark.parametrize("operation", ["retrieve", "Retrieve", "RetrieveMemoryRecords"])
@pytest.mark.parametrize("form", ["lines", "pretty lines", "array", "pretty array"])
def test_a_log_as_people_write_it_gives_rank_and_score(site, ingest, stored, records, operation, form):
    call = json.loads(line(site, records, operation=operation)) | {"memory_id": memory_arn(site.memory.id)}
    calls, indent = [call | {"scores": [0.9, None]}, call | {"request_id": "r2"}], 2 if "pretty" in form else None
    text = (
        json.dumps(calls, indent=indent) if "array" in form else "\n".join(json.dumps(c, indent=indent) for c in calls)
    )
    write(site, codecs.BOM_UTF8 + text.encode(), name="calls.json", pack=bytes)

    assert ingest().malformed == 0

    assert {(row.operation, row.memory_id) for row in stored()} == {("retrieve", site.memory.id)}
    assert [(row.rank, row.score) for row in stored()] == [(1, 0.9), (2, None), (1, None), (2, None)]


def test_a_use_that_bears_its_searchs_id_is_stored_and_does_not_pass_for_it(site, ingest, records):
    tea, bicycle = records
    searched(site)
    write(site, line(site, [tea], operation="use"))
    ingest()
    assert counts(site) == {tea: 2, bicycle: 1}
    write(site, line(site, [tea]))
    ingest()
    assert counts(site) == {tea: 2, bicycle: 0}


def test_a_log_added_to_the_config_is_read_back_through_the_window(site, records):
    site.configure_all(usage_logs=[])
    write(site, line(site, records, ago(40)), age=40)
    catch_up(site.deployment, site.run())
    site.configure_all(usage_logs=["logs"])
    assert catch_up(site.deployment, site.run(), recent_days=1).events == 2


def test_the_report_gives_each_tenants_share_of_blind_searches(site, records):
    globex = site.add_tenant("globex")
    globex.add("A fact.", created=ago(9))
    trail.deliver(site.trail, [trail.event(RETRIEVE, globex.id, ago(1), path="/")])
    for request_id in "abcd":
        searched(site, request_id=request_id)
    write(site, b"".join(line(site, records, request_id=request_id) for request_id in "abc"))
    tenants = site.cli("run", "--json").json()["tenants"]
    assert {name: row["blind_share"] for name, row in tenants.items()} == {"acme": 0.25, "globex": 1}
