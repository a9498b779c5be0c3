"""Synthetic CloudTrail events and files. No captured Memory event is public, so their shape is inferred."""

import gzip
import json
import uuid
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from memory_lifecycle.sandbox.identity import ACCOUNT, AGENT, REGION, memory_arn
from memory_lifecycle.sandbox.server import Call, Json, ServiceError

USER_AGENT = "Boto3/1.43.56 md/Botocore#1.43.56 ua/2.1 os/linux#6.1 md/arch#aarch64 lang/python#3.12.8 Botocore/1.43.56"
HIDDEN = "HIDDEN_DUE_TO_SECURITY_REASONS"

_OTHER_SERVICES: list[tuple[str, str, Json | None]] = [
    ("s3", "GetObject", {"bucketName": "example-assets", "key": "manuals/router.pdf"}),
    ("sts", "GetCallerIdentity", None),
    ("monitoring", "PutMetricData", {"namespace": "Agents/Latency"}),
    ("quicksight", "DescribeNamespace", {"namespace": {"name": "default"}, "memoryId": 7}),
    ("servicediscovery", "DiscoverInstances", {"namespacePath": ["internal", "agents"], "searchCriteria": "healthy"}),
    ("lambda", "Invoke", {"omitted": True, "reason": "requestParameters too large"}),
]


def event(
    operation: str,
    memory_id: str,
    at: datetime,
    *,
    record_id: str | None = None,
    namespace: str | None = None,
    path: str | None = None,
    strategy_id: str | None = None,
    principal: str = AGENT,
    user_agent: str = USER_AGENT,
    request_id: str | None = None,
    error: str | None = None,
    **overrides: object,
) -> Json:
    """A data event for one call on a memory. `overrides` set top-level keys."""
    parameters = _present(memoryId=memory_id, memoryRecordId=record_id, namespace=namespace, namespacePath=path)
    if operation == "RetrieveMemoryRecords":
        parameters["searchCriteria"] = _present(searchQuery=HIDDEN, memoryStrategyId=strategy_id, topK=10)
    else:
        parameters |= _present(memoryStrategyId=strategy_id)
    return {
        **_envelope("bedrock-agentcore", operation, at, principal, parameters),
        "userAgent": user_agent,
        "readOnly": operation.startswith(("Get", "List", "Retrieve")),
        "resources": [{"accountId": ACCOUNT, "type": "AWS::BedrockAgentCore::Memory", "ARN": memory_arn(memory_id)}],
        **_present(requestID=request_id, errorCode=error, errorMessage=error and f"{operation} failed"),
        **overrides,
    }


def event_of(call: Call, memory_id: str, at: datetime, request_id: str, error: ServiceError | None) -> Json:
    """The event for a call that the sandbox served."""
    return event(
        call.operation,
        memory_id,
        at,
        record_id=call.params.get("memoryRecordId"),
        namespace=call.params.get("namespace"),
        path=call.params.get("namespacePath"),
        strategy_id=call.params.get("searchCriteria", call.params).get("memoryStrategyId"),
        user_agent=call.user_agent,
        request_id=request_id,
        error=error.code if error else None,
    )


def noise(at: datetime) -> Json:
    """Another service's event, chosen by the second. Some reuse our key names with other types."""
    service, operation, parameters = _OTHER_SERVICES[int(at.timestamp()) % len(_OTHER_SERVICES)]
    return _envelope(service, operation, at, AGENT, parameters)


def deliver(
    root: Path,
    events: Sequence[Json],
    *,
    day: date | None = None,
    account: str = ACCOUNT,
    region: str = REGION,
    org: str | None = None,
) -> Path:
    """Write one log file in the folder of its delivery day, by default the day of its first event."""
    when = day or datetime.fromisoformat(events[0]["eventTime"])
    folder = root / "AWSLogs" / (org or "") / account / "CloudTrail" / region / f"{when:%Y/%m/%d}"
    file = folder / f"{account}_CloudTrail_{region}_{when:%Y%m%dT%H%M}Z_{uuid.uuid4().hex[:16]}.json.gz"
    folder.mkdir(parents=True, exist_ok=True)
    partial = root / f".{file.name}.partial"
    partial.write_bytes(gzip.compress(json.dumps({"Records": events}, separators=(",", ":")).encode(), compresslevel=3))
    return partial.replace(file)


def _envelope(service: str, operation: str, at: datetime, principal: str, parameters: Json | None) -> Json:
    time = f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return {
        "eventVersion": "1.11",
        "userIdentity": _identity(principal, time),
        "eventTime": time,
        "eventSource": f"{service}.amazonaws.com",
        "eventName": operation,
        "awsRegion": REGION,
        "sourceIPAddress": "192.0.2.10",
        "userAgent": USER_AGENT,
        "requestParameters": parameters,
        "responseElements": None,
        "requestID": str(uuid.uuid4()),
        "eventID": str(uuid.uuid4()),
        "eventType": "AwsApiCall",
        "managementEvent": False,
        "recipientAccountId": ACCOUNT,
        "eventCategory": "Data",
        "tlsDetails": {
            "tlsVersion": "TLSv1.3",
            "cipherSuite": "TLS_AES_128_GCM_SHA256",
            "clientProvidedHostHeader": f"{service}.{REGION}.amazonaws.com",
        },
    }


def _identity(principal: str, time: str) -> Json:
    identity = {"type": "IAMUser", "principalId": "EXAMPLEPRINCIPALID", "arn": principal, "accountId": ACCOUNT}
    if ":assumed-role/" not in principal:
        return identity
    account, role = principal.split(":")[4], principal.split("/")[1]
    issuer = {"type": "Role", "arn": f"arn:aws:iam::{account}:role/{role}", "accountId": account, "userName": role}
    context = {"sessionIssuer": issuer, "attributes": {"creationDate": time, "mfaAuthenticated": "false"}}
    return identity | {"type": "AssumedRole", "accountId": account, "sessionContext": context}


def _present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
