"""What is taken out before it is remembered: a tool's secrets, and what one user's turn tells all the others."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from memory_lifecycle.agent.calls import call
from memory_lifecycle.errors import AwsError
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
log = logging.getLogger(__name__)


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


@dataclass(frozen=True)
class Guardrail:
    client: Any
    id: str
    version: str

    def anonymise(self, texts: list[str]) -> list[str] | None:
        """None unless the guardrail has vouched for every text."""
        try:
            reply = call(
                self.client,
                "apply_guardrail",
                guardrailIdentifier=self.id,
                guardrailVersion=self.version,
                source="OUTPUT",
                content=[{"text": {"text": text}} for text in texts],
            )
        except AwsError as error:
            log.warning("Could not anonymise: %s", error)
            return None
        outputs = texts if reply["action"] == "NONE" else [output.get("text", "") for output in reply["outputs"]]
        if doubt := _doubt(reply, len(outputs) == len(texts) and all(outputs)):
            log.warning("Could not anonymise: the guardrail %s", doubt)
            return None
        return outputs


def _doubt(reply: dict[str, Any], answers_each: bool) -> str | None:
    usage, characters = reply["usage"], reply.get("guardrailCoverage", {}).get("textCharacters", {})
    personal = [assessment.get("sensitiveInformationPolicy") for assessment in reply["assessments"]]
    if "BLOCKED" in _actions(reply["assessments"]):
        return "blocked the text"
    if "NONE" in _actions(personal):
        return "found personal data and is set to leave it"
    if not usage.get("sensitiveInformationPolicyUnits") and not usage.get("sensitiveInformationPolicyFreeUnits"):
        return "has no filter for sensitive information"
    if characters.get("guarded", 0) < characters.get("total", 0):
        return "read only part of the text"
    return None if answers_each else "did not return each text"


def _actions(node: Any) -> Iterator[str]:
    """What was done about each finding, of whichever policy."""
    if isinstance(node, dict):
        if "action" in node and node.get("detected", True):
            yield node["action"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _actions(child)
