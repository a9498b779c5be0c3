"""The way of a claim: one model makes it, code checks it, a second model is asked, and only agreement is accepted."""

import logging
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice, takewhile

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.candidates import MAX_CHARACTERS, Request, requests
from memory_lifecycle.consolidation.checks import DOUBTFUL, objection, overreaching
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import GIVES_ORDERS, Group, exact_duplicates, may_be_junk
from memory_lifecycle.consolidation.opinions import Opinions, Trouble
from memory_lifecycle.consolidation.originals import Originals
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.consolidation.second_opinion import questions
from memory_lifecycle.consolidation.trust import Calls, Trust
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.junk import is_junk

log = logging.getLogger(__name__)

MAX_CLAIMS = 20  # in one call for a second opinion
REVIEW_EVERY = 100  # such calls, so that a bad model does not spend the whole budget before it is found out


class Judge:
    def __init__(
        self,
        tenant: Tenant,
        opinions: Opinions,
        embeddings: Embeddings | None,
        originals: Originals,
        findings: Findings,
    ) -> None:
        self._tenant, self._opinions, self._embeddings, self._originals = tenant, opinions, embeddings, originals
        self._findings, self._trust = findings, Trust()
        self._declined: list[tuple[Calls, list[Planned]]] = []

    def compare(self, groups: Iterable[Group], fresh: Container[int]) -> Trust:
        """Adds to the findings. They may be acted on unless the result has a `breach`."""
        settings = self._tenant.consolidation
        asked = (request for group in groups for request in self._requests(group, fresh))
        claims = self._checked(in_parallel(self._opinions.first, asked, settings.concurrency))
        for claim in self._confirmed(claims) if settings.verify else claims:
            self._findings.accept(claim, settings.model_ids)
        for calls, records in self._declined:
            if calls.are_mostly_declined:
                self._findings.put_off(records)
        return self._trust

    def _requests(self, group: Group, fresh: Container[int]) -> Iterator[Request]:
        findings = self._findings
        if not any(record.key in fresh for record in group.records):
            return
        for positions in () if group.target else exact_duplicates(group):
            findings.accept(Claim("duplicate", group, positions, positions[-1]), [])
        left = [r for r in group.records if r.record_id not in findings.taken and not GIVES_ORDERS.search(r.text)]
        if len(left) < 2:
            return
        group = self._with_vectors(replace(group, records=left))
        compared = {record.key for record in group.records}
        findings.put_off(record for record in left if record.key in fresh and record.key not in compared)

        def is_shown_alone(record: Planned) -> bool:
            return not group.target and may_be_junk(record, self._tenant) and not is_junk(record.text)

        for request in requests(group, fresh, is_shown_alone) if compared else ():
            if findings.is_full:
                findings.put_off(request.at_stake)
            else:
                yield request

    def _with_vectors(self, group: Group) -> Group:
        """It leaves out any record that has none tonight."""
        try:
            if not self._opinions.error:
                return self._embeddings.add_to(group) if self._embeddings else group
        except AwsError as error:
            self._opinions.error = error
        return replace(group, records=[])

    def _checked(self, replies: Iterable[list[tuple[Request, list[Claim] | Trouble]]]) -> Iterator[Claim]:
        for number, parts in enumerate(replies, 1):
            self._trust.first.count(got for _, got in parts)
            claims = list[Claim]()
            for request, got in parts:
                if isinstance(got, Trouble):
                    self._set_back(got, self._trust.first, request.records, request.at_stake)
                else:
                    claims += got
            suspects = overreaching(claims)
            yield from (claim for claim in claims if self._passes(claim, suspects))
            if number % 200 == 0:
                log.info("%d first opinions, %d proposals so far", number, len(self._findings.proposals))

    def _passes(self, claim: Claim, suspects: set[int | None]) -> bool:
        try:
            failed = objection(claim, self._tenant, self._originals, suspects)
        except AwsError as error:
            self._opinions.error = error
            self._findings.put_off(claim.records)
            return False
        if failed:
            self._findings.refuse(failed, claim.records)
        if failed == DOUBTFUL:
            self._findings.conflicts += [(older, claim.records[-1].record_id) for older in claim.sources]
        return not failed

    def _confirmed(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        def ask(batch: list[Claim]) -> tuple[list[Claim], list[bool | Trouble]]:
            return batch, self._opinions.second([question for claim in batch for question in questions(claim)])

        trust, replies = self._trust, in_parallel(ask, _batches(claims), self._tenant.consolidation.concurrency)
        for batch, answers in takewhile(lambda _: trust.second.made % REVIEW_EVERY or not trust.breach, replies):
            trust.second.count(answers)
            trust.agreed.update(answer for answer in answers if isinstance(answer, bool))
            unread = iter(answers)
            for claim in batch:
                yield from self._agreed_part(claim, list(islice(unread, len(questions(claim)))))

    def _agreed_part(self, claim: Claim, answers: list[bool | Trouble]) -> Iterator[Claim]:
        """Where one record stands for several, each of those has an answer of its own."""
        keeper = claim.positions[-1:] if claim.keep is not None else []
        shares = [[position] for position in claim.positions[:-1]] if keeper else [claim.positions]
        agreed = list[int]()
        for positions, answer in zip(shares, answers, strict=True):
            records = replace(claim, positions=positions + keeper).records
            if isinstance(answer, Trouble):
                self._set_back(answer, self._trust.second, records, records)
            elif answer:
                agreed += positions
            else:
                self._findings.refuse("disputed", records)
        if agreed:
            yield replace(claim, positions=agreed + keeper)

    def _set_back(self, trouble: Trouble, calls: Calls, shown: list[Planned], at_stake: list[Planned]) -> None:
        """What a model declines tonight it will decline tomorrow, so those records are not kept waiting for it."""
        if trouble != Trouble.PUT_OFF:
            self._findings.refuse(trouble.value, shown)
        if trouble == Trouble.DECLINED:
            self._declined.append((calls, at_stake))
        else:
            self._findings.put_off(at_stake)


def _batches(claims: Iterable[Claim]) -> Iterator[list[Claim]]:
    """Each of one group, so that a second opinion sees no records together that a first could not."""
    for _, own in groupby(claims, lambda claim: claim.group):
        batch, size = list[Claim](), 0
        for claim in own:
            more = sum(len(note.text) for question in questions(claim) for note in (*question.a, *question.b))
            if batch and (len(batch) == MAX_CLAIMS or size + more > MAX_CHARACTERS):
                yield batch
                batch, size = [], 0
            batch.append(claim)
            size += more
        yield batch
