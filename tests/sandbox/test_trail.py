import gzip
import json
from datetime import UTC, date, datetime

import boto3

from memory_lifecycle.sandbox import trail


def test_a_served_call_reaches_the_trail_once_without_its_query(sandbox, memory, monkeypatch):
    for name, value in sandbox.environment().items():
        monkeypatch.setenv(name, value)
    agent = boto3.Session().client("bedrock-agentcore")
    assert agent.meta.endpoint_url == sandbox.url
    answer = agent.retrieve_memory_records(
        memoryId=memory.id, namespace="/facts/ana/", searchCriteria={"searchQuery": "allergies"}
    )

    [file] = sandbox.deliver()
    [event] = json.loads(gzip.decompress(file.read_bytes()))["Records"]
    assert event["requestID"] == answer["ResponseMetadata"]["RequestId"]
    assert event["requestParameters"]["namespace"] == "/facts/ana/"
    assert "allergies" not in json.dumps(event)
    assert sandbox.deliver() == []


def test_a_late_file_lies_under_its_delivery_day(tmp_path):
    events = [trail.noise(datetime(2026, 11, 1, tzinfo=UTC))]
    file = trail.deliver(tmp_path, events, day=date(2026, 11, 9), org="o-example123")
    assert file.parent == tmp_path / "AWSLogs/o-example123/111122223333/CloudTrail/us-east-1/2026/11/09"
