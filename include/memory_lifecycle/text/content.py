"""The forms that a record's text takes. Applications parse them, so a rewritten record must keep its own."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

TAG = re.compile(r"</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>")
HEADING = re.compile(r'<topic name="([^"<>]*)">')
TOPICS = re.compile(r'(?:\s*<topic name="[^"<>]*">[^<]*</topic>)+\s*')


def as_object(text: str) -> dict[str, Any] | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError):
        return None


def form(text: str) -> str:
    """Describes the form, in words that the model is given too. Equal forms have equal descriptions."""
    if (fields := as_object(text)) is not None:
        types = {str: "string", list: "array", dict: "object", bool: "boolean", type(None): "null"}
        return "JSON object with " + ", ".join(
            f"{key} ({types.get(type(fields[key]), 'number')})" for key in sorted(fields)
        )
    if TOPICS.fullmatch(text):
        return 'sibling <topic name="..."> elements'
    return "other" if text.lstrip().startswith(("<", "{", "[", "```")) else "plain sentences"


def prose(text: str) -> str:
    """What a record says, without the keys and tags that every record of its kind has."""
    if (fields := as_object(text)) is not None:
        return "\n".join(_values(fields))
    return html.unescape(TAG.sub("\n", text)) if text.lstrip().startswith("<") else text


def headings(text: str) -> list[str]:
    """The names of a summary's topics, which `prose` leaves out."""
    return [html.unescape(name) for name in HEADING.findall(text)]


def _values(root: Any) -> Iterator[str]:
    pending = [root]  # no recursion: a record can nest as deeply as the parser allows
    while pending:
        node = pending.pop()
        if isinstance(node, dict | list):
            pending += reversed(node.values() if isinstance(node, dict) else node)
        elif node is not None:
            yield str(node)
