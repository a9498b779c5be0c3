"""Similarity proposes: which records the model should see together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from memory_lifecycle.consolidation.groups import Group
from memory_lifecycle.consolidation.similarity import Lexicon

NEIGHBOURS = 16
MAX_RECORDS = 100
MAX_CHARACTERS = 60_000
MAX_SEEDS = 20  # keeps a reply, in which each can cause a merge, within its token limit
MIN_LEXICAL = 0.03
MIN_COSINE = 0.3


@dataclass(frozen=True)
class Request:
    """One model call. Positions are in `group.records`; `related` gives each new record's neighbours."""

    group: Group
    related: dict[int, list[int]]

    @property
    def members(self) -> list[int]:
        return sorted({position for new, neighbours in self.related.items() for position in (new, *neighbours)})


def requests(group: Group, fresh: set[int]) -> Iterator[Request]:
    """Each record whose key is in `fresh` meets its nearest neighbours in one request, if it has any."""
    is_fresh = np.array([record.key in fresh for record in group.records])
    lexicon = Lexicon([record.text for record in group.records])

    def size(positions: set[int]) -> int:
        return sum(group.records[position].size for position in positions)

    @cache
    def neighbours(position: int) -> list[int]:
        closeness = lexicon.row(position)
        allowed = closeness >= MIN_LEXICAL
        if group.vectors is not None:
            cosine = group.vectors @ group.vectors[position]
            closeness, allowed = closeness + cosine, allowed | (cosine >= MIN_COSINE)
        allowed[position:] &= ~is_fresh[position:]  # a newer fresh record looks for this one itself
        found = np.flatnonzero(allowed)
        if len(found) > NEIGHBOURS:
            found = found[np.argpartition(-closeness[found], NEIGHBOURS)[:NEIGHBOURS]]
        nearest: list[int] = found[np.argsort(-closeness[found], kind="stable")].tolist()
        while size({position, *nearest}) > MAX_CHARACTERS:
            nearest.pop()
        return nearest

    waiting = dict.fromkeys(np.flatnonzero(is_fresh).tolist())
    while waiting:
        related: dict[int, list[int]] = {}
        members: set[int] = set()
        seeds = 0
        while waiting and seeds < MAX_SEEDS:
            newest = next(reversed(waiting))
            grown = members | {newest, *neighbours(newest)}
            if len(grown) > MAX_RECORDS or size(grown) > MAX_CHARACTERS:
                break
            if not neighbours(newest):
                del waiting[newest]
                continue
            members, seeds = grown, seeds + 1
            # Fresh members whose own neighbours are all here already ride along.
            for position in [p for p in members if p in waiting and members.issuperset(neighbours(p))]:
                related[position] = neighbours(position)
                del waiting[position]
        if related:
            yield Request(group, related)
