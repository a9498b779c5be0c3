"""Nights of consolidation over a store held in memory. No record expires or is pruned, and no label is in sight."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from itertools import groupby

from benchmarks.memora.dataset import Line
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation import prompt, second_opinion
from memory_lifecycle.consolidation.checks import Originals
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import peers
from memory_lifecycle.consolidation.judge import Judge
from memory_lifecycle.consolidation.marks import Disputes
from memory_lifecycle.consolidation.opinions import Budget, Models, Opinions
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.model.namespaces import Strategies
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.sandbox.bedrock import tokens

Embed = Callable[[Sequence[str]], list[list[float]]]


@dataclass
class Store:
    records: dict[str, Planned] = field(default_factory=dict)
    lines: dict[str, list[Line]] = field(default_factory=dict)  # what each record holds: several, after a merge
    fresh: set[int] = field(default_factory=set)
    added: int = 0

    def add(self, text: str, lines: list[Line]) -> None:
        self.added += 1
        record_id, persona, times = f"record-{self.added}", lines[0].persona, [_said_at(line) for line in lines]
        digest = hashlib.sha256(f"{persona}\n{text}".encode()).hexdigest()
        self.lines[record_id] = lines
        self.fresh.add(record_key(record_id))
        self.records[record_id] = Planned(
            record_id=record_id,
            key=record_key(record_id),
            namespace=f"/facts/{persona}/",
            strategy_id=None,
            record_type="BASE",
            kind="fact",
            actor=persona,
            created=max(times),
            origin=min(times),
            stated=max(times),
            first_seen=max(times),
            content_hash=digest,
            fingerprint=digest,
            size=len(text),
            text=text,
            metadata="{}",
            decision="keep",
            reason="useful",
            disposal="archive",
            sensitive=False,
        )

    def originals(self, record_id: str) -> list[str]:
        return [line.text for line in self.lines[record_id]]

    def carry_out(self, proposal: Proposal) -> None:
        if proposal.text:
            self.add(proposal.text, [line for source in proposal.sources for line in self.lines[source]])
        for source in proposal.sources:
            self.records.pop(source, None), self.lines.pop(source, None)  # junk may have been superseded too


@dataclass
class Replay:
    kept: list[list[Line]] = field(default_factory=list)  # by record
    prompts: list[str] = field(default_factory=list)  # for first opinions
    tokens: list[int] = field(default_factory=list)  # of each call's input, for either opinion
    stopped: int = 0  # nights from the first on which the models were caught out


def replay(lines: list[Line], models: Models, embed: Embed | None) -> Replay:
    store, result, tenant = Store(), Replay(), tenant_for(bool(models.second))
    settings, disputes = tenant.consolidation, Disputes(tenant)

    def first(text: str) -> str | None:
        result.prompts.append(text)
        result.tokens.append(tokens(prompt.system(tenant.models_name_junk) + text))
        return models.first(text)

    def second(text: str) -> str | None:
        result.tokens.append(tokens(second_opinion.SYSTEM + text))
        return models.second(text)

    with tempfile.TemporaryDirectory() as folder:
        embeddings = Embeddings(folder_at(folder), "memora", embed, settings.max_embeddings) if embed else None
        for _, today in groupby(lines, lambda line: line.day):
            for line in today:
                store.add(line.text, [line])
            budget = Budget(0 if result.stopped else settings.max_calls, settings.max_tokens, settings.concurrency)
            opinions, findings = Opinions(Models(first, models.second and second), budget), Findings(len(lines), set())
            judge = Judge(tenant, opinions, embeddings, Originals(store.originals, embeddings), disputes, findings)
            judge.compare(peers(store.records.values(), Strategies({}, {}, ())), store.fresh)
            if opinions.error:
                raise opinions.error
            result.stopped += bool(result.stopped or judge.trust.breach)
            store.fresh = set(findings.unfinished)
            for proposal in findings.proposals + findings.junk_proposals:
                store.carry_out(proposal)
    result.kept = list(store.lines.values())
    return result


def tenant_for(verify: bool) -> Tenant:
    """Under `value`, whose prompt also asks about junk."""
    return Tenant(memory_id="memora-0000000000", scorer="value", consolidation={"verify": verify})


def _said_at(line: Line) -> datetime:
    """Memora gives only the day. Sessions are numbered in order."""
    return datetime.combine(line.day, time(), UTC) + timedelta(milliseconds=line.session)
