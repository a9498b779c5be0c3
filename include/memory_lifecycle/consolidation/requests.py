"""Similarity proposes: which records of a group the model sees together."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.consolidation.groups import LASTING_KINDS, MIN_COSINE, Floats, Group, Lexicon, Vectors
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.text.words import subject

LEXICAL_NEIGHBOURS = 16
EMBEDDED_NEIGHBOURS = 10  # embeddings rank better, so fewer are needed
SURE_NEIGHBOURS = 4
MAX_RECORDS = 100
MAX_CHARACTERS = 60_000
BLOCK = 32  # records whose cosines to all the others are in memory at once
SLICE = 4096
ANNOUNCES_CHANGE = re.compile(
    r"\b(now(adays)?|no longer|any ?more|these days|instead|new|moved|relocated|switched|changed|started|joined|became"
    r"|stopped|quit|left|sold|retired|married|divorced|(gave|given) up)\b",
    re.IGNORECASE,
)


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
    """Each record whose key is in `fresh` has a turn, in which it meets its neighbours.

    Of those that have a turn of their own it is sure to meet only the nearest. Else a first night would send each
    record many times. Turns that have neighbours in common share a request, so it meets most of the others too.
    """
    sizes = np.array([record.size for record in group.records])
    is_fresh = np.array([record.key in fresh for record in group.records], bool)
    nearest = _nearest(group, is_fresh, sizes)
    newest_first = np.flatnonzero(is_fresh)[::-1].tolist()
    waiting = dict.fromkeys(p for p in newest_first if nearest[p, 0] >= 0 or shown_alone(group.records[p]))
    have_turns = set(waiting)

    def turn(position: int) -> _Turn:
        near = [other for other in nearest[position].tolist() if other >= 0]
        needed = {position, *near[:SURE_NEIGHBOURS], *(other for other in near if other not in have_turns)}
        return _Turn(near, needed)

    while waiting:
        yield Request(group, _take_turns(waiting, turn, sizes))


def _take_turns(
    waiting: dict[int, None], turn: Callable[[int], "_Turn"], sizes: NDArray[np.int64]
) -> dict[int, list[int]]:
    """Takes from `waiting` those that fill one request best, and gives each one's neighbours in it."""
    taken, members, wanted = dict[int, _Turn](), set[int](), Counter[int]()
    choice = {position: turn(position) for position in islice(waiting, MAX_RECORDS)}
    while choice:
        position = max(choice, key=lambda p: choice[p].fit(members, wanted[p]))
        grown = members | choice[position].needed
        if len(grown) > MAX_RECORDS or sizes[list(grown)].sum() > MAX_CHARACTERS:
            break
        taken[position] = choice.pop(position)
        del waiting[position]
        for new in sorted(grown - members):
            wanted.update(near := turn(new).near)
            choice |= {p: turn(p) for p in (new, *near) if p in waiting and p not in choice}
        members = grown
    return {new: [other for other in own.near if other in members] for new, own in taken.items()}


@dataclass(frozen=True)
class _Turn:
    near: list[int]
    needed: set[int]

    def fit(self, members: set[int], wanted_by: int) -> float:
        """The meetings that it would add to a request, for each record that it would add."""
        return (1 + wanted_by + len(members.intersection(self.near))) / (0.5 + len(self.needed - members))


def _nearest(group: Group, is_fresh: NDArray[np.bool_], sizes: NDArray[np.int64]) -> NDArray[np.int32]:
    """A row for each record: a fresh one's neighbours, nearest first and as many as fit a request, and then -1."""
    lexicon = Lexicon(subject(record.text) for record in group.records)
    most = LEXICAL_NEIGHBOURS if group.vectors is None else EMBEDDED_NEIGHBOURS
    nearest = np.full((len(is_fresh), most), -1, np.int32)
    positions, are_changes = np.flatnonzero(is_fresh), np.array([_announces_change(r) for r in group.records])
    for start in range(0, len(positions), BLOCK):
        block = positions[start : start + BLOCK]
        cosine = None if group.vectors is None else _cosines(group.vectors[block], group.vectors)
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
            if len(found) < most:
                newer = position + np.flatnonzero((are_changes & ~is_fresh & ~allowed)[position:])
                older = np.flatnonzero(~allowed[:position] & are_changes[position])
                found = np.concatenate([found, newer[::-1], older[::-1]])[:most]
            found = found[sizes[position] + sizes[found].cumsum() <= MAX_CHARACTERS]
            nearest[position, : len(found)] = found
    return nearest


def _announces_change(record: Planned) -> bool:
    """Then it is also a neighbour of older records that are unlike it: `moved to Porto` of `lives in Lisbon`."""
    return record.kind in LASTING_KINDS and bool(ANNOUNCES_CHANGE.search(record.text))


def _cosines(some: Vectors, every: Vectors) -> Floats:
    """A row for each of `some`. NumPy multiplies half precision slowly, so a slice at a time is widened."""
    rows, widened = np.empty((len(some), len(every)), np.float32), some.astype(np.float32)
    for start in range(0, len(every), SLICE):
        rows[:, start : start + SLICE] = widened @ every[start : start + SLICE].astype(np.float32).T
    return rows
