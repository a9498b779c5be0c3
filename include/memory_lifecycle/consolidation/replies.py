"""A model's reply: the schema that asks for it, and the JSON in it."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

Reply = TypeVar("Reply", bound=msgspec.Struct)


def object_of(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def compact(document: dict[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def read(reply: str | None, kind: type[Reply]) -> Reply | None:
    """The one such object in it, whatever stands around that. Beside a different or a broken one, it is no answer."""
    text, found, end = reply or "", list[Reply](), 0
    while (start := text.find("{", end)) >= 0:
        end = start + 1
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, start)[1]
            found.append(msgspec.json.decode(text[start:end], type=kind))
    begun = re.findall(rf'"{kind.__struct_fields__[0]}"\s*:', text)
    return found[0] if found and len(begun) == len(found) == found.count(found[0]) else None
