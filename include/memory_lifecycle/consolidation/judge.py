"""The way of a claim: one model makes it, code checks it, a second model is asked, and only agreement is accepted."""

import logging
from array import array
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.checks import DOUBTFUL, STILL_NEEDED, Originals, objection, overreaching
from memory_lifecycle.consolidation.confirmation import Confirmation, Trust
from memory_lifecycle.consolidation.embeddings import Embeddings, NoVectorError
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import GIVES_ORDERS, Group, exact_duplicates, may_be_junk
from memory_lifecycle.consolidation.marks import Agreed, Disputes
from memory_lifecycle.consolidation.opinions import Opinions, Trouble
from memory_lifecycle.consolidation.prompt import OUTDATING, Claim
from memory_lifecycle.consolidation.requests import Request, requests
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.junk import is_junk

log = logging.getLogger(__name__)


@dataclass
class Judge:
    tenant: Tenant
    opinions: Opinions
    embeddings: Embeddings | None
    originals: Originals
    disputes: Disputes
    findings: Findings
    agreed: Agreed
    trust: Trust = field(default_factory=Trust)

    def compare(self, groups: Iterable[Group], fresh: Container[int]) -> None:
        """Adds to the findings. If the models prove untrustworthy, all that they made a claim about waits."""
        settings, findings, claimed = self.tenant.consolidation, self.findings, array("q")
        asked = (request for group in groups for request in self._requests(group, fresh))
        claims = self._checked(in_parallel(self.opinions.first, asked, settings.concurrency), claimed)
        if settings.verify:
            claims = Confirmation(self.opinions, self.disputes, findings, self.trust).of(claims, settings.concurrency)
        for _, own in groupby(claims, lambda claim: claim.group):
            self._accept(own)
        if self.trust.breach:
            findings.withdraw(claimed)
        if self.trust.first.mostly_fail or self.trust.second.mostly_fail:
            findings.unfinished.extend(findings.declined)
        findings.close()

    def _accept(self, claims: Iterable[Claim]) -> None:
        """A chain is taken from its oldest link, so that a limit never leaves a record without what outdates it."""
        for claim in sorted(claims, key=lambda claim: (claim.outcome not in OUTDATING, claim.positions[-1])):
            if claim.outcome in OUTDATING and any(map(self.disputes.need, claim.sources)):
                self.findings.refuse(STILL_NEEDED, claim.records)
                self.disputes.leave_open(claim)
            else:
                self.findings.accept(claim, list(self.opinions.models.ids), self.agreed.stamp(claim))

    def _requests(self, group: Group, fresh: Container[int]) -> Iterator[Request]:
        new = {record.key for record in group.records if record.key in fresh}
        if not new or not (group := self._for_the_models(group, new)).records:
            return
        recalled = self.agreed.about(group)
        self._accept(claim for claim in recalled if self._passes(claim, set()))
        new -= {record.key for claim in recalled for record in claim.sources}

        def is_shown_alone(record: Planned) -> bool:
            return not group.target and may_be_junk(record, self.tenant) and not is_junk(record.text)

        for request in requests(group, new, is_shown_alone):
            if self.findings.is_full:
                self.findings.put_off(request.at_stake)
            else:
                yield request

    def _for_the_models(self, group: Group, new: set[int]) -> Group:
        """Accepts its exact repeats, and gives what is left to compare."""
        findings = self.findings
        if not group.target:
            for positions in exact_duplicates(group):
                findings.accept(Claim("duplicate", group, positions, positions[-1]), [])
        left = [r for r in group.records if r.record_id not in findings.taken and not GIVES_ORDERS.search(r.text)]
        if len(left) < 2 or not self.opinions.models.first or group.spans_sessions:
            return replace(group, records=[])
        group = self._with_vectors(replace(group, records=left))
        lacking = new - {record.key for record in group.records}
        findings.put_off(record for record in left if record.key in lacking)
        return group

    def _with_vectors(self, group: Group) -> Group:
        """It leaves out any record that has none tonight."""
        try:
            if not self.opinions.error:
                return self.embeddings.add_to(group) if self.embeddings else group
        except AwsError as error:
            self.opinions.error = error
        return replace(group, records=[])

    def _checked(
        self, replies: Iterable[list[tuple[Request, list[Claim] | Trouble]]], claimed: "array[int]"
    ) -> Iterator[Claim]:
        for number, parts in enumerate(replies, 1):
            self.trust.first.count([got for _, got in parts])
            claims = list[Claim]()
            for request, got in parts:
                if isinstance(got, Trouble):
                    self.findings.set_back(got, request.records, request.at_stake)
                else:
                    claims += got
            claimed.extend(record.key for claim in claims for record in claim.records)
            suspects = overreaching(claims)
            yield from (claim for claim in claims if self._passes(claim, suspects))
            if number % 200 == 0:
                log.info("%d first opinions, %d proposals so far", number, len(self.findings.proposals))

    def _passes(self, claim: Claim, suspects: set[int | None]) -> bool:
        try:
            failed = objection(claim, self.tenant, self.originals, suspects)
        except (AwsError, NoVectorError) as error:
            self.opinions.error = error if isinstance(error, AwsError) else self.opinions.error
            self.findings.put_off(claim.records)
            return False
        if failed == DOUBTFUL:
            self.findings.doubt(claim)
        elif failed:
            self.findings.refuse(failed, claim.records)
        if failed:
            self.disputes.leave_open(claim)
        return not failed
