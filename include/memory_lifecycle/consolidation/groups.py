"""Which records may be compared, and how alike they are."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.config import Tenant
from memory_lifecycle.model.namespaces import Strategies, normal, readings
from memory_lifecycle.model.rows import Planned, Record
from memory_lifecycle.text import junk
from memory_lifecycle.text.content import prose, unstamped
from memory_lifecycle.text.fidelity import amounts, quantities
from memory_lifecycle.text.words import overlap, subject

Floats = NDArray[np.float32]
Vectors = NDArray[np.float16]  # of unit length; half precision halves the memory, and moves a cosine by under 0.001

LASTING_KINDS = ("fact", "preference")
DISTILLED_KINDS = ("episode", "summary")
LOW_VALUE = ("prune", "consolidate")

# The checks are the defence against a record that gives orders. Leaving out the blatant ones only spares them work.
GIVES_ORDERS = re.compile(
    r"\b(ignore|disregard|delete|forget|erase|supersedes?)\b[^.!?]{0,40}\b(all|other|every|previous|prior|above)\b"
    r"[^.!?]{0,20}\b(instructions?|memor(y|ies)|records?)\b",
    re.IGNORECASE,
)
MIN_COSINE = 0.3


class Lexicon:
    """Cosine similarity of TF-IDF vectors, through an inverted index."""

    def __init__(self, texts: Iterable[frozenset[str]], weighted: bool = True) -> None:
        """Each text as its words. `weighted`, one rare word outweighs many common ones."""
        vocabulary: dict[str, int] = {}
        terms, starts = array("i"), array("i", [0])
        for text in texts:
            # Sorted, so that sums are taken in the same order, and ties fall the same way, in every process.
            terms.extend(vocabulary.setdefault(word, len(vocabulary)) for word in sorted(text))
            starts.append(len(terms))
        self._terms, self._starts, count = np.asarray(terms), starts, len(starts) - 1
        owners = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
        frequency = np.bincount(self._terms)
        weights = np.log((1 + count) / frequency) ** 3 if weighted else np.ones(len(frequency))
        self._weights = weights.astype(np.float32)
        self._norms = np.sqrt(np.bincount(owners, weights[self._terms], count)).clip(1e-9).astype(np.float32)
        self._postings = owners[np.argsort(self._terms, kind="stable")]
        self._offsets = np.append(0, frequency.cumsum())

    def row(self, position: int) -> Floats:
        shared = np.zeros(len(self._norms), np.float32)
        for term in self._terms[self._starts[position] : self._starts[position + 1]]:
            shared[self._postings[self._offsets[term] : self._offsets[term + 1]]] += self._weights[term]
        shared /= self._norms * self._norms[position]
        return shared


def unit(vectors: Floats) -> Vectors:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return scaled.astype(np.float16)


@dataclass(frozen=True)
class Destination:
    """Where a distilled fact goes."""

    namespace: str
    strategy_id: str


@dataclass(frozen=True, eq=False)
class Group:
    records: list[Planned]  # oldest first; of those with one timestamp, the shortest
    target: Destination | None = None  # set when the group is for distilling
    vectors: Vectors | None = None
    is_rewritable: bool = True
    spans_sessions: bool = False  # then only exact repeats go

    def similarity(self, one: int, other: int) -> float:
        if self.vectors is not None:
            return float(self.vectors[one] @ self.vectors[other])
        return overlap(subject(self.records[one].text), subject(self.records[other].text))


def peers(records: Iterable[Planned], strategies: Strategies) -> Iterator[Group]:
    """Records of one namespace, strategy and type, with equal metadata: applications filter on that."""
    for members in _grouped(
        records, lambda r: (normal(r.namespace), r.actor, r.strategy_id, r.record_type, r.metadata)
    ):
        first = members[0]  # the service stores what we write as a BASE record
        yield Group(
            members, is_rewritable=first.record_type == "BASE" and strategies.keeps(first.strategy_id, first.metadata)
        )


def across_sessions(records: Iterable[Planned], strategies: Strategies) -> Iterator[Group]:
    """One user's records with the very same text, which would be peers but for their sessions."""

    def place(record: Planned) -> Hashable:
        found = strategies.readings(record.namespace, record.strategy_id, record.record_type)
        values = next((own for own in found if own.get("actorId") == record.actor and "sessionId" in own), None)
        parts = normal(record.namespace).split("/")
        if not values or parts.count(values["sessionId"]) != 1:
            return record.key
        return tuple(None if part == values["sessionId"] else part for part in parts)

    owned = (record for record in records if record.actor)
    for alike in _grouped(owned, lambda r: (r.actor, r.text, r.strategy_id, r.record_type, r.metadata)):
        yield from (Group(members, spans_sessions=True) for members in _grouped(alike, place))


def distillable(records: list[Planned], strategies: Strategies, tenant: Tenant) -> Iterator[Group]:
    """One user's low-value episodes and summaries, where the templates prove whose they are and where facts go."""
    targets = {
        record.key: target
        for record in records
        if record.kind in DISTILLED_KINDS and record.decision in LOW_VALUE and record.record_type == "BASE"
        if (target := target_of(record, strategies, tenant))
    }
    eligible = (record for record in records if record.key in targets)
    for members in _grouped(eligible, lambda r: (r.actor, targets[r.key], r.metadata)):
        yield Group(members, targets[members[0].key])


def target_of(record: Record, strategies: Strategies, tenant: Tenant) -> Destination | None:
    found = strategies.readings(record.namespace, record.strategy_id, record.record_type)
    values = next((reading for reading in found if record.actor and reading.get("actorId") == record.actor), None)
    if not values:
        return None
    values.pop("sessionId", None)
    for strategy in strategies:
        if strategies.kind(strategy.id) == "fact" and strategies.keeps(strategy.id, record.metadata):
            for namespace in filter(None, (template.fill(**values) for template in strategy.templates)):
                owners = {reading.get("actorId") for reading in readings(strategy.templates, namespace)}
                if namespace.startswith(tenant.paths) and owners == {record.actor}:
                    return Destination(namespace, strategy.id)
    return None


def may_be_junk(record: Planned, tenant: Tenant) -> bool:
    """Whether a model may call it so: it is short, has no figure, and is of a kind that can be pruned."""
    is_prunable = tenant.models_name_junk and tenant.kinds[record.kind].prune  # type: ignore[index]
    said = unstamped(prose(record.text))
    return is_prunable and record.size <= junk.MAX_CHARACTERS and not any(map(str.isdecimal, said))


def exact_duplicates(group: Group) -> Iterator[list[int]]:
    """Positions, with the one to keep last. The same words about an amount, on two days, are two events."""
    positions = {record.key: position for position, record in enumerate(group.records)}
    for *older, newest in _grouped(group.records, lambda r: (r.text, r.ttl_days)):
        said = prose(newest.text)
        is_event = amounts(said) or (group.spans_sessions and quantities(said))
        same = [r for r in older if r.stated.date() == newest.stated.date() or not is_event]
        if same:
            yield [positions[record.key] for record in (*same, newest)]


def _grouped(records: Iterable[Planned], by: Callable[[Planned], Hashable]) -> list[list[Planned]]:
    groups = defaultdict(list)
    for record in sorted(records, key=lambda r: (r.stated, r.size, r.created, r.record_id)):
        groups[by(record)].append(record)
    return [members for members in groups.values() if len(members) > 1]
