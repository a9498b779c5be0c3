"""Nights of consolidation over a store held in memory. No record expires or is pruned, and no label is in sight."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple

from benchmarks.judges import Panel, tenant_for
from benchmarks.memora.dataset import Line
from memory_lifecycle.consolidation.checks import Originals
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import peers
from memory_lifecycle.consolidation.judge import Judge
from memory_lifecycle.consolidation.marks import Agreed, Disputes
from memory_lifecycle.consolidation.opinions import Budget, Opinions
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.model.namespaces import Strategies
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.text.content import as_object

Embed = Callable[[Sequence[str]], list[list[float]]]


class Kept(NamedTuple):
    lines: list[Line]  # several, after a merge
    revised: str | None = None  # its text, if that no longer has all that they said


@dataclass
class Store:
    records: dict[str, Planned] = field(default_factory=dict)
    lines: dict[str, list[Line]] = field(default_factory=dict)  # what each record holds: several, after a merge
    revised: set[str] = field(default_factory=set)
    fresh: set[int] = field(default_factory=set)
    added: int = 0

    def add(self, text: str, lines: list[Line], is_revised: bool = False) -> None:
        """JSON is a preference, and any other text a fact."""
        self.added += 1
        record_id, persona, times = f"record-{self.added}", lines[0].persona, [_said_at(line) for line in lines]
        digest = hashlib.sha256(f"{persona}\n{text}".encode()).hexdigest()
        kind = "preference" if as_object(text) else "fact"
        self.lines[record_id] = lines
        if is_revised:
            self.revised.add(record_id)
        self.fresh.add(record_key(record_id))
        self.records[record_id] = Planned(
            record_id=record_id,
            key=record_key(record_id),
            namespace=f"/{kind}s/{persona}/",
            strategy_id=None,
            record_type="BASE",
            kind=kind,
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
            lines = [line for source in proposal.sources for line in self.lines[source]]
            self.add(
                proposal.text, lines, proposal.outcome == "revise" or not self.revised.isdisjoint(proposal.sources)
            )
        for source in proposal.sources:
            self.records.pop(source, None), self.lines.pop(source, None)  # junk may have been superseded too

    def kept(self) -> list[Kept]:
        return [
            Kept(lines, self.records[name].text if name in self.revised else None) for name, lines in self.lines.items()
        ]


@dataclass
class Replay:
    kept: list[Kept] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)  # for first opinions
    counts: Counter[str] = field(default_factory=Counter)  # of calls and tokens
    questions: set[str] = field(default_factory=set)  # the records that a person is asked about, before any cap
    refused: Counter[str] = field(default_factory=Counter)
    stopped: int = 0  # nights from the first on which the models were caught out


def replay(lines: list[Line], panel: Panel, embed: Embed | None, at_once: bool) -> Replay:
    """With `at_once`, the first night comes after the last day."""
    store, tenant = Store(), tenant_for(bool(panel.models.second))
    result = Replay(prompts=panel.first_prompts, counts=panel.counts)
    settings, disputes = tenant.consolidation, Disputes(tenant)
    with tempfile.TemporaryDirectory() as folder:
        embeddings = Embeddings(folder_at(folder), "memora", embed, settings.max_embeddings) if embed else None
        originals = Originals(store.originals, embeddings)
        for day, today in groupby(lines, lambda line: lines[-1].day if at_once else line.day):
            for line in today:
                store.add(line.text, [line])
            budget = Budget(0 if result.stopped else settings.max_calls, settings.max_tokens, settings.concurrency)
            opinions, findings = Opinions(panel.models, budget, day), Findings(len(lines), set())
            judge = Judge(tenant, opinions, embeddings, originals, disputes, findings, Agreed(tenant))
            judge.compare(peers(store.records.values(), Strategies({}, {}, ())), store.fresh)
            if opinions.error:
                raise opinions.error
            panel.require_answers()
            if judge.trust.first.mostly_fail or judge.trust.second.mostly_fail:
                raise RefusedError(f"most of an opinion's replies were unusable on {day}, so there are no figures")
            result.stopped += bool(result.stopped or judge.trust.breach)
            result.questions.update(doubt.older.record_id for doubt in findings.doubts)
            result.refused.update(findings.refused)
            store.fresh = set(findings.unfinished)
            for proposal in findings.proposals + findings.junk_proposals:
                store.carry_out(proposal)
    result.kept = store.kept()
    return result


def _said_at(line: Line) -> datetime:
    """Memora gives only the day. Sessions are numbered in order."""
    return datetime.combine(line.day, time(), UTC) + timedelta(milliseconds=line.session)
