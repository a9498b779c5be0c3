"""An attestation, as a document to file."""

from memory_lifecycle.analysis.audit.attest import STAYS, Attestation
from memory_lifecycle.analysis.audit.nights import spans
from memory_lifecycle.analysis.audit.verify import LIMITS, Verification
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Block, Cell, Notes, Page, Value, counted, when, words
from memory_lifecycle.rules import plural

KEPT = {"sensitive": "Sensitive records", "volatile": "Short-lived facts", "archive": "Archive copies, after removal"}


def attestation(found: Attestation) -> Page:
    late = found.latest_removal
    holds: list[list[Value]] = [[h.id, h.scope, when(h.placed), when(h.ended, "in force")] for h in found.holds]
    erasures: list[list[Value]] = [
        [e.id, words(e.state), when(e.requested), when(e.completed), f"{e.hours:g}"] for e in found.erasures
    ]
    nights = {
        "With a run": f"{found.nights_run:,} (runs: {counted(found.modes)})",
        "Missed": spans(found.nights_missed) or "none",
        "Failed": spans(found.nights_failed) or "none",
    }
    overdue = "; ".join(f"{count:,} {STAYS[why]}" for why, count in found.overdue.items())
    removals: dict[str, Value] = {
        "By reason": counted(found.removals),
        "Restored": found.restores,
        "The latest": f"{late.days:g} days after its retention ended ({late.record_id})" if late else "none by age",
        "Past retention now": f"{overdue}; by up to {plural(found.most_overdue_days, 'day')}" if overdue else "none",
    }
    return Page(
        title="Attestation",
        tenant=found.tenant,
        status=_status(found),
        about=f"Of {found.tenant}, from {found.first} to {found.last}. Issued on {when(found.issued_at)}.",
        blocks=[
            *blocks.notes("Exceptions", found.exceptions, "failed"),
            *(_retention(version, days) for version, days in found.retention.items()),
            blocks.facts("Nights", nights),
            blocks.facts("Removals", removals),
            chain("The audit chain", found.chain),
            blocks.listing("Holds", ["Hold", "On", "Placed", "Ended"], holds),
            blocks.listing("Erasures", ["Erasure", "State", "Requested", "Completed", "Hours"], erasures),
            limits(),
        ],
        is_document=True,
    )


def chain(title: str, found: Verification) -> Block:
    details: dict[str, Value | None] = {
        "Checked": found.summary,
        "Its fingerprint, or head": found.head,
        "Began": when(found.began),
        "Files not linked yet": found.unlinked or None,
    }
    return blocks.facts(title, details)


def limits() -> Block:
    return Notes("What the chain cannot prove", [*LIMITS])


def _status(found: Attestation) -> Cell:
    if found.exceptions:
        return Cell(plural(len(found.exceptions), "exception"), tone="failed")
    is_younger = found.first_night and found.first_night > found.first
    verdict = f"no exceptions since the first night, on {found.first_night}" if is_younger else "no exceptions"
    if held := found.overdue.get("legal_hold"):
        return Cell(f"{verdict}; a hold keeps {plural(held, 'record')} past retention", tone="check")
    return Cell(verdict, tone="ok")


def _retention(version: str, days: dict[str, int | None]) -> Block:
    periods = {
        KEPT.get(name, name.capitalize()): plural(own, "day") if own else "no limit" for name, own in days.items()
    }
    return blocks.facts(f"Retention under policy {version}", periods)
