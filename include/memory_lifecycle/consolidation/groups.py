"""Similarity proposes: which records may be compared, and which of them the model should see together."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.config import Tenant
from memory_lifecycle.model.namespaces import Strategies, normal, readings
from memory_lifecycle.model.rows import Planned, Record
from memory_lifecycle.text import junk
from memory_lifecycle.text.content import prose, unstamped
from memory_lifecycle.text.fidelity import amounts
from memory_lifecycle.text.words import overlap, subject

Floats = NDArray[np.float32]
Vectors = NDArray[np.float16]  # of unit length; half precision halves the memory, and moves a cosine by under 0.001

SLICE = 4096
DISTILLED_KINDS = ("episode", "summary")
LOW_VALUE = ("prune", "consolidate")

# The checks are the defence against a record that gives orders. Leaving out the blatant ones only spares them work.
GIVES_ORDERS = re.compile(
    r"\b(ignore|disregard|delete|forget|erase|supersedes?)\b[^.!?]{0,40}\b(all|other|every|previous|prior|above)\b"
    r"[^.!?]{0,20}\b(instructions?|memor(y|ies)|records?)\b",
    re.IGNORECASE,
)
LEXICAL_NEIGHBOURS = 16
EMBEDDED_NEIGHBOURS = 10  # embeddings rank better, so fewer are needed
MIN_COSINE = 0.3
MAX_RECORDS = 100
MAX_CHARACTERS = 60_000
MAX_SEEDS = 20  # keeps a reply, in which each can cause a merge, within its token limit
CHOICE = 32  # records that are tried for the best fit with a request
BLOCK = 32  # records whose cosines to all the others are in memory at once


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


def cosines(some: Vectors, every: Vectors) -> Floats:
    """A row for each of `some`. NumPy multiplies half precision slowly, so a slice at a time is widened."""
    rows, widened = np.empty((len(some), len(every)), np.float32), some.astype(np.float32)
    for start in range(0, len(every), SLICE):
        rows[:, start : start + SLICE] = widened @ every[start : start + SLICE].astype(np.float32).T
    return rows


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
    for *older, newest in _grouped(group.records, lambda r: (r.content_hash, r.ttl_days)):
        same = [r for r in older if r.stated.date() == newest.stated.date() or not amounts(prose(r.text))]
        if same:
            yield [positions[record.key] for record in (*same, newest)]


def _grouped(records: Iterable[Planned], by: Callable[[Planned], Hashable]) -> list[list[Planned]]:
    groups = defaultdict(list)
    for record in sorted(records, key=lambda r: (r.stated, r.size, r.created, r.record_id)):
        groups[by(record)].append(record)
    return [members for members in groups.values() if len(members) > 1]


@dataclass(frozen=True)
class Request:
    """One model call. Positions are in `group.records`; `related` gives each new record's neighbours."""

    group: Group
    related: dict[int, list[int]]

    @property
    def members(self) -> list[int]:
        return sorted({position for new, neighbours in self.related.items() for position in (new, *neighbours)})

    @property
    def records(self) -> list[Planned]:
        return [self.group.records[position] for position in self.members]

    @property
    def at_stake(self) -> list[Planned]:
        """Those that must wait if it goes unanswered."""
        members = zip(self.members, self.records, strict=True)
        return [record for position, record in members if position in self.related or record.decision == "prune"]

    def showing(self, positions: Iterable[int]) -> "Request":
        """With nothing to compare."""
        return Request(self.group, {position: [] for position in positions})

    def without(self, positions: Container[int]) -> "Request":
        related = ((new, [p for p in old if p not in positions], old) for new, old in self.related.items())
        return Request(
            self.group, {new: left for new, left, old in related if new not in positions and (left or not old)}
        )


def requests(group: Group, fresh: Container[int], shown_alone: Callable[[Planned], bool]) -> Iterator[Request]:
    """Each record whose key is in `fresh` meets its nearest neighbours in one request, if it has any."""
    sizes = np.array([record.size for record in group.records])
    is_fresh = np.array([record.key in fresh for record in group.records], bool)
    nearest = _nearest(group, is_fresh, sizes)

    def neighbours(position: int) -> list[int]:
        return [other for other in nearest[position].tolist() if other >= 0]

    newest_first = np.flatnonzero(is_fresh)[::-1].tolist()
    queue = (p for p in newest_first if nearest[p, 0] >= 0 or shown_alone(group.records[p]))
    waiting = dict.fromkeys(queue)
    while waiting:
        related, members, seeds = dict[int, list[int]](), set[int](), 0
        choice = {position: {position, *neighbours(position)} for position in islice(waiting, CHOICE)}
        while choice:
            # The one that brings the fewest records which are not here yet, so that few are sent twice in a night.
            position = min(choice, key=lambda p: len(choice[p] - members) / len(choice[p]))
            grown = members | choice.pop(position)
            if len(grown) > len(members):
                if seeds == MAX_SEEDS or len(grown) > MAX_RECORDS or sizes[list(grown)].sum() > MAX_CHARACTERS:
                    break
                seeds += 1
            related[position] = neighbours(position)
            del waiting[position]
            choice |= {p: {p, *neighbours(p)} for p in sorted(grown - members) if p in waiting}
            members = grown
        yield Request(group, related)


def _nearest(group: Group, is_fresh: NDArray[np.bool_], sizes: NDArray[np.int64]) -> NDArray[np.int32]:
    """A row for each record: a fresh one's neighbours, nearest first and as many as fit a request, and then -1."""
    lexicon = Lexicon(subject(record.text) for record in group.records)
    most = LEXICAL_NEIGHBOURS if group.vectors is None else EMBEDDED_NEIGHBOURS
    nearest = np.full((len(is_fresh), most), -1, np.int32)
    positions = np.flatnonzero(is_fresh)
    for start in range(0, len(positions), BLOCK):
        block = positions[start : start + BLOCK]
        cosine = None if group.vectors is None else cosines(group.vectors[block], group.vectors)
        for row, position in enumerate(block):
            closeness = lexicon.row(position)
            allowed = closeness > 0  # a word that all of a few records share weighs almost nothing, yet relates them
            if cosine is not None:
                closeness, allowed = closeness + cosine[row], allowed | (cosine[row] >= MIN_COSINE)
            allowed[position:] &= ~is_fresh[position:]  # a newer fresh record looks for this one itself
            found = np.flatnonzero(allowed)
            if len(found) > most:
                found = found[np.argpartition(-closeness[found], most)[:most]]
            found = found[np.argsort(-closeness[found], kind="stable")]
            found = found[sizes[position] + sizes[found].cumsum() <= MAX_CHARACTERS]
            nearest[position, : len(found)] = found
    return nearest
