"""Searches that cannot reach beyond one actor."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memory_lifecycle.agent.calls import call
from memory_lifecycle.errors import AwsError
from memory_lifecycle.namespaces import ACTOR_ID, Template

log = logging.getLogger(__name__)

FACTS = ("SEMANTIC", "SEMANTIC_OVERRIDE", "USER_PREFERENCE", "USER_PREFERENCE_OVERRIDE")
EXPERIENCE = ("EPISODIC", "EPISODIC_OVERRIDE")
RECORD_TYPE = "x-amz-agentcore-memory-recordType"
TOP_K = 5
MAX_QUERY = 10_000


class Found(NamedTuple):
    score: float
    text: str


@dataclass(frozen=True)
class Layout:
    """Where one strategy keeps its records."""

    strategy_id: str
    type: str
    records: list[Template]
    reflections: list[Template]

    @classmethod
    def parse(cls, strategy: dict[str, Any]) -> "Layout":
        def templates(part: dict[str, Any]) -> list[Template]:
            texts = part.get("namespaceTemplates") or part.get("namespaces", [])
            return [Template.of(text, strategy["strategyId"]) for text in texts]

        configuration = strategy.get("configuration", {})
        reflection = configuration.get("reflection", {})
        custom = reflection.get("customReflectionConfiguration", {}).get("episodicReflectionOverride", {})
        reflections = templates(reflection.get("episodicReflectionConfiguration", custom))
        return cls(
            strategy["strategyId"], configuration.get("type", strategy["type"]), templates(strategy), reflections
        )

    def paths(self, actor: str) -> set[str]:
        """Each template up to the actor's segment, unless it has no actor or another variable comes first."""
        personal = [template.text for template in self.records + self.reflections if template.is_personal]
        anchors = [Template(text[: text.index("/", text.index("{actorId}")) + 1]) for text in personal]
        return {path for anchor in anchors if (path := anchor.fill(actorId=actor))}

    def proves_owner(self, actor: str, record: dict[str, Any]) -> bool:
        """The path of actor `a` also holds the records of actor `a/b`."""
        by_type = {"BASE": self.records, "REFLECTION": self.reflections or self.records}
        record_type = record.get("metadata", {}).get(RECORD_TYPE, {}).get("stringValue")
        templates = by_type.get(record_type, self.records + self.reflections)
        readings = [values for t in templates for namespace in record["namespaces"] for values in t.readings(namespace)]
        return {values.get("actorId") for values in readings} == {actor}


class Recall:
    def __init__(self, data: Any, control: Any, memory_id: str) -> None:
        self._data, self._control, self._memory_id = data, control, memory_id

    def search(self, types: tuple[str, ...], actor: str, query: str) -> list[Found]:
        """A failure costs the agent its memories, not its turn."""
        found: list[Found] = []
        if ACTOR_ID.fullmatch(actor) and query.strip():
            try:
                for layout in self._layouts:
                    for path in sorted(layout.paths(actor)) if layout.type in types else ():
                        found += self._retrieve(layout, path, actor, query)
            except AwsError as error:
                log.warning("Could not recall: %s", error)
        return found

    @cached_property
    def _layouts(self) -> list[Layout]:
        memory = call(self._control, "get_memory", memoryId=self._memory_id.rpartition("/")[2])["memory"]
        return [Layout.parse(strategy) for strategy in memory.get("strategies", [])]

    def _retrieve(self, layout: Layout, path: str, actor: str, query: str) -> list[Found]:
        criteria = {"searchQuery": query[:MAX_QUERY], "memoryStrategyId": layout.strategy_id, "topK": TOP_K}
        reply = call(
            self._data, "retrieve_memory_records", memoryId=self._memory_id, namespacePath=path, searchCriteria=criteria
        )
        return [
            Found(record.get("score", 0.0), record["content"]["text"])
            for record in reply["memoryRecordSummaries"]
            if layout.proves_owner(actor, record)
        ]


def best_first(found: list[Found]) -> list[str]:
    return list(dict.fromkeys(text for _, text in sorted(found, key=lambda one: -one.score)))
