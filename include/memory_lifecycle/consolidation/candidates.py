"""Similarity proposes: which records the model should see together."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.consolidation.groups import Group
from memory_lifecycle.consolidation.similarity import Lexicon, cosines

NEIGHBOURS = 16
MAX_RECORDS = 100
MAX_CHARACTERS = 60_000
MAX_SEEDS = 20  # keeps a reply, in which each can cause a merge, within its token limit
MIN_LEXICAL = 0.03
MIN_COSINE = 0.3
BLOCK = 32  # records whose cosines to all the others are in memory at once


@dataclass(frozen=True)
class Request:
    """One model call. Positions are in `group.records`; `related` gives each new record's neighbours."""

    group: Group
    related: dict[int, list[int]]

    @property
    def members(self) -> list[int]:
        return sorted({position for new, neighbours in self.related.items() for position in (new, *neighbours)})


def requests(group: Group, fresh: Container[int]) -> Iterator[Request]:
    """Each record whose key is in `fresh` meets its nearest neighbours in one request, if it has any."""
    sizes = np.array([record.size for record in group.records])
    nearest = _nearest(group, np.array([record.key in fresh for record in group.records]))

    def neighbours(position: int) -> list[int]:
        found = nearest[position][nearest[position] >= 0]
        fitting: list[int] = found[sizes[position] + sizes[found].cumsum() <= MAX_CHARACTERS].tolist()
        return fitting

    waiting = {position for position in np.flatnonzero(nearest[:, 0] >= 0).tolist() if neighbours(position)}
    related: dict[int, list[int]] = {}
    members: set[int] = set()
    seeds = 0
    for newest in sorted(waiting, reverse=True):
        if newest not in waiting:
            continue
        own = {newest, *neighbours(newest)}
        grown = members | own
        if seeds == MAX_SEEDS or len(grown) > MAX_RECORDS or sizes[list(grown)].sum() > MAX_CHARACTERS:
            yield Request(group, related)
            related, grown, seeds = {}, own, 0
        members, seeds = grown, seeds + 1
        # Fresh members whose own neighbours are all here already ride along.
        for position in members & waiting:
            if members.issuperset(found := neighbours(position)):
                related[position] = found
                waiting.remove(position)
    if related:
        yield Request(group, related)


def _nearest(group: Group, is_fresh: NDArray[np.bool_]) -> NDArray[np.int32]:
    """A row for each record: a fresh one's neighbours, nearest first, and then -1."""
    lexicon = Lexicon(record.text for record in group.records)
    nearest = np.full((len(is_fresh), NEIGHBOURS), -1, np.int32)
    positions = np.flatnonzero(is_fresh)
    for start in range(0, len(positions), BLOCK):
        block = positions[start : start + BLOCK]
        cosine = None if group.vectors is None else cosines(group.vectors[block], group.vectors)
        for row, position in enumerate(block):
            closeness = lexicon.row(position)
            allowed = closeness >= MIN_LEXICAL
            if cosine is not None:
                closeness, allowed = closeness + cosine[row], allowed | (cosine[row] >= MIN_COSINE)
            allowed[position:] &= ~is_fresh[position:]  # a newer fresh record looks for this one itself
            found = np.flatnonzero(allowed)
            if len(found) > NEIGHBOURS:
                found = found[np.argpartition(-closeness[found], NEIGHBOURS)[:NEIGHBOURS]]
            nearest[position, : len(found)] = found[np.argsort(-closeness[found], kind="stable")]
    return nearest
