"""One tenant's part of an AgentCore memory."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.aws.strategies import Strategies
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import AwsError
from memory_lifecycle.namespaces import normal

BATCH_SIZE = 100
SERVICE = "bedrock-agentcore"
SYSTEM = "x-amz-agentcore-memory-"


class Stored(NamedTuple):
    """A record as the service returns it."""

    record_id: str
    text: str
    namespace: str
    strategy_id: str | None
    record_type: str
    created: datetime
    updated: datetime
    metadata: str  # JSON, without the service's own keys

    @classmethod
    def parse(cls, found: dict[str, Any]) -> "Stored":
        metadata = found.get("metadata", {})
        own = {key: value for key, value in metadata.items() if not key.startswith(SYSTEM)}
        return cls(
            record_id=found["memoryRecordId"],
            text=found["content"]["text"],
            namespace=next(iter(found.get("namespaces", [])), ""),
            strategy_id=found.get("memoryStrategyId") or None,
            record_type=metadata.get(f"{SYSTEM}recordType", {}).get("stringValue", "BASE"),
            created=found["createdAt"].astimezone(UTC),
            updated=metadata.get(f"{SYSTEM}updatedAt", {}).get("dateTimeValue", found["createdAt"]).astimezone(UTC),
            metadata=json.dumps(own, sort_keys=True, default=lambda at: at.astimezone(UTC).isoformat())
            if own
            else "{}",
        )


class ItemResult(NamedTuple):
    record_id: str | None
    error: int | None = None


NO_ANSWER = ItemResult(None, 500)


def when(field: str, operator: str, moment: datetime) -> dict[str, Any]:
    """A filter on `createdAt` or `updatedAt`: BEFORE or AFTER."""
    return {
        "left": {"metadataKey": SYSTEM + field},
        "operator": operator,
        "right": {"metadataValue": {"dateTimeValue": moment}},
    }


@dataclass
class Memory:
    aws: Aws
    tenant: Tenant

    @cached_property
    def description(self) -> dict[str, Any]:
        return dict(self.aws.call(f"{SERVICE}-control", "get_memory", None, memoryId=self.tenant.memory_id)["memory"])

    @cached_property
    def strategies(self) -> Strategies:
        return Strategies(self.description, self.tenant)

    def records(self, path: str = "/", *filters: dict[str, Any]) -> Iterator[Stored]:
        """The tenant's records under a path. Whether the service respects path segments is unknown, so we check."""
        outer, path = sorted([self.tenant.namespace, normal(path)], key=len)
        if not path.startswith(outer):
            return
        params = {"metadataFilters": list(filters)} if filters else {}
        for page in self._pages("list_memory_records", "list", namespacePath=path, **params):
            for record in map(Stored.parse, page["memoryRecordSummaries"]):
                if normal(record.namespace).startswith(path):
                    yield record

    def get(self, record_id: str) -> Stored | None:
        """None if there is no such record, or if it is another tenant's."""
        try:
            record = Stored.parse(self._call("get_memory_record", "records", memoryRecordId=record_id)["memoryRecord"])
        except AwsError as error:
            if error.status == 404:
                return None
            raise
        return record if normal(record.namespace).startswith(self.tenant.namespace) else None

    def delete(self, record_ids: Sequence[str]) -> list[ItemResult]:
        records = [{"memoryRecordId": record_id} for record_id in record_ids]
        results = _results(self._call("batch_delete_memory_records", "records", records=records), "memoryRecordId")
        return [results.get(record_id, NO_ANSWER) for record_id in record_ids]

    def create(self, drafts: Sequence[Any], token: str) -> list[ItemResult]:
        """Each draft has a `text`, `namespace`, `strategy_id` and `metadata`."""
        records = [
            {
                "requestIdentifier": str(position),
                "namespaces": [draft.namespace] if draft.namespace else [],
                "content": {"text": draft.text},
                "timestamp": clock.now(),
                **({"memoryStrategyId": draft.strategy_id} if draft.strategy_id else {}),
                **({"metadata": json.loads(draft.metadata)} if draft.metadata != "{}" else {}),
            }
            for position, draft in enumerate(drafts)
        ]
        reply = self._call("batch_create_memory_records", "records", records=records, clientToken=token)
        results = _results(reply, "requestIdentifier")
        if len(results) < len(drafts):
            raise AwsError("BatchCreateMemoryRecords", "the reply leaves records out")
        return [results[str(position)] for position in range(len(drafts))]

    def _call(self, method: str, quota: str, **params: Any) -> dict[str, Any]:
        return self.aws.call(SERVICE, method, quota, memoryId=self.tenant.memory_id, **params)

    def _pages(self, method: str, quota: str, **params: Any) -> Iterator[dict[str, Any]]:
        return self.aws.pages(SERVICE, method, quota, memoryId=self.tenant.memory_id, **params)


def _results(reply: dict[str, Any], by: str) -> dict[str, ItemResult]:
    succeeded = {
        item[by]: ItemResult(item["memoryRecordId"]) for item in reply.get("successfulRecords", []) if by in item
    }
    failed = {
        item[by]: ItemResult(None, item.get("errorCode", 500)) for item in reply.get("failedRecords", []) if by in item
    }
    return succeeded | failed
