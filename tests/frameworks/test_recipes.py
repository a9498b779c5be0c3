import json
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version

import pytest

from memory_lifecycle.agent import flush
from tests.frameworks import recipes
from tests.frameworks.recipes import MODELS, RECIPES, SECTION, run

QUESTION = "Which tea?"
each_framework = pytest.mark.parametrize("framework", MODELS)


@pytest.fixture
def hits(memory):
    memory.add("Drinks mint tea.", actor="anabel")
    return [memory.add("Drinks green tea."), memory.add("Owns a canoe.")]


def test_the_page_has_no_other_recipe_and_names_the_versions_that_run():
    assert (list(RECIPES), SECTION.count("```python")) == ([*MODELS, "AgentCore Runtime"], 3)
    for package in ("strands-agents", "bedrock-agentcore", "langgraph", "langgraph-checkpoint-aws"):
        assert f"{package} {version(package)}" in " ".join(SECTION.split())


@each_framework
def test_the_log_holds_what_the_frameworks_search_returned(framework, memory, hits, logged, tmp_path, caplog):
    answer = run(RECIPES[framework], framework, memory.id, tmp_path)["answer"]
    replies = [answer("ana", session, QUESTION) for session in ("s1", "s2")]

    assert (flush(), logged()) == (True, [hits, hits])
    for reply in replies:
        assert ("green tea" in reply, "mint" in reply) == (True, False)
        assert ("canoe" in reply) == (framework == "LangGraph")  # Strands hides a weak hit
    assert QUESTION in str(memory.events)
    assert caplog.messages == []


@pytest.mark.parametrize(("framework", "client"), [("Strands", "manager.memory_client"), ("LangGraph", "store.client")])
def test_a_session_that_the_framework_does_not_use_is_found_out(framework, client, sandbox, logged, tmp_path, caplog):
    memory = sandbox.add_memory(framework)  # the warning comes once for each
    mistaken = "import boto3\n" + RECIPES[framework].replace(f"track({client},", "track(boto3.Session(),")
    answer = run(mistaken, framework, memory.id, tmp_path)["answer"]
    assert flush()

    answer("ana", "s1", QUESTION)
    assert (flush(), logged()) == (False, [])
    assert f"track({client}, ...) for {framework}" in caplog.text


@each_framework
def test_a_runtime_that_is_stopped_during_a_request_loses_no_line(framework, sandbox, memory, hits, logged, tmp_path):
    searching, stopping = threading.Event(), threading.Event()

    def hold_the_search(call):
        if call.operation == "RetrieveMemoryRecords":
            searching.set()
            stopping.wait(60)

    def invoke(session):
        body = json.dumps({"actor_id": "ana", "prompt": QUESTION}).encode()
        headers = {"X-Amzn-Bedrock-AgentCore-Runtime-Session-Id": session}
        request = urllib.request.Request("http://{}:{}/invocations".format(*address), body, headers)
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.load(reply)["reply"]

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        address, fd = listener.getsockname(), listener.fileno()
        command = [sys.executable, recipes.__file__, framework, memory.id, tmp_path, str(fd)]
        with subprocess.Popen(command, pass_fds=[fd]) as server, socket.create_connection(address, timeout=60) as idle:
            try:
                assert "green tea" in invoke("s1")
                sandbox.before = hold_the_search
                last = pool.submit(invoke, "s2")
                assert (searching.wait(60), logged()) == (True, [])
                server.terminate()
                with suppress(ConnectionError):
                    assert idle.recv(1) == b""  # the shutdown has begun
                stopping.set()
                assert "green tea" in last.result()
                assert (server.wait(60), logged()) == (-signal.SIGTERM, [hits, hits])
            finally:
                server.kill()
