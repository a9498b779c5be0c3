import pytest

from memory_lifecycle.sandbox import Sandbox


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with Sandbox(trail=tmp_path) as running:
        yield running


@pytest.fixture
def memory(sandbox):
    return sandbox.add_memory("support")


@pytest.fixture
def agent(sandbox):
    return sandbox.client("bedrock-agentcore")
