"""One tenant's part of an AgentCore memory, to read."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import EXPIRY, Aws
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.namespaces import Strategies, normal, shape
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.text.content import mended

BATCH_SIZE = 100
MAX_NAMESPACE_LISTINGS = 200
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
    is_flawed: bool = False  # it lacks a text or a time, or has half of a character
    score: float = 0.0  # of a search's hit

    @property
    def weight(self) -> int:
        """About the bytes that it takes as a row."""
        return 500 + len(self.text.encode()) + len(self.metadata)

    @classmethod
    def parse(cls, found: dict[str, Any]) -> "Stored":
        """One flawed record must not stop a listing, nor escape an erasure."""
        metadata, text = found.get("metadata", {}), found.get("content", {}).get("text", "")
        own = {key: value for key, value in metadata.items() if not key.startswith(SYSTEM)}
        created = found.get("createdAt") or clock.now()
        return cls(
            record_id=found["memoryRecordId"],
            text=(whole := mended(text)),
            namespace=_namespace(found),
            strategy_id=found.get("memoryStrategyId") or None,
            record_type=metadata.get(f"{SYSTEM}recordType", {}).get("stringValue", "BASE"),
            created=created.astimezone(UTC),
            updated=metadata.get(f"{SYSTEM}updatedAt", {}).get("dateTimeValue", created).astimezone(UTC),
            metadata=json.dumps(own, sort_keys=True, default=lambda at: at.astimezone(UTC).isoformat())
            if own
            else "{}",
            is_flawed=not text or whole != text or "createdAt" not in found,
            score=found.get("score", 0.0),
        )


def _namespace(summary: dict[str, Any]) -> str:
    return mended(next(iter(summary.get("namespaces", [])), ""))


def path_of(summary: dict[str, Any]) -> str:
    return normal(_namespace(summary))


def when(field: str, operator: str, moment: datetime) -> dict[str, Any]:
    """A filter on `createdAt` or `updatedAt`: BEFORE or AFTER."""
    return {
        "left": {"metadataKey": SYSTEM + field},
        "operator": operator,
        "right": {"metadataValue": {"dateTimeValue": moment}},
    }


def list_memories(aws: Aws) -> list[dict[str, Any]]:
    """Those of the account, in the client's region."""
    return [found for page in aws.pages(f"{SERVICE}-control", "list_memories", None) for found in page["memories"]]


@dataclass
class Memory:
    aws: Aws
    settings: Tenant
    exists: bool = True
    trouble: str = ""  # why it cannot be described, where the work goes on without its strategies

    def or_empty(self) -> "Memory":
        """For the work that outlives a memory: one that has been deleted lists nothing."""
        try:
            self.description  # noqa: B018
        except AwsError as error:
            if error.status != 404:
                raise
            return replace(self, exists=False)
        return self

    @cached_property
    def description(self) -> dict[str, Any]:
        if self.trouble or not self.exists:
            return {}
        try:
            found = self.aws.call(f"{SERVICE}-control", "get_memory", None, memoryId=self.settings.memory_id)
        except AwsError as error:
            error.subject = f"{self.settings.memory_id} in {self.region}" if error.status == 404 else ""
            raise
        return dict(found["memory"])

    @cached_property
    def strategies(self) -> Strategies:
        return self.strategies_under(self.settings)

    @property
    def expiring(self) -> dict[str, int]:
        """By strategy, the days after which the service removes its records."""
        return {own["strategyId"]: own[EXPIRY] for own in self.description.get("strategies", []) if own.get(EXPIRY)}

    @property
    def native_ttl(self) -> str | None:
        """What the service removes by itself, in words."""
        expiring = [f"{strategy} after {days} days" for strategy, days in self.expiring.items()]
        words = f"the service's own TTL expires records of {', '.join(expiring)}, held or not, and with no archive copy"
        return words if expiring else None

    @property
    def outlets(self) -> Iterator[str]:
        """Where the service itself sends copies, in words."""
        for resource in self.description.get("streamDeliveryResources", {}).get("resources", []):
            stream = resource.get("kinesis", {})
            has_text = any(own.get("level") == "FULL_CONTENT" for own in stream.get("contentConfigurations", []))
            what = "its records, text included," if has_text else "its records' ids and namespaces"
            yield f"The memory streams {what} to {stream.get('dataStreamArn', 'another service')}"
        for strategy in self.description.get("strategies", []):
            if own := strategy.get("configuration", {}).get("selfManagedConfiguration"):
                bucket = own["invocationConfiguration"]["payloadDeliveryBucketName"]
                yield f"The strategy {strategy['strategyId']} delivers conversations to the bucket {bucket}"

    def strategies_under(self, settings: Tenant) -> Strategies:
        return Strategies(self.description, settings.strategy_kinds, settings.namespace_templates)

    @property
    def region(self) -> str:
        return self.aws.region(f"{SERVICE}-control")

    def shape(self, namespace: str, *paths: str) -> str:
        """A namespace with `*` for each segment that the config, a template or one of `paths` does not spell out."""
        return shape(namespace, [*self.settings.paths, *paths, *(t.text for t in self.strategies.templates)])

    def records(self, path: str = "/", *filters: dict[str, Any]) -> Iterator[Stored]:
        """The tenant's records under a path."""
        return map(Stored.parse, self.summaries(path, *filters))

    def summaries(self, path: str = "/", *filters: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """As the service gives them. Whether it respects path segments is unknown, so we check."""
        if not self.exists:
            return
        params = {"metadataFilters": list(filters)} if filters else {}
        for own in self.settings.paths:
            outer, inner = sorted([own, normal(path)], key=len)
            if inner.startswith(outer):
                for page in self.pages("list_memory_records", "list", namespacePath=inner, **params):
                    yield from (found for found in page["memoryRecordSummaries"] if path_of(found).startswith(inner))

    def records_in(self, namespaces: Collection[str]) -> Iterator[Stored]:
        """These namespaces' records, and perhaps more. One without its slashes cannot be listed by path."""
        narrow = len(namespaces) <= MAX_NAMESPACE_LISTINGS and all(name == normal(name) for name in namespaces)
        paths = sorted(namespaces) if narrow else ["/"]
        return (stored for path in paths for stored in self.records(path))

    def search(self, path: str, query: str, top_k: int) -> list[Stored]:
        """The best hits under a path, as an agent would get them."""
        criteria = {"searchQuery": query, "topK": top_k}
        pages = self.pages("retrieve_memory_records", "retrieve", namespacePath=path, searchCriteria=criteria)
        hits = (Stored.parse(found) for page in pages for found in page["memoryRecordSummaries"])
        return [hit for hit in islice(hits, top_k) if normal(hit.namespace).startswith(path)]

    def get(self, record_id: str) -> Stored | None:
        """None if there is no such record, or if it is another tenant's."""
        return self.own(self._get(record_id))

    def find(self, entry: Entry) -> Stored | None:
        """The record as it is now, wherever in the memory it has been moved. None only if it is certainly gone.

        A young record can answer not-found and `createdAt` can be backdated, so one that is new to us is waited for.
        Of a packed record it gives the pack.
        """
        asked_at = clock.now()
        visible_at = min(max(entry.created, entry.first_seen), asked_at) + self.settings.list_lag
        if not (stored := self._get(entry.stored_id)) and asked_at < visible_at:
            clock.sleep_until(visible_at)
            return self._get(entry.stored_id)
        return stored

    def own(self, stored: Stored | None) -> Stored | None:
        return stored if stored and normal(stored.namespace).startswith(self.settings.paths) else None

    def _get(self, record_id: str) -> Stored | None:
        try:
            return Stored.parse(self.call("get_memory_record", "records", memoryRecordId=record_id)["memoryRecord"])
        except AwsError as error:
            if error.status == 404:
                return None
            raise

    def call(self, method: str, quota: str, **params: Any) -> dict[str, Any]:
        return self.aws.call(SERVICE, method, quota, memoryId=self.settings.memory_id, **params)

    def pages(self, method: str, quota: str, **params: Any) -> Iterator[dict[str, Any]]:
        return self.aws.pages(SERVICE, method, quota, memoryId=self.settings.memory_id, **params)
