"""From a record as the service returns it to a record as we keep it."""

import json
from datetime import datetime
from typing import Any

from memory_lifecycle.aws.memory import Stored
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import Record, record_key
from memory_lifecycle.model.strategies import Strategies
from memory_lifecycle.text.content import as_object

# Anything else counts as yes, so that a case number in `legal_hold` holds the record.
NO = frozenset({"", "false", "no", "none", "off", "0", "0.0"})
# The columns that come from metadata, and their keys.
FROM_METADATA = {
    "legal_hold": "legal_hold",
    "flagged": "compliance_flag",
    "risky": "risk",
    "confidence": "confidence",
    "retention_policy": "retention_policy",
}


def content_hash(lake: Lake, record: Stored | Record) -> str:
    return content_at(lake, record.namespace, record.text)


def content_at(lake: Lake, namespace: str, text: str) -> str:
    return lake.keyed(f"{normal(namespace)}\n{text}")


def fingerprint(lake: Lake, record: Stored) -> str:
    return lake.keyed(f"{record.namespace}\n{record.strategy_id}\n{record.metadata}\n{record.text}")


def describe_record(lake: Lake, strategies: Strategies, stored: Stored, seen: datetime) -> Record:
    """As if it had no history and no owner: the catalog and `Ownership` add those."""
    labels = {key.lower(): _plain(value) for key, value in json.loads(stored.metadata).items()}
    disposal = labels.get("retention_policy")
    return Record(
        record_id=stored.record_id,
        key=record_key(stored.record_id),
        namespace=stored.namespace,
        strategy_id=stored.strategy_id,
        record_type=stored.record_type,
        kind=strategies.kind(stored.strategy_id, stored.record_type),
        actor=None,
        created=stored.created,
        origin=max(stored.created, stored.updated),  # for all we know, an update gave it new text
        stated=stored.updated,
        first_seen=seen,
        content_hash=content_hash(lake, stored),
        fingerprint=fingerprint(lake, stored),
        size=len(stored.text),
        legal_hold=labels.get("legal_hold", "") not in NO,
        flagged=labels.get("compliance_flag", "") not in NO,
        risky=labels.get("risk", "") not in NO | {"low"},
        confidence=_confidence(labels.get("confidence"), stored.text),
        retention_policy=disposal if disposal in ("archive", "delete") else None,
        text=stored.text,
        metadata=stored.metadata,
    )


def _plain(value: dict[str, Any]) -> str:
    inner = next(iter(value.values()), "")
    return (" ".join(inner) if isinstance(inner, list) else str(inner)).strip().lower()


def _confidence(from_metadata: str | None, text: str) -> float | None:
    fields = as_object(text) if '"confidence"' in text else None
    try:
        confidence = float(from_metadata or (fields or {}).get("confidence", "nan"))
    except (TypeError, ValueError, OverflowError):
        return None
    return confidence if 0 <= confidence <= 1 else None
