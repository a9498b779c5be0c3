"""The part of a memory that a tenant has, or had."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import product

from msgspec import Struct, field

from memory_lifecycle.model.namespaces import Template, normal
from memory_lifecycle.model.rows import Entry


class Scope(Struct, frozen=True, omit_defaults=True):
    memory_id: str
    namespace: str
    more: tuple[str, ...] = ()  # its other paths

    @classmethod
    def of(cls, memory_id: str, paths: tuple[str, ...]) -> "Scope":
        return cls(memory_id, paths[0], paths[1:])

    def __str__(self) -> str:
        return f"{', '.join(self.paths)} in {self.memory_id}"

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.namespace, *self.more)

    def shared(self, other: "Scope | None") -> list[str]:
        """The paths that both hold."""
        pairs = product(self.paths, other.paths) if other and other.memory_id == self.memory_id else ()
        return [max(pair) for pair in pairs if max(pair).startswith(min(pair))]

    def holds(self, entry: Entry) -> bool:
        return entry.memory_id in (None, self.memory_id) and self.has_path(entry.namespace)

    def has_path(self, namespace: str) -> bool:
        return normal(namespace).startswith(self.paths)


class Reach(Struct, frozen=True):
    """A scope, less the paths that other tenants have taken from it."""

    scope: Scope
    taken: tuple[str, ...] = ()

    def overlaps(self, other: Scope | None) -> bool:
        return any(not path.startswith(self.taken) for path in self.scope.shared(other))

    def holds(self, memory_id: str, namespace: str) -> bool:
        is_taken = normal(namespace).startswith(self.taken)
        return memory_id == self.scope.memory_id and self.scope.has_path(namespace) and not is_taken


class Former(Struct, frozen=True, omit_defaults=True):
    scope: Scope
    until: datetime
    taken: list[str] = field(default_factory=list)  # the paths that have been handed to other tenants
    settled: list[str] = field(default_factory=list)  # patterns: a fleet has had all that lay under these

    @property
    def reach(self) -> Reach:
        return Reach(self.scope, tuple(self.taken))

    def owes(self, taker: Scope) -> bool:
        owed = (path for path in self.scope.shared(taker) if not path.startswith(tuple(self.taken)))
        return any(not any(Template(pattern).fits_start(path) for pattern in self.settled) for path in owed)


class ScopeMap:
    """Finds whose scopes overlap a given one, without a look at the thousands that do not."""

    def __init__(self, scopes: Iterable[tuple[str, Scope]]) -> None:
        self._at, self._below = (defaultdict[tuple[str, str], list[str]](list) for _ in range(2))
        for name, scope in scopes:
            for path in scope.paths:
                self._at[scope.memory_id, path].append(name)
                for folder in _above(path):
                    self._below[scope.memory_id, folder].append(name)

    def overlapping(self, scope: Scope) -> set[str]:
        inner = (self._below.get((scope.memory_id, path), ()) for path in scope.paths)
        outer = (self._at.get((scope.memory_id, own), ()) for path in scope.paths for own in [*_above(path), path])
        return set().union(*inner, *outer)


def _above(path: str) -> Iterator[str]:
    return (path[: end + 1] for end, character in enumerate(path[:-1]) if character == "/")
