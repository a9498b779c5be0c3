import gzip
import json
import os

import pytest

from memory_lifecycle.agent import flush
from memory_lifecycle.sandbox import Sandbox


@pytest.fixture
def sandbox(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "LANGCHAIN_", "LANGSMITH_", "OTEL_"))]:
        monkeypatch.delenv(name)
    with Sandbox() as sandbox:
        closed = {"AWS_ENDPOINT_URL": sandbox.url, "AWS_CONFIG_FILE": os.devnull, "AWS_MAX_ATTEMPTS": "1"}
        for name, value in (sandbox.environment() | closed).items():
            monkeypatch.setenv(name, value)
        yield sandbox
        flush()


@pytest.fixture
def memory(sandbox):
    return sandbox.add_memory("support")


@pytest.fixture
def logged(tmp_path):
    """The ids of each search in the usage log."""

    def logged():
        lines = [line for file in tmp_path.rglob("*.gz") for line in gzip.decompress(file.read_bytes()).splitlines()]
        return [json.loads(line)["record_ids"] for line in lines]

    return logged
