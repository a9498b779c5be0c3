"""The record calls, which see a memory through the service's lag."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from memory_lifecycle.sandbox import selection as paging
from memory_lifecycle.sandbox.faults import Faults
from memory_lifecycle.sandbox.memory import Memory, Record
from memory_lifecycle.sandbox.selection import SYSTEM, in_time, selection, system_metadata
from memory_lifecycle.sandbox.server import Json, ServiceError
from memory_lifecycle.sandbox.words import relevance

DEFAULT_TOP_K = 10


@dataclass
class Writes:
    """When the API changed what, by record id or client token."""

    created: dict[str, float] = field(default_factory=dict)
    deleted: dict[str, tuple[float, Record]] = field(default_factory=dict)
    answers: dict[str, tuple[float, Json]] = field(default_factory=dict)


@dataclass(frozen=True)
class RecordCalls:
    memory: Memory
    writes: Writes
    faults: Faults
    lag_seconds: float
    token_seconds: float
    edits_lag: bool
    contrary: set[str]

    def list(self, params: Json) -> Json:
        found = self._select(params, paging.start(params))
        return paging.page("memoryRecordSummaries", ((at, _describe(record)) for at, record in found), params)

    def retrieve(self, params: Json) -> Json:
        criteria = params["searchCriteria"]
        records = [record for _, record in self._select(params, 0)]
        if "pack_found" in self.contrary:
            records = [record for record in records if "\n" not in record.text]
        scored = [(relevance(criteria["searchQuery"], record.text), record) for record in records]
        best = sorted(scored, key=lambda pair: -pair[0])[: criteria.get("topK", DEFAULT_TOP_K)]
        summaries = (_describe(record) | {"score": score} for score, record in best)
        return paging.page("memoryRecordSummaries", enumerate(summaries), params)

    def get(self, params: Json) -> Json:
        name = params["memoryRecordId"]
        if record := self._settled(name) or (self._lingering(name) if "gone_at_once" in self.contrary else None):
            return {"memoryRecord": _describe(record)}
        raise ServiceError("ResourceNotFoundException", f"Memory record {name} not found")

    def create(self, params: Json) -> Json:
        token = params.get("clientToken")
        if token in self.writes.answers:
            at, answer = self.writes.answers[token]
            if _within(self.token_seconds, at):
                return answer
        answer = _batch([self._create(item) for item in params["records"]])
        if token:
            self.writes.answers[token] = time.time(), answer
        return answer

    def update(self, params: Json) -> Json:
        return _batch([self._update(item) for item in params["records"]])

    def delete(self, params: Json) -> Json:
        return _batch([self._delete(item["memoryRecordId"]) for item in params["records"]])

    def _create(self, item: Json) -> Json:
        label = {"requestIdentifier": item["requestIdentifier"]}
        namespace = "".join(item["namespaces"])
        metadata, strategy_id = item.get("metadata", {}), item.get("memoryStrategyId")
        if fault := self.faults.strike_item("BatchCreateMemoryRecords", item["requestIdentifier"]):
            return label | _failed(fault.code, f"Could not create a record in {namespace}")
        if any(key.startswith(SYSTEM) for key in metadata) and "system_keys" not in self.contrary:
            return label | _failed(400, f"A record in {namespace} sets a reserved metadata key")
        schemas = {strategy.id: strategy.schema for strategy in self.memory.strategies.values()}
        if strategy_id and strategy_id not in schemas and "unknown_strategy" not in self.contrary:
            return label | _failed(404, f"Strategy {strategy_id} not found for {namespace}")
        if strategy_id in schemas and "schema_metadata" not in self.contrary:
            metadata = {key: value for key, value in metadata.items() if key in schemas[strategy_id]}
        if "no_strategy" in self.contrary:
            strategy_id = strategy_id or "default-0123456789"
        created = datetime.fromtimestamp(item["timestamp"], UTC) if "timestamp" in self.contrary else None
        record_id = self.memory.store(item["content"]["text"], namespace, strategy_id, metadata, created=created)
        self.writes.created[record_id] = time.time()
        return label | {"memoryRecordId": record_id, "status": "SUCCEEDED"}

    def _update(self, item: Json) -> Json:
        label = {"memoryRecordId": (record_id := item["memoryRecordId"])}
        if not self._settled(record_id):
            return label | _failed(404, f"Memory record {record_id} not found")
        text, namespace = item.get("content", {}).get("text"), "".join(item.get("namespaces", []))
        self.memory.edit(record_id, text, item.get("metadata"), namespace)
        return label | {"status": "SUCCEEDED"}

    def _delete(self, record_id: str) -> Json:
        label = {"memoryRecordId": record_id}
        record = self._settled(record_id)
        if fault := self.faults.strike_item("BatchDeleteMemoryRecords", record_id):
            return label | _failed(fault.code, f"Could not delete from {record.namespace if record else 'the memory'}")
        if record:
            self.memory.vanish(record_id)
            self.writes.deleted[record_id] = time.time(), record
        elif "missing_delete" not in self.contrary:
            return label | _failed(404, f"Memory record {record_id} not found")
        return label | {"status": "SUCCEEDED"}

    def _select(self, params: Json, first: int) -> Iterator[tuple[int, Record]]:
        wanted = selection(params, self.contrary)
        is_exact = "namespace" in params and "exact_namespace" not in self.contrary
        ids = self.memory.ids_by_namespace.get(params["namespace"], []) if is_exact else self.memory.ids
        positions = range(first, len(ids)) if is_exact else in_time(params, self.memory.times, first)
        for position in positions:
            record = self._settled(ids[position]) or self._lingering(ids[position])
            if record and self.edits_lag:
                earlier = self.memory.before_edits.get(record.id, ())
                record = next((version for at, version in earlier if _within(self.lag_seconds, at)), record)
            if record and wanted(record):
                yield position, record

    def _settled(self, record_id: str) -> Record | None:
        fresh = record_id in self.writes.created and _within(self.lag_seconds, self.writes.created[record_id])
        return None if fresh else self.memory.records.get(record_id)

    def _lingering(self, record_id: str) -> Record | None:
        at, record = self.writes.deleted.get(record_id, (0.0, None))
        return record if _within(self.lag_seconds, at) else None


def _within(seconds: float, since: float) -> bool:
    return 0 <= time.time() - since < seconds


def _describe(record: Record) -> Json:
    return {
        "memoryRecordId": record.id,
        "content": {"text": record.text},
        "namespaces": [record.namespace] if record.namespace else [],
        "createdAt": record.created.timestamp(),
        "metadata": record.metadata | system_metadata(record),
        **({"memoryStrategyId": record.strategy_id} if record.strategy_id else {}),
    }


def _failed(code: int, message: str) -> Json:
    return {"status": "FAILED", "errorCode": code, "errorMessage": message}


def _batch(results: list[Json]) -> Json:
    return {
        "successfulRecords": [result for result in results if result["status"] == "SUCCEEDED"],
        "failedRecords": [result for result in results if result["status"] == "FAILED"],
    }
