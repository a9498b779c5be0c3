import gzip

import boto3
import pytest

from memory_lifecycle import clock
from memory_lifecycle.agent import flush, track
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.usage.ingest import catch_up
from memory_lifecycle.usage.queries import Queries
from tests.site import ago


@pytest.fixture
def queries(site, client, logs):
    track(client, logs, queries_to=site.config.lake)
    return Queries(site.tables().lake)


def recent(site, queries, as_of=None):
    flush()
    return queries.recent(site.memory.id, as_of or clock.now())


def test_queries_go_under_private_and_nowhere_else(site, queries, search, lines):
    search("green tea", namespace="facts/ana")
    site.wait(days=1)
    search("coffee", namespacePath="/facts/")
    assert recent(site, queries)[["scope", "is_path", "text"]].to_numpy().tolist() == [
        ["/facts/ana/", False, "green tea"],
        ["/facts/", True, "coffee"],
    ]
    assert list(recent(site, queries, ago(0.5)).text) == ["green tea"]

    site.watch(2)
    site.night()
    assert site.files_holding("green tea") == [f"private/queries/memory={site.memory.id}/folded.parquet"]
    assert (len(lines()), "green tea" in repr(lines())) == (2, False)


def test_a_record_close_to_recent_queries_scores_higher_and_a_replay_agrees(site, queries, search):
    site.configure(scorer="four_signal", mode="shadow")
    close, far = site.add("Drinks green tea.", 5), site.add("Owns a bicycle.", 5)
    strangers = site.add("Drinks green tea.", 5, actor="anabel")
    search("green tea", top=2, namespace="/facts/ana/")
    flush()
    site.night()
    live, day = site.scores(), clock.today()
    assert live[close].density == pytest.approx((2 / 3) ** 0.5)
    assert live[close].score - live[far].score == pytest.approx(0.25 * live[close].density, abs=1e-4)
    assert live[far].density == live[strangers].density == 0

    queries.erase(site.memory.id, {"/facts/ana/": clock.now()})
    site.wait(days=1)
    site.night(date=day)
    assert site.scores("replay", day)[close].density == live[close].density


def test_density_looks_at_the_last_fifty_queries_of_all_scopes_that_hold_the_record(site, queries, search):
    site.configure(scorer="four_signal", mode="shadow")
    tea, bicycle = site.add("Tea.", 5), site.add("Bicycle.", 5)
    search("tea"), search("bicycle", namespacePath="/facts/")
    for _ in range(49):
        search("weather", namespacePath="/facts/ana/")
    search("tea", namespace="/facts/")
    flush()
    site.night()
    assert (site.scores()[tea].density, site.scores()[bicycle].density) == (0, 1)


def test_ingest_trims_to_fifty_a_scope_and_thirty_days(site, queries, search):
    search("oldest", namespace="/facts/bo/")
    site.wait(days=2)
    for number in range(52):
        search(f"query {number}")
    flush()
    site.wait(days=29)
    catch_up(site.deployment, site.run())
    assert list(recent(site, queries).text) == [f"query {number}" for number in range(2, 52)]
    assert site.files_holding("oldest") == site.files_holding("query 0") == []

    site.wait(days=2)
    catch_up(site.deployment, site.run())
    assert (site.tables().lake.root / "private/queries").paths() == []


def test_erasure_takes_one_users_queries_from_every_file_and_version(s3_site, bucket, queries, search):
    s3 = boto3.client("s3")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    search("folded"), search("kept", namespace="/facts/anabel/")
    flush()
    queries.trim()
    search("fresh", namespacePath="/facts/ana")
    flush()

    assert [queries.erase(s3_site.memory.id, {"/facts/ana/": clock.now()}) for _ in range(2)] == [2, 0]
    assert list(recent(s3_site, queries).text) == ["kept"]
    assert len(s3.list_object_versions(Bucket=bucket, Prefix="memory/private/queries/")["Versions"]) == 1


def test_what_cannot_be_parsed_costs_only_itself_and_does_not_outlive_an_erasure(site, queries, search):
    search("kept")
    flush()
    [file] = site.folder.glob("lake/private/queries/**/*.gz")
    whole = gzip.decompress(file.read_bytes())
    file.write_bytes(gzip.compress(b'{"text": "half a secret\n' + whole + whole))
    file.with_name("cut.jsonl.gz").write_bytes(file.read_bytes()[:-9])
    assert list(recent(site, queries).text) == ["kept"]

    assert queries.erase(site.memory.id, {}) == 0
    assert (site.tables().lake.root / "private/queries").paths() == [f"memory={site.memory.id}/folded.parquet"]


@pytest.mark.parametrize(
    ("line", "megabytes", "why"), [(b" ", 500, "larger than 64 MiB"), (b"\n", 1, "more than 250,000 lines")]
)
def test_a_log_past_the_limits_is_refused_by_name_and_still_erased(site, queries, line, megabytes, why):
    path = f"private/queries/memory={site.memory.id}/huge.jsonl.gz"
    site.lake.write(path, gzip.compress(line * (1 << 20)) * megabytes)
    site.watch(1)

    assert f"{path} ({why}" in site.cli("ingest", "--from", clock.today(), "--to", clock.today()).err
    with pytest.raises(RefusedError, match=why):
        queries.recent(site.memory.id, clock.now())
    queries.erase(site.memory.id, {})
    assert not site.lake.exists(path)
