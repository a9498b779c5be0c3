"""An attestation, the doctor's findings, and policies tried on the past."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from memory_lifecycle.analysis.audit.attest import Attestation
from memory_lifecycle.analysis.audit.nights import spans
from memory_lifecycle.analysis.audit.verify import LIMITS
from memory_lifecycle.analysis.doctor.finding import Finding
from memory_lifecycle.analysis.whatif import outcome as plots
from memory_lifecycle.analysis.whatif.outcome import BETTER, COLUMNS, Replay
from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import Cell, Notes, Page, Value, counted, when, words

FINDINGS = {"failed": "failed", "warning": "check", "skipped": "", "ok": "ok"}


def attestation(found: Attestation) -> Page:
    late, chain = found.latest_removal, found.chain
    holds: list[list[Value]] = [[h.id, h.scope, when(h.placed), when(h.ended, "in force")] for h in found.holds]
    erasures: list[list[Value]] = [
        [e.id, words(e.state), when(e.requested), when(e.completed), f"{e.hours:g}"] for e in found.erasures
    ]
    nights = {
        "Run": f"{found.nights_run:,} (runs: {counted(found.modes)})",
        "Missed": spans(found.nights_missed) or "none",
        "Failed": spans(found.nights_failed) or "none",
        "Policies": ", ".join(found.policy_versions),
        "Audit chain": chain.summary,
        "Its head": chain.head,
    }
    removals = {
        "By reason": counted(found.removals),
        "The latest": f"{late.days:g} days after its TTL ended ({late.record_id})" if late else "none by a TTL",
        "Overdue now": counted(found.overdue) + (f"; up to {found.most_overdue_days} days" if found.overdue else ""),
    }
    exceptions = blocks.plural(len(found.exceptions), "exception")
    return Page(
        title="Attestation",
        tenant=found.tenant,
        status=Cell(exceptions, tone="failed") if found.exceptions else Cell("no exceptions", tone="ok"),
        about=f"Of {found.tenant}, from {found.first} to {found.last}. Issued on {when(found.issued_at)}.",
        blocks=[
            *_notes("Exceptions", found.exceptions[: blocks.MAX_ROWS], "failed"),
            blocks.facts("Nights", nights),
            blocks.facts("Removals", removals),
            blocks.listing("Holds", ["Hold", "On", "Placed", "Ended"], holds),
            blocks.listing("Erasures", ["Erasure", "State", "Requested", "Completed", "Hours"], erasures),
            Notes("What the chain cannot prove", [*LIMITS]),
        ],
        is_document=True,
    )


def check_up(tenant: str | None, findings: Sequence[Finding]) -> Page:
    ordered = sorted(findings, key=lambda finding: list(FINDINGS).index(finding.status))
    rows: list[list[Value]] = [
        [blocks.status(f.status, FINDINGS), f.check, f.subject, f.detail, f.fix or ""] for f in ordered
    ]
    return Page(
        title="The set-up",
        tenant=tenant,
        status=Cell(counted(Counter(f.status for f in ordered)), tone=FINDINGS[ordered[0].status] or "ok"),
        about="Checked from a worker, with the connections that the nights use. Nothing was changed.",
        blocks=[blocks.listing("", ["Status", "Check", "Of", "Found", "To fix it"], rows)],
    )


def trial(replay: Replay) -> Page:
    rows: list[list[Value]] = [
        [
            Cell(name, note=outcome.described),
            outcome.removed,
            f"${outcome.monthly_saving_usd:,.2f}",
            outcome.packing,
            outcome.afterwards.read,
            f"{outcome.at_random.read:,g}",
            outcome.afterwards.blind,
            outcome.afterwards.unwatched,
            outcome.rank or "",
            blocks.status(outcome.verdict, {BETTER: "ok"}),
        ]
        for name, outcome in replay.policies.items()
    ]
    notes = [*replay.notes, *(f"{name}: {note}" for name, own in replay.policies.items() for note in own.notes)]
    return Page(
        title="What if",
        tenant=replay.tenant,
        about=f"Each policy, taken through the nights from {replay.first} to {replay.last}. Nothing was changed.",
        blocks=[
            Notes("Advice", [replay.advice], "text"),
            blocks.listing("", ["Policy", *map(str.capitalize, COLUMNS), "Verdict"], rows),
            blocks.facts("The columns", {name.capitalize(): meaning for name, meaning in COLUMNS.items()}),
            *_notes("Notes", notes),
        ],
        report=plots.page(replay),
    )


def _notes(title: str, lines: Sequence[str], *tone: Any) -> list[Notes]:
    """No block where there is nothing to say."""
    return [Notes(title, [*lines], *tone)] if lines else []
