"""What `track` adds to an agent's call: `python -m benchmarks.hook`.

A tracked and an untracked botocore client take turns, and both are answered from memory, since a network's jitter is
far larger than the hook. The mean includes what the writing thread takes from the caller.
"""

import gzip
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import boto3

from memory_lifecycle.agent import flush, track

TARGET_MS = 0.2
CALLS = 10_000
REQUEST = {
    "memoryId": "support-AbCdEf1234",
    "namespace": "/facts/ana/",
    "searchCriteria": {"searchQuery": "Which seat does the user prefer on long flights?"},
}


def client_that_returns(records: int) -> Any:
    session = boto3.Session(aws_access_key_id="unused", aws_secret_access_key="unused", region_name="us-east-1")
    client = session.client("bedrock-agentcore", endpoint_url="http://127.0.0.1")
    reply = {
        "ResponseMetadata": {"RequestId": str(uuid.uuid4())},
        "memoryRecordSummaries": [{"memoryRecordId": f"mem-{uuid.uuid4()}"} for _ in range(records)],
    }
    client.meta.events.register("before-call", lambda **_: (SimpleNamespace(status_code=200), reply))
    return client


def milliseconds(client: Any) -> float:
    start = time.perf_counter()
    client.retrieve_memory_records(**REQUEST)
    return (time.perf_counter() - start) * 1000


def added(records: int, queries: bool) -> list[float]:
    """For each pair of calls, how much longer the tracked one took."""
    plain, tracked = client_that_returns(records), client_that_returns(records)
    with tempfile.TemporaryDirectory() as folder:
        track(tracked, folder, queries_to=folder if queries else None)
        differences = [milliseconds(tracked) - milliseconds(plain) for _ in range(CALLS)]
        flush()
        lines = sum(gzip.decompress(file.read_bytes()).count(b"\n") for file in Path(folder).rglob("*.gz"))
    if lines != CALLS * (1 + queries):
        sys.exit(f"only {lines} lines were written, so the timing says nothing")
    return differences


def main() -> None:
    print(f"{'records':>7} {'queries':>7} {'median ms':>10} {'mean ms':>8}")
    worst = 0.0
    for records, queries in ((10, False), (10, True), (100, True)):
        differences = added(records, queries)
        median, mean = statistics.median(differences), statistics.fmean(differences)
        print(f"{records:>7} {'yes' if queries else 'no':>7} {median:>10.3f} {mean:>8.3f}")
        worst = max(worst, median, mean)
    if worst >= TARGET_MS:
        sys.exit(f"missed: the target is under {TARGET_MS} ms a call")


if __name__ == "__main__":
    main()
