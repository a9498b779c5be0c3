"""What a night's comparing has come to, and which of its claims fit within the limit and with each other."""

from array import array
from collections import Counter
from collections.abc import Iterable, MutableSequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from memory_lifecycle.consolidation.opinions import Trouble
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.model.rows import JUNK, Planned, Proposal, record_key


@dataclass
class Findings:
    removals: int  # what is left of the night's limit
    taken: set[str]  # records that a proposal removes already
    is_full: bool = False
    proposals: list[Proposal] = field(default_factory=list)
    _junk: list[Planned] = field(default_factory=list)
    conflicts: list[tuple[Planned, str]] = field(default_factory=list)  # an older record, and the newer one's id
    refusals: list[tuple[str, list[str]]] = field(default_factory=list)  # the check that failed, and the record ids
    # Keys, some repeated, of records that wait for another night. There can be millions, too many for a set.
    unfinished: MutableSequence[int] = field(default_factory=lambda: array("q"))

    declined: MutableSequence[int] = field(default_factory=lambda: array("q"))

    @property
    def waiting(self) -> int:
        return len(np.unique(self.unfinished))

    @property
    def refused(self) -> dict[str, int]:
        return dict(Counter(check for check, _ in self.refusals))

    @property
    def junk(self) -> list[Planned]:
        """A record that replaces another has something to remember."""
        replacing = {proposal.keep for proposal in self.proposals if proposal.outcome == "supersede"}
        return [record for record in self._junk if record.record_id not in replacing]

    @property
    def junk_proposals(self) -> list[Proposal]:
        return [Proposal(outcome=JUNK, sources=[record.record_id]) for record in self.junk]

    def refuse(self, check: str, records: Iterable[Planned]) -> None:
        self.refusals.append((check, [record.record_id for record in records]))

    def put_off(self, records: Iterable[Planned]) -> None:
        self.unfinished.extend(record.key for record in records)

    def set_back(self, trouble: Trouble, shown: list[Planned], at_stake: list[Planned]) -> None:
        """What a model declines tonight it will decline tomorrow, so those records are not kept waiting for it."""
        if trouble != Trouble.PUT_OFF:
            self.refuse(trouble.value, shown)
        (self.declined if trouble == Trouble.DECLINED else self.unfinished).extend(record.key for record in at_stake)

    def withdraw(self, claimed: Iterable[int]) -> None:
        """Leaves only the refusals."""
        self.unfinished.extend(chain(claimed, (record_key(name) for own in self.proposals for name in own.sources)))
        self.proposals, self._junk, self.conflicts = [], [], []

    def accept(self, claim: Claim, models: list[str]) -> None:
        keeper = claim.records[-1] if claim.keep is not None else None
        sources = [record for record in claim.sources if not (keeper and record.record_id in self.taken)]
        if claim.outcome == JUNK:
            self._junk += sources
            return
        ids = [record.record_id for record in sources]
        cost = sum(record.decision != "prune" for record in sources)  # pruning has paid for its records already
        self.is_full |= cost > 0 and self.removals <= 0
        # Two records with one timestamp could each be made to stand for the other.
        may_circle = keeper and keeper.record_id in self.taken and any(r.stated == keeper.stated for r in sources)
        if cost > self.removals or self.taken.intersection(ids) or may_circle:
            self.put_off(sources)
        elif sources:
            self.removals -= cost
            self.taken.update(ids)
            self.proposals.append(
                Proposal(
                    outcome=claim.outcome,
                    sources=ids,
                    keep=keeper.record_id if keeper else None,
                    text=claim.text or None,
                    confidence=claim.confidence,
                    models=models,
                )
            )
