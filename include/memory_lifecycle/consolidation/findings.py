"""What a night's comparing has come to, and which of its claims fit within the limit and with each other."""

from array import array
from collections import Counter
from collections.abc import Iterable, MutableSequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from memory_lifecycle.consolidation.checks import DOUBTFUL
from memory_lifecycle.consolidation.doubts import Doubt, is_taste
from memory_lifecycle.consolidation.opinions import Trouble
from memory_lifecycle.consolidation.prompt import OUTDATING, Claim
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.model.rows import JUNK, Planned, Proposal, record_key


@dataclass
class Findings:
    removals: int  # what is left of the night's limit
    taken: set[str]  # records that a proposal removes already
    is_full: bool = False
    proposals: list[Proposal] = field(default_factory=list)
    postponed: list[Proposal] = field(default_factory=list)  # agreed on, and over the limit
    refusals: list[tuple[str, list[str]]] = field(default_factory=list)  # the check that failed, and the record ids
    # Keys, some repeated, of records that wait for another night. There can be millions, too many for a set.
    unfinished: MutableSequence[int] = field(default_factory=lambda: array("q"))
    declined: MutableSequence[int] = field(default_factory=lambda: array("q"))
    _junk: list[Planned] = field(default_factory=list)
    _doubts: list[Doubt] = field(default_factory=list)
    _crossed: list[int] = field(default_factory=list)  # keys of records whose claim another has got in the way of
    _revised: set[str] = field(default_factory=set)
    _witnesses: set[str] = field(default_factory=set)  # they must stay for as long as a postponed proposal waits

    @property
    def waiting(self) -> int:
        return len(np.unique(self.unfinished))

    @property
    def refused(self) -> dict[str, int]:
        return dict(Counter(check for check, _ in self.refusals))

    @property
    def junk(self) -> list[Planned]:
        """A record that replaces another has something to remember."""
        replacing = {name for proposal in [*self.proposals, *self.postponed] for name in _witness(proposal)}
        return [record for record in self._junk if record.record_id not in replacing]

    @property
    def junk_proposals(self) -> list[Proposal]:
        return [Proposal(outcome=JUNK, sources=[record.record_id]) for record in self.junk]

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt for doubt in self._doubts if doubt.older.record_id not in self.taken]

    def refuse(self, check: str, records: Iterable[Planned]) -> None:
        self.refusals.append((check, [record.record_id for record in records]))

    def put_off(self, records: Iterable[Planned]) -> None:
        self.unfinished.extend(record.key for record in records)

    def set_back(self, trouble: Trouble, shown: list[Planned], at_stake: list[Planned]) -> None:
        """What a model declines tonight it will decline tomorrow, so those records are not kept waiting for it."""
        if trouble != Trouble.PUT_OFF:
            self.refuse(trouble.value, shown)
        (self.declined if trouble == Trouble.DECLINED else self.unfinished).extend(record.key for record in at_stake)

    def doubt(self, claim: Claim) -> None:
        doubts = (Doubt(older, claim.records[-1], claim.confidence) for older in claim.sources)
        serious = [doubt for doubt in doubts if not is_taste(doubt.older, doubt.newer)]
        self.refuse(DOUBTFUL if serious else "doubtful_taste", claim.records)
        self._doubts += serious

    def withdraw(self, claimed: Iterable[int]) -> None:
        """Leaves only the refusals."""
        sources = (name for own in [*self.proposals, *self.postponed] for name in own.sources)
        self.unfinished.extend(chain(claimed, map(record_key, sources)))
        self.proposals, self.postponed, self._junk, self._doubts = [], [], [], []

    def accept(self, claim: Claim, models: list[str], stamp: int = 0) -> None:
        """Of a group's claims, those that keep an older record must come first."""
        sources = [record for record in claim.sources if record.record_id not in self.taken]
        if claim.outcome == JUNK:
            self._junk += claim.sources
        elif self._is_crossed(claim, sources):
            self._crossed += [record.key for record in sources]
        elif claim.outcome in OUTDATING and any(record.record_id in self._revised for record in claim.sources):
            self.put_off([*sources, claim.records[-1]])  # the newer meets what is left on the next night
        elif sources:
            cost = sum(record.decision != "prune" for record in sources)  # pruning has paid for its records already
            self._fit(_proposal(claim, sources, models, stamp), cost)

    def _is_crossed(self, claim: Claim, sources: list[Planned]) -> bool:
        if claim.keep is None:
            return sources != claim.sources
        # Two records with one timestamp could each be made to stand for the other.
        keeper = claim.records[-1]
        return keeper.record_id in self.taken and any(record.stated == keeper.stated for record in sources)

    def _fit(self, proposal: Proposal, cost: int) -> None:
        self.is_full |= cost > 0 and self.removals <= 0
        if cost > self.removals or self._witnesses.intersection(proposal.sources):
            self.postponed.append(proposal)
            self._witnesses.update(_witness(proposal))
        else:
            self.removals -= cost
            self.taken.update(proposal.sources)
            self._revised.update(proposal.sources if proposal.newer else ())
            self.proposals.append(proposal)

    def close(self) -> None:
        """A record that waits to be compared may be all that outdates an older one, so it is not outdated tonight."""
        unasked, undone = Keys(np.array(self.unfinished, np.int64)), set[str]()

        def stands(proposal: Proposal) -> bool:
            is_early = any(name in undone or record_key(name) in unasked for name in proposal.sources)
            if is_early and _witness(proposal):
                undone.update([*proposal.sources, *_witness(proposal)])
                return False
            return True

        self.proposals = list(filter(stands, self.proposals))
        self.postponed = list(filter(stands, self.postponed))
        later = (name for proposal in self.postponed for name in proposal.sources)
        self.unfinished.extend(chain(self._crossed, map(record_key, chain(undone, later))))


def _proposal(claim: Claim, sources: list[Planned], models: list[str], stamp: int) -> Proposal:
    kept = None if claim.keep is None else claim.records[-1].record_id
    return Proposal(
        outcome=claim.outcome,
        sources=[record.record_id for record in sources],
        keep=None if claim.text else kept,
        newer=kept if claim.text else None,
        text=claim.text or None,
        confidence=claim.confidence,
        models=models,
        stamp=stamp,
    )


def _witness(proposal: Proposal) -> list[str]:
    """The record that shows its sources to be outdated, if that is why they go."""
    return [str(proposal.staying)] if proposal.outcome in OUTDATING else []
