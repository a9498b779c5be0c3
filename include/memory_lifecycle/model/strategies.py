"""What a memory's strategies say about a record: its kind, its templates, and the metadata that it can have."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from memory_lifecycle.model.namespaces import Reading, Template, readings

KINDS = {
    "SEMANTIC": "fact",
    "SEMANTIC_OVERRIDE": "fact",
    "SUMMARIZATION": "summary",
    "SUMMARY_OVERRIDE": "summary",
    "USER_PREFERENCE": "preference",
    "USER_PREFERENCE_OVERRIDE": "preference",
    "EPISODIC": "episode",
    "EPISODIC_OVERRIDE": "episode",
}


@dataclass(frozen=True)
class Strategy:
    id: str
    kind: str
    templates: tuple[Template, ...]
    reflection_templates: tuple[Template, ...]
    metadata_keys: frozenset[str]

    @classmethod
    def parse(cls, described: dict[str, Any]) -> "Strategy":
        configuration = described.get("configuration", {})
        reflections = configuration.get("reflection", {})
        reflection = reflections.get("episodicReflectionConfiguration") or reflections.get(
            "customReflectionConfiguration", {}
        ).get("episodicReflectionOverride", {})
        fields = [
            f for part in (described, reflection) for f in part.get("memoryRecordSchema", {}).get("metadataSchema", [])
        ]

        def templates(part: dict[str, Any]) -> tuple[Template, ...]:
            texts = part.get("namespaceTemplates") or part.get("namespaces", [])
            return tuple(Template.of(text, described["strategyId"]) for text in texts)

        return cls(
            id=described["strategyId"],
            kind=KINDS.get(described["type"]) or KINDS.get(configuration.get("type"), "other"),
            templates=templates(described),
            reflection_templates=templates(reflection),
            metadata_keys=frozenset(f["key"] for f in fields),
        )


class Strategies:
    """A memory's strategies, with the tenant's own kinds and templates added."""

    def __init__(self, memory: dict[str, Any], kinds: Mapping[str, str], templates: Iterable[str]) -> None:
        self._by_id = {s.id: s for s in map(Strategy.parse, memory.get("strategies", []))}
        self._kinds = kinds
        self.declared = tuple(map(Template.of, templates))
        self.templates = [*(t for s in self for t in s.templates + s.reflection_templates), *self.declared]

    def __iter__(self) -> Iterator[Strategy]:
        return iter(self._by_id.values())

    def has(self, strategy_id: str | None) -> bool:
        return strategy_id in self._by_id

    def kind(self, strategy_id: str | None, record_type: str = "BASE") -> str:
        if record_type == "REFLECTION":
            return "reflection"
        strategy = self._by_id.get(strategy_id or "")
        return self._kinds.get(strategy_id or "") or (strategy.kind if strategy else "other")

    def keeps(self, strategy_id: str | None, metadata: str) -> bool:
        """The service drops, without a word, the keys of a new record that its strategy's schema lacks."""
        strategy = self._by_id.get(strategy_id or "")
        return not strategy or strategy.metadata_keys.issuperset(json.loads(metadata))

    def templates_of(self, strategy_id: str | None, record_type: str) -> tuple[Template, ...]:
        if not (strategy := self._by_id.get(strategy_id or "")):
            return ()
        return strategy.reflection_templates if record_type == "REFLECTION" else strategy.templates

    def readings(self, namespace: str, strategy_id: str | None, record_type: str) -> list[Reading]:
        """Each way to read a namespace: by the record's own template and the declared ones, else by all that fit."""
        own = self.templates_of(strategy_id, record_type)
        return readings(own + self.declared, namespace) or readings(self.templates, namespace)
