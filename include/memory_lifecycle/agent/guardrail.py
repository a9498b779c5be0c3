"""Anonymises what one user's turn tells all the others."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memory_lifecycle.agent.calls import call
from memory_lifecycle.errors import AwsError

log = logging.getLogger(__name__)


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
