"""What a restore, a forgetting, a correction, an export, a hold or a move did, or would do."""

from collections.abc import Sequence

from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import Block, Cell, Notes, Offer, Page, Tiles, Value, link, when, words
from memory_lifecycle.console.pages.registers import held
from memory_lifecycle.console.results import receipts
from memory_lifecycle.governance import holds
from memory_lifecycle.governance.export import Export
from memory_lifecycle.governance.forget import Result
from memory_lifecycle.governance.restore import Outcome, tally
from memory_lifecycle.governance.tenants import Moved
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.lake.tables import Tables

FINE = ("restored", "already_restored", "in_store", "retired", "forgotten", "corrected", "already_gone", "exported")
TONES = dict.fromkeys([*FINE, "already_corrected"], "ok") | dict.fromkeys(["failed", "no_copy", "incomplete"], "failed")
ORIGINAL = {"archive": "An archive copy stays", "delete": "No copy is kept"}
EXPORTED = {
    "records": "Memories",
    "archive": "Archived",
    "removed": "Removed",
    "events": "Conversation events",
    "queries": "Searches",
    "actions": "Actions",
}


def restored(tables: Tables, outcomes: Sequence[Outcome], is_preview: bool) -> Page:
    name = tables.name
    rows: list[list[Value]] = [
        [
            blocks.record(name, outcome.record_id),
            blocks.private("record", name, outcome.record_id),
            outcome.kind,
            f"{outcome.removed.date()}, {words(outcome.reason or '')}" if outcome.removed else "",
            blocks.status(outcome.status, TONES),
            blocks.record(name, outcome.new_id),
            outcome.note or "",
        ]
        for outcome in sorted(outcomes, key=lambda outcome: not outcome.is_failure)
    ]
    return Page(
        title="What would be restored" if is_preview else "Restore",
        tenant=name,
        status=Cell(tally(list(outcomes)), tone=_worst([outcome.status for outcome in outcomes])),
        about=f"A restored record gets a new id, and is safe from the policy for {tables.settings.grace_days} days. "
        "One that you name by its id then goes only by a named TTL or a person.",
        blocks=[blocks.listing("", ["Record", "Text", "Kind", "Removed", "Status", "New id", "Note"], rows)],
    )


def rectified(tenant: str, verb: str, results: Sequence[Result], is_preview: bool) -> Page:
    """`verb` is forgotten or corrected."""
    rows: list[list[Value]] = [
        [
            blocks.record(tenant, result.record_id),
            blocks.private("record", tenant, result.new_id or result.record_id),
            result.kind,
            Cell(f"would be {verb}", tone="check")
            if result.status == "preview"
            else blocks.status(result.status, TONES),
            ORIGINAL[result.disposal] * result.ok,
            blocks.record(tenant, result.new_id),
            result.note or "",
        ]
        for result in sorted(results, key=lambda result: result.ok)
    ]
    refused, tone = sum(not result.ok for result in results), _worst([result.status for result in results])
    return Page(
        title=f"What would be {verb}" if is_preview else {"forgotten": "Forget", "corrected": "Correction"}[verb],
        tenant=tenant,
        status=Cell(f"{refused:,} not {verb}", tone="failed")
        if refused
        else None
        if is_preview
        else Cell(verb, tone=tone),
        blocks=[blocks.listing("", ["Record", "Text", "Kind", "Status", "The original", "Now in", "Note"], rows)],
    )


def exported(export: Export, is_preview: bool, again: Offer) -> Page:
    parts: list[Block] = [Tiles("In all", [(EXPORTED[part], count, "") for part, count in export.counts.items()])]
    if export.problems:
        parts.append(Notes("It is incomplete", [*export.problems], "failed"))
    if export.possibly_theirs:
        parts.append(
            receipts.decide(export.tenant, export.possibly_theirs, again, {"include": "It is theirs: show it."})
        )
    return Page(
        title="What would be exported" if is_preview else "Export",
        tenant=export.tenant,
        status=None if is_preview and export.ok else blocks.status(export.status, TONES),
        about="Nothing bears this id. Check it, its letter case and the tenant." if export.status == "no_match" else "",
        blocks=parts,
    )


def hold(tables: Tables, found: Hold, is_release: bool, is_preview: bool) -> Page:
    covered, waiting = holds.covered(tables, found), holds.erasures_waiting(tables, found) if is_release else []
    details = {
        "Hold": None if is_preview and not is_release else found.id,
        "On": held(tables, found),
        "Covers": None if found.released else f"{blocks.plural(covered, 'record')} of those known so far",
        "Why": None if is_preview and not is_release else blocks.private("hold", tables.name, found.id),
        "Owner": found.owner,
        "Until": when(found.released or found.expires, "it is released"),
    }
    parts: list[Block] = [blocks.facts("", details)]
    if not (covered or is_release):
        parts.append(Notes("It covers no record", ["Check the id, its letter case and the tenant."], "check"))
    if waiting:
        line = f"Without this hold, the next sweep erases for good what it keeps from {', '.join(waiting)}."
        parts.append(Notes("An erasure is waiting", [line], "failed"))
    done = Cell("released", tone="ok") if found.released else Cell("in force", tone="ok")
    return Page(
        title=("What would be released" if is_release else "What would be held") if is_preview else "Hold",
        tenant=tables.name,
        status=None if is_preview else done,
        links=[link("All holds", "holds", tables.name)],
        blocks=parts,
    )


def moved(moves: Sequence[Moved], is_preview: bool) -> Page:
    rows: list[list[Value]] = [
        [
            move.tenant,
            str(move.before or "nowhere"),
            str(move.after or "nowhere"),
            move.records_left,
            move.open_erasures if move.records_left else 0,
            "; ".join(
                f"from {s.giver}: {s.records:,} records, {s.copies:,} copies, {s.holds} holds, {s.erasures} erasures"
                for s in move.receives
            ),
        ]
        for move in moves
    ]
    columns = ["Tenant", "From", "To", "Records left behind", "Open erasures", "Gets"]
    return Page(
        title="What would move" if is_preview else "Move",
        status=Cell("moved", tone="ok") if moves and not is_preview else None,
        about="What is left behind stays in the store, and is no longer that tenant's to keep or to erase.",
        blocks=[blocks.listing("", columns, rows, "The lake agrees with the config. There is nothing to move.")],
    )


def _worst(statuses: Sequence[str]) -> str:
    return min((TONES.get(status, "check") for status in statuses), key=["failed", "check", "ok"].index, default="ok")
