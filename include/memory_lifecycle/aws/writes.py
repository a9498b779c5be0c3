"""The calls that change a memory. Only `changes` may import them."""

import json
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.aws.pacing import Pace
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.rows import Record
from memory_lifecycle.model.run import Event
from memory_lifecycle.parallel import in_parallel

SESSION_SHARE = 1 / 4  # one session allows 5 deletes a second, of the account's 20


class ItemResult(NamedTuple):
    record_id: str | None
    error: int | None = None


def delete_records(memory: Memory, records: Sequence[Record]) -> list[ItemResult]:
    """One that is given twice is deleted once."""
    names = [record.record_id for record in records]
    items = [{"memoryRecordId": name} for name in dict.fromkeys(names)]
    return _results(memory.call("batch_delete_memory_records", "records", records=items), "memoryRecordId", names)


def create_records(memory: Memory, drafts: Sequence[Record]) -> list[ItemResult]:
    names = [str(position) for position in range(len(drafts))]
    items = [
        {
            "requestIdentifier": name,
            "namespaces": [draft.namespace] if draft.namespace else [],
            "content": {"text": draft.text},
            "timestamp": draft.stated,  # or an old preference would look like the newest
            **({"memoryStrategyId": draft.strategy_id} if memory.strategies.has(draft.strategy_id) else {}),
            **({"metadata": json.loads(draft.metadata)} if draft.metadata != "{}" else {}),
        }
        for name, draft in zip(names, drafts, strict=True)
    ]
    reply = memory.call("batch_create_memory_records", "records", records=items, clientToken=uuid.uuid4().hex)
    return _results(reply, "requestIdentifier", names)


def delete_events(memory: Memory, events: Sequence[Event]) -> list[AwsError]:
    """Returns the failures; one does not stop the rest."""
    paces = {event.session: Pace(memory.aws.rate("events") * SESSION_SHARE) for event in events}

    def delete(event: Event) -> AwsError | None:
        paces[event.session].wait()
        try:
            memory.call("delete_event", "events", actorId=event.actor, sessionId=event.session, eventId=event.id)
        except AwsError as error:
            return None if error.status == 404 else error
        return None

    return [error for error in in_parallel(delete, events, 8) if error]


def _results(reply: dict[str, Any], by: str, names: list[str]) -> list[ItemResult]:
    results = {item.get(by): ItemResult(item["memoryRecordId"]) for item in reply.get("successfulRecords", [])}
    results |= {item.get(by): ItemResult(None, item.get("errorCode", 500)) for item in reply.get("failedRecords", [])}
    if not results.keys() >= set(names):
        raise AwsError("A batch", "the reply leaves records out")
    return [results[name] for name in names]
