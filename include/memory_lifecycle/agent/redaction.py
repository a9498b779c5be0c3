"""What of a tool's call may be remembered."""

import json
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from memory_lifecycle.text.content import as_object
from memory_lifecycle.text.screen import SENSITIVE, labels

DROPPED_KEY = re.compile(
    "id|name|url|token|phone|mobile|image|query|mail|pass(?:w|ph|code|port)|[a-z]pass\\b|pwd|secret|credential|cookie|card|iban"
    "|auth(?!or(?!i))|key(?!word)|account|routing|social|birth|address",
    re.IGNORECASE,
)
DROPPED_WORDS = {"ssn", "pin", "otp", "cvv", "cvc", "pan", "dob", "pass", "pw", "tel"}  # common inside other words
WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# As a value, such a word labels the values beside it: {"name": "password", "value": ...}
LABEL = re.compile(
    r"\S{0,30}(?:passw|secret|token|authorization|cookie|api.?key|card.?n|cvv|ssn)\S{0,30}", re.IGNORECASE
)
LABELLING = ("name", "Name", "key", "Key", "id", "field", "label", "type", "header", "selector")
REDACTED = "[redacted]"
MAX_VALUE = 60
MAX_SCREENED = 1000  # far enough past the cut to see the whole of a value that begins before it


def redact(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _cut(value) for key, value in _cleaned(arguments, "").items()}


def screened(text: str, key: str = "") -> str:
    """The screen knows some values only by the words before them, so it is shown their key too."""
    start = text[:MAX_SCREENED]
    return REDACTED if SENSITIVE & (labels(start) | labels(f"{' '.join(WORD.findall(key))}: {start}")) else text


def _cleaned(value: Any, key: str) -> Any:
    match value:
        case Mapping() if any(_is_label(own) for name, own in value.items() if name in LABELLING):
            return {str(name): REDACTED for name in value if not _is_dropped(str(name))}
        case [label, _] if _is_label(label):
            return REDACTED
        case Mapping():
            return {str(name): _cleaned(own, str(name)) for name, own in value.items() if not _is_dropped(str(name))}
        case list() | tuple() | set():
            return [_cleaned(item, key) for item in value]
        case str() if (fields := as_object(value)) is not None:
            return _cleaned(fields, key)
        case str() | int() | float() | None:
            return REDACTED if screened(str(value), key) == REDACTED else value
        case date() | Decimal():
            return screened(str(value), key)
        case _:
            return f"<{type(value).__name__}>"  # its text could show the very fields that are dropped


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and bool(LABEL.fullmatch(value))


def _is_dropped(key: str) -> bool:
    words = {word.lower() for word in WORD.findall(key)}
    return bool(DROPPED_KEY.search(key) or words & DROPPED_WORDS) or screened(key) == REDACTED


def _cut(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= MAX_VALUE else text[:MAX_VALUE]
