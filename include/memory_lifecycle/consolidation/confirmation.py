"""Puts checked claims to the second opinion, in batches and each only once, and lets through what it bears out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from memory_lifecycle.consolidation.candidates import MAX_CHARACTERS
from memory_lifecycle.consolidation.disputes import Disputes
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.opinions import Opinions, Trouble
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.consolidation.second_opinion import question
from memory_lifecycle.consolidation.trust import Trust
from memory_lifecycle.parallel import in_parallel

MAX_CLAIMS = 20  # in one call
REVIEW_EVERY = 100  # calls, so that a bad model does not spend the whole budget before it is found out
DISPUTED = "disputed"

Parts = list[Claim]  # of one claim: where a record stands for several, one for each of those


@dataclass
class Confirmation:
    opinions: Opinions
    disputes: Disputes
    findings: Findings
    trust: Trust

    def of(self, claims: Iterable[Claim], concurrency: int) -> Iterator[Claim]:
        def ask(batch: list[Parts]) -> tuple[list[Parts], list[bool | Trouble]]:
            return batch, self.opinions.second([question(part) for parts in batch for part in parts])

        for batch, answers in in_parallel(ask, _batches(self._unasked(claims)), concurrency):
            self.trust.second.count(answers)
            unread = iter(answers)
            for parts in batch:
                if agreed := [part for part in parts if self._is_agreed(part, next(unread))]:
                    older = [position for part in agreed[:-1] for position in part.positions[:-1]]
                    yield replace(agreed[-1], positions=older + agreed[-1].positions)
            if self.trust.second.made % REVIEW_EVERY == 0 and self.trust.breach:
                self.opinions.stop()

    def _unasked(self, claims: Iterable[Claim]) -> Iterator[Parts]:
        asked = set[int]()
        for claim in claims:
            pairs = [[older, claim.positions[-1]] for older in claim.positions[:-1]]
            questions = [claim] if claim.keep is None else [replace(claim, positions=pair) for pair in pairs]
            parts = []
            for part in questions:
                if (stamp := self.disputes.stamp(part)) in asked:
                    continue
                asked.add(stamp)
                if self.disputes.find(part):
                    self.findings.refuse(DISPUTED, part.records)
                else:
                    parts.append(part)
            if parts:
                yield parts

    def _is_agreed(self, part: Claim, answer: bool | Trouble) -> bool:
        if isinstance(answer, Trouble):
            self.findings.set_back(answer, part.records, part.records)
            return False
        self.trust.agreed[answer] += 1
        if not answer:
            self.disputes.add(part)
            self.findings.refuse(DISPUTED, part.records)
        return answer


def _batches(claims: Iterable[Parts]) -> Iterator[list[Parts]]:
    """Each of one group, so that a second opinion sees no records together that a first could not."""
    for _, own in groupby(claims, lambda parts: parts[0].group):
        batch, size = list[Parts](), 0
        for parts in own:
            more = sum(len(part.text) + sum(record.size for record in part.records) for part in parts)
            if batch and (len(batch) == MAX_CLAIMS or size + more > MAX_CHARACTERS):
                yield batch
                batch, size = [], 0
            batch.append(parts)
            size += more
        yield batch
