"""Namespaces and the strategies whose templates make them: a record's kind, whose it is, and where a user's lie."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memory_lifecycle.errors import UsageError

VARIABLE = re.compile(r"\{(\w+)\}")
ACTOR_ID = re.compile(r"(?!.*::)[a-zA-Z0-9][a-zA-Z0-9_/:-]{0,254}(?<!:)")  # as the service takes them for events
OWNER = re.compile(r"[^\s,]{1,1024}")  # a template can yield any part of a namespace
PATH = re.compile(r"[\w/:-]*", re.ASCII)  # what the service takes for a place, with no wildcard
SEGMENT, WORD = re.compile(r"[^/]+"), re.compile(r"[^\W_]+")
RECORD_ID = re.compile(r"mem-[a-zA-Z0-9_-]{36,46}")

Reading = dict[str, str]  # a template's variables, as one namespace fills them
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


def normal(namespace: str) -> str:
    """With the leading and trailing slash that older records can lack."""
    inner = namespace.removeprefix("/").removesuffix("/")
    return f"/{inner}/" if inner else "/"


def checked_actor(given: str) -> str:
    if not (OWNER.fullmatch(actor := given.strip()) and actor.isprintable()):
        raise UsageError("a user's id is up to 1,024 characters, with no space, comma or invisible one")
    return actor


def checked_record_id(given: str) -> str:
    if not RECORD_ID.fullmatch(given.strip()):
        raise UsageError("a record id is `mem-` and 36 to 46 letters, digits, - and _")
    return given.strip()


def mentions(text: str, known: Collection[str] = (), in_part: bool = False) -> set[str]:
    """Every run of whole segments, and so every actor id that it could hold; but none inside one of `known`.

    With `in_part`, an id can also begin or end at any punctuation: `user_ana` mentions `ana`, and `banana` does not.
    """
    pieces = [*SEGMENT.finditer(text), *(WORD.finditer(text) if in_part else ())]
    starts, ends = {piece.start() for piece in pieces}, {piece.end() for piece in pieces}
    runs = {(start, end): text[start:end] for start in starts for end in ends if start < end}
    taken = [span for span, run in runs.items() if run in known]
    return {
        run
        for (start, end), run in runs.items()
        if not any(first <= start and end <= last and (first, last) != (start, end) for first, last in taken)
    }


def check_reference(reference: str, actors: Iterable[str]) -> None:
    """It goes on receipts, which auditors read and which outlast the user's data."""
    if len(reference) > 100 or not reference.isprintable():
        raise UsageError("a reference is one line of up to 100 characters")
    if not mentions(reference.casefold(), in_part=True).isdisjoint(map(str.casefold, actors)):
        raise UsageError("the reference has a user's id in it, and a receipt must not; give a ticket's number")


def shape(namespace: str, known: Iterable[str]) -> str:
    """Safe to log. Any segment could be a user's id, so only those that a `known` path or template has are shown."""
    words = {word for path in known for word in path.split("/")}
    return "/".join(word if word in words else "*" for word in normal(namespace).split("/"))


def readings(templates: Iterable["Template"], namespace: str) -> list[Reading]:
    return [reading for template in templates for reading in template.readings(namespace)]


@dataclass(frozen=True)
class Template:
    """Such as `/summaries/{actorId}/{sessionId}/`. An actor's id can hold slashes; no other variable can."""

    text: str

    @classmethod
    def of(cls, text: str, strategy_id: str | None = None) -> "Template":
        return cls(normal(text.replace("{memoryStrategyId}", strategy_id) if strategy_id else text))

    @property
    def is_personal(self) -> bool:
        return "{actorId}" in self.text

    def readings(self, namespace: str) -> list[Reading]:
        """The variables' values, from the shortest actor to the longest. Two that differ prove nothing."""
        found = [match.groupdict() for pattern in self._patterns if (match := pattern.fullmatch(normal(namespace)))]
        if found and found[0] != found[-1]:
            lengths = range(len(found[0].get("actorId", "")) + 1, len(found[-1].get("actorId", "")))
            between = (self._pattern(f".{{{length}}}", "[^/]+").fullmatch(normal(namespace)) for length in lengths)
            found[1:1] = [match.groupdict() for match in between if match]
        return found

    def fits_start(self, path: str) -> bool:
        return bool(self._patterns[0].match(path))

    def up_to_actor(self) -> "Template":
        return Template(self.text[: self.text.index("/", self.text.index("{actorId}")) + 1])

    def fill(self, **values: str) -> str | None:
        """The namespace, if `values` has every variable."""
        if set(VARIABLE.findall(self.text)) - values.keys():
            return None
        return VARIABLE.sub(lambda variable: values[variable[1]], self.text)

    def path(self, actor: str) -> str:
        """The deepest path that holds all of an actor's namespaces. It can hold other actors' too."""
        known = VARIABLE.split(self.text.replace("{actorId}", actor))[0]
        return known[: known.rindex("/") + 1]

    def places(self, actor: str, is_inside: Callable[[str], object]) -> bool:
        """It is this id that puts the actor's namespaces inside, and not any id."""
        return bool(self.is_personal and is_inside(self.path(actor)) and not is_inside(self.path("")))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [self._pattern(".+?", "[^/]+"), self._pattern(".+", "[^/]+?")]

    def _pattern(self, actor: str, other: str) -> re.Pattern[str]:
        parts = VARIABLE.split(self.text)
        pattern = re.escape(parts[0])
        for name, literal in zip(parts[1::2], parts[2::2], strict=True):
            group = f"(?P<{name}>"
            pattern += f"(?P={name})" if group in pattern else f"{group}{actor if name == 'actorId' else other})"
            pattern += re.escape(literal)
        return re.compile(pattern)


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
