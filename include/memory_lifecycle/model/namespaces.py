"""Namespaces and their templates: whose a record is, and where a user's records lie."""

import re
from dataclasses import dataclass
from functools import cached_property

from memory_lifecycle.errors import UsageError

VARIABLE = re.compile(r"\{(\w+)\}")
ACTOR_ID = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_/:-]{0,254}")


def normal(namespace: str) -> str:
    """With the leading and trailing slash that older records can lack."""
    inner = namespace.removeprefix("/").removesuffix("/")
    return f"/{inner}/" if inner else "/"


def checked_actor(given: str) -> str:
    if not ACTOR_ID.fullmatch(given.strip()):
        raise UsageError("an actor id is up to 255 letters, digits and - _ / :, and starts with a letter or digit")
    return given.strip()


def mentions(namespace: str) -> set[str]:
    """Every run of whole segments, and so every actor id that the namespace could hold."""
    segments = normal(namespace).strip("/").split("/")
    return {"/".join(segments[start:end]) for end in range(1, len(segments) + 1) for start in range(end)}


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

    def readings(self, namespace: str) -> list[dict[str, str]]:
        """The variables' values, read with the shortest actor and with the longest. Two that differ prove nothing."""
        return [match.groupdict() for pattern in self._patterns if (match := pattern.fullmatch(normal(namespace)))]

    def fill(self, **values: str) -> str | None:
        """The namespace, if `values` has every variable."""
        if set(VARIABLE.findall(self.text)) - values.keys():
            return None
        return VARIABLE.sub(lambda variable: values[variable[1]], self.text)

    def path(self, actor: str) -> str:
        """The deepest path that holds all of an actor's namespaces. It can hold other actors' too."""
        known = VARIABLE.split(self.text.replace("{actorId}", actor))[0]
        return known[: known.rindex("/") + 1]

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
