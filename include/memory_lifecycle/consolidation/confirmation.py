"""Puts checked claims to the second opinion, each only once, and judges from all its replies whether to trust it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.marks import Disputes
from memory_lifecycle.consolidation.opinions import AT_FAULT, Opinions, Trouble
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.consolidation.requests import MAX_CHARACTERS
from memory_lifecycle.consolidation.second_opinion import question
from memory_lifecycle.parallel import in_parallel

MAX_FAILING_CONTROLS = 0.2
MIN_QUESTIONS = 10  # to call disagreement a pattern
ADVICE = "`memory-lifecycle doctor --exam` shows what the models get wrong"
MAX_CLAIMS = 20  # in one call
REVIEW_EVERY = 100  # calls, so that a bad model does not spend the whole budget before it is found out
DISPUTED = "disputed"

Parts = list[Claim]  # of one claim: where a record stands for several, one for each of those


class Calls:
    """One model's calls, each counted once however often it was split or repeated."""

    def __init__(self) -> None:
        self.made = self.failed_controls = self.unusable = self.partly_unusable = 0

    def count(self, results: Sequence[object]) -> None:
        troubles = [result for result in results if isinstance(result, Trouble)]
        is_faulty, has_answer = any(trouble in AT_FAULT for trouble in troubles), len(troubles) < len(results)
        self.made += has_answer or set(troubles) != {Trouble.PUT_OFF}
        self.failed_controls += Trouble.FAILED_CONTROLS in troubles
        self.unusable += is_faulty and not has_answer
        self.partly_unusable += is_faulty and has_answer

    @property
    def mostly_fail(self) -> bool:
        """One record that a model will not take is no fault of the model's, even on a night with no other call."""
        failed = self.unusable + self.partly_unusable
        return 2 * failed > self.made and (failed > 1 or self.unusable > 0)


class Trust:
    def __init__(self) -> None:
        self.first, self.second, self.agreed = Calls(), Calls(), Counter[bool]()

    @property
    def breach(self) -> str | None:
        """Why none of tonight's claims may be acted on."""
        second, disputed, answered = self.second, self.agreed[False], self.agreed.total()
        if second.failed_controls > MAX_FAILING_CONTROLS * second.made:
            return f"got questions with known answers wrong in {second.failed_controls} of {second.made} calls"
        if answered >= MIN_QUESTIONS and 2 * disputed > answered:
            return f"disputes {disputed} of the first one's {answered} claims"
        return None

    @property
    def problems(self) -> Iterator[str]:
        if self.breach:
            yield (
                f"consolidate: stopped, with no new claim acted on: the second opinion {self.breach}. {ADVICE}. "
                "They stay stopped until one is changed, or a person approves them in `memory-lifecycle review list`"
            )
        for name, calls in ("first", self.first), ("second", self.second):
            if calls.mostly_fail:
                share = f"{calls.unusable + calls.partly_unusable} of {calls.made} calls for the {name} opinion"
                yield f"consolidate: the reply was unusable in {share}, and those records wait. {ADVICE}"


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
            self.disputes.leave_open(part)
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
