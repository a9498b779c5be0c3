"""What of a tool's arguments may be remembered."""

import json
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

DROPPED_KEY = re.compile("id|name|url|token|phone|image|query", re.IGNORECASE)
MAX_VALUE = 60


def redact(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _cut(value) for key, value in _without_dropped_keys(arguments).items()}


def _without_dropped_keys(value: Any) -> Any:
    match value:
        case Mapping():
            return {str(key): _without_dropped_keys(v) for key, v in value.items() if not DROPPED_KEY.search(str(key))}
        case list() | tuple() | set():
            return [_without_dropped_keys(item) for item in value]
        case str() | int() | float() | None:
            return value
        case date() | Decimal():
            return str(value)
        case _:
            return f"<{type(value).__name__}>"  # its text could show the very fields that are dropped


def _cut(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= MAX_VALUE else text[:MAX_VALUE]
