"""Searches that cannot reach beyond one actor."""

import logging
from functools import cached_property
from typing import Any, NamedTuple

from memory_lifecycle.agent.calls import call
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.namespaces import ACTOR_ID, Template
from memory_lifecycle.model.strategies import Strategy

log = logging.getLogger(__name__)

FACTS, EXPERIENCE = ("fact", "preference"), ("episode",)
RECORD_TYPE = "x-amz-agentcore-memory-recordType"
TOP_K = 5
MAX_QUERY = 10_000


class Found(NamedTuple):
    score: float
    text: str


def _paths(strategy: Strategy, actor: str) -> set[str]:
    """Each template up to the actor's segment, unless it has no actor or another variable comes first."""
    personal = [t.text for t in strategy.templates + strategy.reflection_templates if t.is_personal]
    anchors = [Template(text[: text.index("/", text.index("{actorId}")) + 1]) for text in personal]
    return {path for anchor in anchors if (path := anchor.fill(actorId=actor))}


def _proves_owner(strategy: Strategy, actor: str, record: dict[str, Any]) -> bool:
    """The path of actor `a` also holds the records of actor `a/b`."""
    own, reflections = strategy.templates, strategy.reflection_templates
    record_type = record.get("metadata", {}).get(RECORD_TYPE, {}).get("stringValue")
    templates = {"BASE": own, "REFLECTION": reflections or own}.get(record_type, own + reflections)
    readings = [values for t in templates for namespace in record["namespaces"] for values in t.readings(namespace)]
    return {values.get("actorId") for values in readings} == {actor}


class Recall:
    def __init__(self, data: Any, control: Any, memory_id: str) -> None:
        self._data, self._control, self._memory_id = data, control, memory_id

    def search(self, kinds: tuple[str, ...], actor: str, query: str) -> list[Found]:
        """A failure costs the agent its memories, not its turn."""
        found: list[Found] = []
        if ACTOR_ID.fullmatch(actor) and query.strip():
            try:
                for strategy in self._strategies:
                    if strategy.kind not in kinds:
                        continue
                    for path in sorted(_paths(strategy, actor)):
                        found += self._retrieve(strategy, path, actor, query)
            except AwsError as error:
                log.warning("Could not recall: %s", error)
        return found

    @cached_property
    def _strategies(self) -> list[Strategy]:
        memory = call(self._control, "get_memory", memoryId=self._memory_id.rpartition("/")[2])["memory"]
        return [Strategy.parse(strategy) for strategy in memory.get("strategies", [])]

    def _retrieve(self, strategy: Strategy, path: str, actor: str, query: str) -> list[Found]:
        criteria = {"searchQuery": query[:MAX_QUERY], "memoryStrategyId": strategy.id, "topK": TOP_K}
        reply = call(
            self._data, "retrieve_memory_records", memoryId=self._memory_id, namespacePath=path, searchCriteria=criteria
        )
        return [
            Found(record.get("score", 0.0), record["content"]["text"])
            for record in reply["memoryRecordSummaries"]
            if _proves_owner(strategy, actor, record)
        ]


def best_first(found: list[Found]) -> list[str]:
    return list(dict.fromkeys(text for _, text in sorted(found, key=lambda one: -one.score)))
