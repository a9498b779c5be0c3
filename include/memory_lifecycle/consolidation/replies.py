"""A model's reply: the schema that asks for it, and the JSON in it."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

Reply = TypeVar("Reply")


def object_of(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def compact(document: dict[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def read(reply: str | None, kind: type[Reply]) -> Reply | None:
    """The one such object in it, whatever stands around that. Of two that differ, neither is known to be the answer."""
    text, found, end = reply or "", list[Reply](), 0
    while (start := text.find("{", end)) >= 0:
        end = start + 1
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, start)[1]
            found.append(msgspec.json.decode(text[start:end], type=kind))
    return found[0] if found and all(other == found[0] for other in found) else None
