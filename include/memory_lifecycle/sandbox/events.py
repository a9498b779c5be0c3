"""The calls on short-term memory. Nothing is ever extracted from an event."""

import json
from datetime import UTC, datetime

from memory_lifecycle.sandbox.memory import Event, Memory
from memory_lifecycle.sandbox.selection import page
from memory_lifecycle.sandbox.server import Json, ServiceError

# The service's quotas. botocore's model has only the first, and as a number of characters.
MAX_MESSAGE_BYTES, MAX_EVENT_BYTES = 100_000, 10_000_000


def create_event(memory: Memory, params: Json) -> Json:
    texts = [item["conversational"]["content"]["text"] for item in params["payload"] if "conversational" in item]
    if any(_bytes(text) > MAX_MESSAGE_BYTES for text in texts):
        raise ServiceError("ValidationException", f"A message exceeds its maximum of {MAX_MESSAGE_BYTES} bytes")
    if _bytes(json.dumps(params, ensure_ascii=False)) > MAX_EVENT_BYTES:
        raise ServiceError("ValidationException", f"The event exceeds its maximum of {MAX_EVENT_BYTES} bytes")
    at = datetime.fromtimestamp(params["eventTimestamp"], UTC)
    event = memory.store_event(params["actorId"], params.get("sessionId", "default"), params["payload"], at)
    return {"event": _describe(memory, event)}


def list_actors(memory: Memory, params: Json) -> Json:
    return page("actorSummaries", enumerate({"actorId": actor} for actor in memory.sessions), params)


def list_sessions(memory: Memory, params: Json) -> Json:
    actor = params["actorId"]
    if actor not in memory.sessions:
        raise ServiceError("ResourceNotFoundException", f"Actor {actor} not found")
    in_use = {event.session for event in memory.events if event.actor == actor}
    sessions = (
        (position, {"sessionId": session, "actorId": actor, "createdAt": at.timestamp()})
        for position, (session, at) in enumerate(memory.sessions[actor].items())
        if session in in_use or not params.get("filter")
    )
    return page("sessionSummaries", sessions, params)


def list_events(memory: Memory, params: Json) -> Json:
    hidden = {} if params.get("includePayloads", True) else {"payload": list[Json]()}
    events = ((int(event.id.partition("#")[0]), _describe(memory, event) | hidden) for event in _of(memory, params))
    return page("events", events, params)


def delete_event(memory: Memory, params: Json) -> Json:
    for event in _of(memory, params):
        if event.id == params["eventId"]:
            memory.events.remove(event)
            return {"eventId": event.id}
    raise ServiceError("ResourceNotFoundException", f"Event {params['eventId']} of {params['actorId']} not found")


def list_failed_jobs(memory: Memory, params: Json) -> Json:
    wanted = params.get("filter", {}).get("actorId")
    jobs = (
        (position, {"jobID": name, "actorId": actor, "status": "FAILED", "messages": {"messagesList": []}})
        for position, (name, actor) in enumerate(memory.failed_jobs.items())
        if wanted in (None, actor)
    )
    return page("jobs", jobs, params)


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def _of(memory: Memory, params: Json) -> list[Event]:
    return [
        event for event in memory.events if (event.actor, event.session) == (params["actorId"], params["sessionId"])
    ]


def _describe(memory: Memory, event: Event) -> Json:
    return {
        "memoryId": memory.id,
        "actorId": event.actor,
        "sessionId": event.session,
        "eventId": event.id,
        "eventTimestamp": event.at.timestamp(),
        "payload": event.payload,
    }
