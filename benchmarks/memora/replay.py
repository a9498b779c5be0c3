"""Nights of consolidation over a store held in memory. No record expires or is pruned, and no label is in sight."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from itertools import groupby

from benchmarks.memora.dataset import Line
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.groups import peers
from memory_lifecycle.consolidation.judge import Budget, Judge
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.model.strategies import Strategies

Ask = Callable[[str], str | None]
Embed = Callable[[Sequence[str]], list[list[float]]]

TENANT = Tenant(memory_id="memora-0000000000")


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

    def carry_out(self, proposal: Proposal) -> None:
        if proposal.text:
            self.add(proposal.text, [line for source in proposal.sources for line in self.lines[source]])
        for source in proposal.sources:
            del self.records[source], self.lines[source]


@dataclass(frozen=True)
class Replay:
    kept: list[list[Line]]  # by record
    prompts: list[str]


def replay(lines: list[Line], ask: Ask, embed: Embed | None) -> Replay:
    store, prompts, settings = Store(), [], TENANT.consolidation

    def noting(prompt: str) -> str | None:
        prompts.append(prompt)
        return ask(prompt)

    with tempfile.TemporaryDirectory() as folder:
        embeddings = Embeddings(Folder.at(folder), "memora", embed, settings.max_embeddings) if embed else None
        for _, today in groupby(lines, lambda line: line.day):
            for line in today:
                store.add(line.text, [line])
            budget = Budget(TENANT.limits.max_records, settings.max_calls, settings.max_tokens)
            judge = Judge(TENANT, budget, noting, embeddings.add_to if embeddings else lambda group: group, set())
            findings = judge.compare(peers(store.records.values(), Strategies({}, {}, ())), store.fresh)
            if findings.error:
                raise findings.error
            store.fresh = set(findings.unfinished)
            for proposal in findings.proposals:
                store.carry_out(proposal)
    return Replay(list(store.lines.values()), prompts)


def _said_at(line: Line) -> datetime:
    """Memora gives only the day. Sessions are numbered in order."""
    return datetime.combine(line.day, time(), UTC) + timedelta(milliseconds=line.session)
