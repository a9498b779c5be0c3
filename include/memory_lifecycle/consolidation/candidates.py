"""Similarity proposes: which records the model should see together."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.consolidation.groups import Group, Lexicon, cosines
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.text.words import subject

LEXICAL_NEIGHBOURS = 16
EMBEDDED_NEIGHBOURS = 10  # embeddings rank better, so fewer are needed
MIN_COSINE = 0.3
MAX_RECORDS = 100
MAX_CHARACTERS = 60_000
MAX_SEEDS = 20  # keeps a reply, in which each can cause a merge, within its token limit
CHOICE = 32  # records that are tried for the best fit with a request
BLOCK = 32  # records whose cosines to all the others are in memory at once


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
