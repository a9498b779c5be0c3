"""The model judges: requests go out concurrently, within the night's budgets, and checked proposals come back."""

import logging
from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, MutableSequence
from dataclasses import dataclass, field, replace

import numpy as np

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation import prompt
from memory_lifecycle.consolidation.candidates import Request, requests
from memory_lifecycle.consolidation.checks import DOUBTFUL, objection, overreaching
from memory_lifecycle.consolidation.groups import GIVES_ORDERS, Group, exact_duplicates
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.parallel import in_parallel

log = logging.getLogger(__name__)

REPLY_TOKENS = 500  # set aside for each reply, whose size is not known when the call is made


@dataclass
class Budget:
    removals: int
    calls: int
    tokens: int


@dataclass
class Findings:
    proposals: list[Proposal] = field(default_factory=list)
    conflicts: list[tuple[Planned, str]] = field(default_factory=list)  # an older record, and the newer one's id
    refusals: list[tuple[str, list[str]]] = field(default_factory=list)  # the check that failed, and the record ids
    # Keys, some repeated, of records that wait for another night. There can be millions, too many for a set.
    unfinished: MutableSequence[int] = field(default_factory=lambda: array("q"))
    error: AwsError | None = None

    @property
    def waiting(self) -> int:
        return len(np.unique(self.unfinished))

    @property
    def refused(self) -> dict[str, int]:
        return dict(Counter(check for check, _ in self.refusals))


class Judge:
    """`embed` gives a group its vectors, leaving out any record that has none tonight."""

    def __init__(
        self,
        tenant: Tenant,
        budget: Budget,
        ask: Callable[[str], str | None],
        embed: Callable[[Group], Group],
        taken: set[str],
    ) -> None:
        self._tenant, self._budget, self._ask, self._embed = tenant, budget, ask, embed
        self._taken = taken  # records that a proposal removes already
        self._out_of_removals = False
        self.findings = Findings()

    def compare(self, groups: Iterable[Group], fresh: Container[int]) -> Findings:
        calls = self._affordable(request for group in groups for request in self._propose(group, fresh))
        for done, (request, reply) in enumerate(
            in_parallel(self._call, calls, self._tenant.consolidation.concurrency), 1
        ):
            if isinstance(reply, AwsError):
                self._put_off(request)
            else:
                self._weigh(request, reply)
            if done % 200 == 0:
                log.info("%d model calls made, %d proposals so far", done, len(self.findings.proposals))
        return self.findings

    def _propose(self, group: Group, fresh: Container[int]) -> Iterator[Request]:
        if not any(record.key in fresh for record in group.records):
            return
        if not group.target:
            by_id = {record.record_id: record for record in group.records}
            for proposal in exact_duplicates(group):
                self._accept(proposal, [by_id[source] for source in proposal.sources])
        left = [r for r in group.records if r.record_id not in self._taken and not GIVES_ORDERS.search(r.text)]
        if len(left) < 2:
            return
        group = replace(group, records=[])
        try:
            group = group if self.findings.error else self._embed(replace(group, records=left))
        except AwsError as error:
            self.findings.error = error
        without_vector = {r.key for r in left} - {r.key for r in group.records}
        self.findings.unfinished.extend(key for key in without_vector if key in fresh)
        if len(group.records) > 1:
            yield from requests(group, fresh)

    def _affordable(self, candidates: Iterable[Request]) -> Iterator[tuple[Request, str]]:
        for request in candidates:
            if self._budget.calls > 0 and not self._out_of_removals:
                text = prompt.render(request)
                tokens = len((prompt.SYSTEM + text).encode()) // 3 + REPLY_TOKENS
                if tokens <= self._budget.tokens:
                    self._budget.calls -= 1
                    self._budget.tokens -= tokens
                    yield request, text
                    continue
            self._put_off(request)

    def _call(self, call: tuple[Request, str]) -> tuple[Request, str | AwsError | None]:
        request, text = call
        try:
            return request, self.findings.error or self._ask(text)
        except AwsError as error:
            self.findings.error = error
            return request, error

    def _put_off(self, request: Request) -> None:
        records = request.group.records
        waiting = [p for p in request.members if p in request.related or records[p].decision == "prune"]
        self.findings.unfinished.extend(records[position].key for position in waiting)

    def _weigh(self, request: Request, reply: str | None) -> None:
        group, labels = request.group, prompt.labels(request)
        claims = prompt.parse(reply, request)
        if claims is None:
            self.findings.refusals.append(("unusable_reply", [group.records[p].record_id for p in request.members]))
            return
        suspects = overreaching(claims)
        for claim in claims:
            keep = labels[claim.keep] if claim.keep and claim.outcome in ("duplicate", "supersede") else None
            positions = sorted({labels[label] for label in claim.records} | ({keep} if keep is not None else set()))
            records = [group.records[position] for position in positions]
            if failed := objection(claim, group, positions, keep, self._tenant, suspects):
                self.findings.refusals.append((failed, [record.record_id for record in records]))
                if failed == DOUBTFUL:
                    self.findings.conflicts += [(older, records[-1].record_id) for older in records[:-1]]
                continue
            if keep is None:
                sources, kept, text = records, None, claim.text
            else:
                sources, kept, text = (
                    [r for r in records[:-1] if r.record_id not in self._taken],
                    records[-1].record_id,
                    None,
                )
            ids = [record.record_id for record in sources]
            self._accept(
                Proposal(outcome=claim.outcome, sources=ids, keep=kept, text=text, confidence=claim.confidence), sources
            )

    def _accept(self, proposal: Proposal, sources: list[Planned]) -> None:
        cost = sum(record.decision != "prune" for record in sources)  # pruning has paid for its records already
        self._out_of_removals |= cost > 0 and self._budget.removals <= 0
        if cost > self._budget.removals or self._taken.intersection(proposal.sources):
            self.findings.unfinished.extend(map(record_key, proposal.sources))
        elif sources:
            self._budget.removals -= cost
            self._taken.update(proposal.sources)
            self.findings.proposals.append(proposal)
