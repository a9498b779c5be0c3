"""`gzip` and `json.loads`, one file at a time, from a folder or a bucket."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

OPERATIONS = {"GetMemoryRecord": "get", "ListMemoryRecords": "list", "RetrieveMemoryRecords": "retrieve"}


def files(source: str) -> Iterator[bytes]:
    if source.startswith("s3://"):
        import boto3

        s3, bucket = boto3.client("s3"), source.removeprefix("s3://")
        for key in s3.get_paginator("list_objects_v2").paginate(Bucket=bucket).search("Contents[].Key"):
            yield s3.get_object(Bucket=bucket, Key=key)["Body"].read()
    else:
        yield from (path.read_bytes() for path in Path(source).rglob("*.json.gz"))


rows = {}
for data in files(sys.argv[1]):
    for event in json.loads(gzip.decompress(data))["Records"]:
        ours = event["eventSource"] == "bedrock-agentcore.amazonaws.com" and event["eventName"] in OPERATIONS
        if ours and "errorCode" not in event:
            parameters = event["requestParameters"]
            rows[event["eventID"]] = {
                "event_id": event["eventID"],
                "at": event["eventTime"],
                "memory_id": parameters["memoryId"],
                "operation": OPERATIONS[event["eventName"]],
                "request_id": event.get("requestID"),
                "record_id": parameters.get("memoryRecordId"),
                "namespace": parameters.get("namespace"),
                "principal": event["userIdentity"].get("arn"),
            }
pq.write_table(pa.Table.from_pylist(list(rows.values())), sys.argv[2], compression="zstd")
