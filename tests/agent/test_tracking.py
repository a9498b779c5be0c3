import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from bedrock_agentcore.memory import MemoryClient
from botocore.exceptions import ClientError
from botocore.stub import Stubber

from memory_lifecycle.agent import flush, spool, track, used
from memory_lifecycle.aws.clients import CLIENT_CONFIG
from memory_lifecycle.sandbox.identity import memory_arn
from memory_lifecycle.usage.ingest import catch_up


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
    )


@pytest.mark.parametrize("tracked", [True, False])
def test_one_line_lets_a_night_tell_what_the_sdk_returned_from_its_neighbours(site, session, logs, tracked):
    site.configure(consolidation={"enabled": False})
    used, unused = "Drinks green tea.", "Once owned a bicycle."
    site.add(used, 60), site.add(unused, 60)
    site.watch()
    client = MemoryClient(boto3_session=session)
    if tracked:
        track(client, logs)

    found = client.retrieve_memories(site.memory.id, namespace="/facts/ana/", query="green tea", top_k=1)
    flush()
    site.sandbox.deliver()
    night = site.next_night()

    assert [record["content"]["text"] for record in found] == [used]
    assert site.texts() == ([used] if tracked else [used, unused])
    assert (night.outcome, night.pruned, night.blind_share) == ("success", int(tracked), int(not tracked))


def test_each_get_list_and_retrieve_logs_ids_and_nothing_personal(site, client, logs, lines, search):
    tea, _ = site.add("Drinks tea."), site.add("Lives in Porto.")
    track(client, logs)
    got = client.get_memory_record(memoryId=memory_arn(site.memory.id), memoryRecordId=tea)
    pages = client.get_paginator("list_memory_records").paginate(
        memoryId=site.memory.id, namespacePath="/facts/ana/", PaginationConfig={"PageSize": 1}
    )
    listed = [[record["memoryRecordId"] for record in page["memoryRecordSummaries"]] for page in pages]
    search("tea"), search("tea", namespace="/facts/nobody/")
    assert lines() == []

    assert flush()
    assert [(line["operation"], line["record_ids"]) for line in lines()] == [
        ("get", [tea]),
        *(("list", ids) for ids in listed),
        ("retrieve", [tea]),
        ("retrieve", []),
    ]
    assert lines()[0]["request_id"] == got["ResponseMetadata"]["RequestId"]
    assert {line["memory_id"] for line in lines()} == {site.memory.id}
    assert {key for line in lines()[:3] for key in line} == {"request_id", "at", "memory_id", "operation", "record_ids"}
    assert [line.keys() - lines()[0].keys() for line in lines()[3:]] == [{"scores"}] * 2
    assert not (site.folder / "lake").exists()


def test_a_session_tracks_the_clients_it_makes_but_not_the_pipelines(site, session, logs, lines):
    track(session, logs)
    ours = session.client("bedrock-agentcore", config=CLIENT_CONFIG)
    agents = MemoryClient(boto3_session=session)
    track(agents, logs)
    ours.list_memory_records(memoryId=site.memory.id, namespacePath="/")
    agents.retrieve_memories(site.memory.id, namespace="/facts/ana/", query="tea")
    flush()
    assert [line["operation"] for line in lines()] == ["retrieve"]


@pytest.mark.parametrize("made", ["before", "elsewhere"])
def test_a_client_that_a_tracked_session_does_not_cover_is_named(site, session, client, logs, lines, caplog, made):
    track(session, logs)
    blind = client if made == "before" else boto3.client("bedrock-agentcore")
    search = {"memoryId": memory_arn(site.memory.id), "namespace": "/a/", "searchCriteria": {"searchQuery": "tea"}}
    assert (flush(), caplog.text) == (True, "")

    for _ in range(2):
        session.client("bedrock-agentcore").retrieve_memory_records(**search)  # must not hide the next
        blind.retrieve_memory_records(**search)
        assert [flush(), flush()] == [False, True]
    [warning] = caplog.messages
    assert warning.startswith(f"A search of {site.memory.id} is missing")
    assert "track(store.client, ...)" in warning

    track(blind, logs)
    blind.retrieve_memory_records(**search)
    assert (flush(), len(lines())) == (True, 3)


@pytest.mark.parametrize("heard", [True, False])
def test_a_client_left_out_fails_a_flush_only_if_the_tracked_one_is_idle(site, session, logs, search, caplog, heard):
    track(chosen := session.client("bedrock-agentcore"), logs)
    if heard:
        chosen.list_memory_records(memoryId=site.memory.id, namespacePath="/")
    search()
    assert flush() == heard
    assert "its client is not tracked" in caplog.text


def test_writes_listings_and_the_pipelines_searches_raise_no_alarm(site, session, client, logs, caplog):
    ours = session.client("bedrock-agentcore", config=CLIENT_CONFIG)
    track(session, logs)
    ours.retrieve_memory_records(memoryId=site.memory.id, namespace="/a/", searchCriteria={"searchQuery": "tea"})
    client.list_memory_records(memoryId=site.memory.id, namespacePath="/")
    client.create_event(memoryId=site.memory.id, actorId="ana", eventTimestamp=0, payload=[])
    assert (flush(), caplog.text) == (True, "")


def test_a_failed_call_fails_as_before_and_is_not_logged(site, client, logs, lines, search):
    track(client, logs)
    site.sandbox.fail("RetrieveMemoryRecords", "AccessDeniedException")
    with pytest.raises(ClientError, match="AccessDeniedException"):
        search()
    assert (flush(), lines()) == (True, [])


def test_a_reply_that_the_hook_cannot_read_still_reaches_the_agent(client, logs, search, caplog):
    track(client, logs)
    with Stubber(client) as stubber:
        stubber.add_response("retrieve_memory_records", {"memoryRecordSummaries": []})  # with no request id
        assert search() == []
    assert "Could not log a call of RetrieveMemoryRecords" in caplog.text


@pytest.mark.parametrize(("where", "cause"), [("file", "NotADirectoryError"), ("bucket", "NoSuchBucket")])
def test_an_agent_is_unharmed_by_an_unwritable_log(site, client, search, moto, caplog, where, cause):
    tea = site.add("Drinks tea.")
    track(client, site.config_file / "logs" if where == "file" else "s3://no-such-bucket/logs")
    assert [search(), flush(), search(), flush(), flush()] == [[tea], False, [tea], False, True]
    assert caplog.text.count(cause) == 2


def test_scores_and_uses_reach_the_night(site, client, logs, lines):
    tea, _ = site.add("Drinks green tea.", 60), site.add("Owns a canoe.", 60)
    site.configure(mode="shadow", min_read_score=0.2)
    site.watch(3)
    track(client, logs)
    search = {"namespace": "/facts/ana/", "searchCriteria": {"searchQuery": "green tea"}}
    best, _ = client.retrieve_memory_records(memoryId=site.memory.id, **search)["memoryRecordSummaries"]

    used(memory_arn(site.memory.id), [best]), used(site.memory.id, tea), used(site.memory.id, [])
    with pytest.raises(ValueError, match="record ids"):
        used(site.memory.id, ["Drinks green tea."])
    flush(), site.sandbox.deliver()

    assert [line.get("scores", line["record_ids"]) for line in lines()] == [[2 / 3, 0], [tea], [tea]]
    assert site.next_night().problems == []
    assert sorted((row.reads, row.uses) for row in site.scores().values()) == [(0, 0), (3, 2)]


def test_a_use_without_a_log_is_refused():
    code = f"from memory_lifecycle.agent import used; used('m', 'mem-{'a' * 36}')"
    assert "call track first" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_a_log_on_s3_is_ingested(site, client, search, bucket):
    site.configure_all(usage_logs=[f"s3://{bucket}/agents"])
    site.add("Drinks tea.")
    site.watch(1, alone=True)
    track(client, f"s3://{bucket}/agents/")
    search()
    assert "Contents" not in boto3.client("s3").list_objects_v2(Bucket=bucket)
    flush()
    result = catch_up(site.deployment, site.run())
    assert (result.events, result.failures) == (1, [])


def test_no_line_is_lost_or_doubled_between_threads(site, client, logs, lines, search):
    track(client, logs)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: (search(), n % 5 or flush()), range(40)))
    assert flush()
    assert len(lines()) == len({line["request_id"] for line in lines()}) == 40


class StuckDestination:
    def __init__(self):
        self.entered, self.released, self.files = threading.Event(), threading.Event(), 0

    def write(self, name, data):
        self.entered.set()
        self.released.wait(60)
        self.files += 1


def test_a_stuck_write_holds_up_no_caller_and_the_buffer_stays_bounded(caplog):
    buffer, stuck, entry = spool.Spool(), StuckDestination(), {"text": "x" * (spool.WRITE_AT_BYTES - 12)}
    buffer.add(stuck, "", entry)
    assert stuck.entered.wait(30)
    for _ in range(20):
        buffer.add(stuck, "", entry)
    assert stuck.files == 0

    stuck.released.set()
    buffer.flush()
    assert f"Dropped {20 - spool.MAX_BYTES // spool.WRITE_AT_BYTES} log lines" in caplog.text


def test_a_quiet_agents_lines_are_written_unasked(monkeypatch):
    monkeypatch.setattr(spool, "WRITE_EVERY_SECONDS", 0.01)
    destination = StuckDestination()
    destination.released.set()
    spool.Spool().add(destination, "", {})
    assert destination.entered.wait(30)


def test_flush_owns_up_to_what_the_background_thread_lost():
    class Failing(StuckDestination):
        def write(self, name, data):
            self.entered.set()
            raise OSError

    buffer, failing = spool.Spool(), Failing()
    buffer.add(failing, "", {"text": "x" * spool.WRITE_AT_BYTES})
    assert failing.entered.wait(30)
    assert [buffer.flush(), buffer.flush()] == [False, True]


def test_a_process_and_its_fork_each_write_their_own_lines_at_exit(site, logs, lines):
    script = """
import os, sys, boto3
from memory_lifecycle.agent import track
client = boto3.client("bedrock-agentcore")
track(client, sys.argv[1])
client.list_memory_records(memoryId=sys.argv[2], namespacePath="/")
if os.fork():
    os.wait()
else:
    client.retrieve_memory_records(memoryId=sys.argv[2], namespacePath="/", searchCriteria={"searchQuery": "tea"})
"""
    python(script, logs, site.memory.id)
    assert sorted(line["operation"] for line in lines()) == ["list", "retrieve"]


def test_the_package_needs_boto3_alone():
    script = """
import pkgutil, sys, boto3
before = set(sys.modules)
import memory_lifecycle.agent as agent
for module in pkgutil.iter_modules(agent.__path__, "memory_lifecycle.agent."):
    __import__(module.name)
print(*{name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""
    assert set(python(script).stdout.split()) - {"boto3", "botocore"} == {"memory_lifecycle"}


def test_a_mistake_in_the_line_itself_is_named_at_once(session, client, logs):
    for wrong in (session.client("bedrock-agentcore-control"), object(), None):
        with pytest.raises(TypeError, match="needs a bedrock-agentcore client"):
            track(wrong, logs)
    for wrong in ("", "s3://", "gs://bucket/logs"):
        with pytest.raises(ValueError, match="s3://bucket/prefix or a folder"):
            track(client, wrong)
