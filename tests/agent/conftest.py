import gzip
import json

import boto3
import pytest
from botocore.history import get_global_history_recorder
from botocore.loaders import create_loader

from memory_lifecycle.agent import flush, tracking
from memory_lifecycle.agent import tracking as untracked

SERVICE_MODELS = create_loader()  # parsing them anew is most of what a new session costs


@pytest.fixture(autouse=True)
def nothing_tracked_yet(monkeypatch):
    monkeypatch.setattr(get_global_history_recorder(), "_handlers", [])
    for name, value in {"_watch": untracked.Watch(), "_logs": {}, "_tracks_session": False}.items():
        monkeypatch.setattr(tracking, name, value)


@pytest.fixture
def session(site):
    session = boto3.Session()
    session._session.register_component("data_loader", SERVICE_MODELS)
    yield session
    flush()


@pytest.fixture
def client(session):
    return session.client("bedrock-agentcore")


@pytest.fixture
def logs(site):
    site.configure_all(usage_logs=["logs"])
    return site.folder / "logs"


@pytest.fixture
def lines(logs):
    def lines():
        files = sorted(logs.rglob("*.gz"))
        return [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]

    return lines


@pytest.fixture
def search(site, client):
    def search(query="tea", top=1, **scope):
        reply = client.retrieve_memory_records(
            memoryId=site.memory.id,
            searchCriteria={"searchQuery": query, "topK": top},
            **(scope or {"namespace": "/facts/ana/"}),
        )
        return [record["memoryRecordId"] for record in reply["memoryRecordSummaries"]]

    return search
