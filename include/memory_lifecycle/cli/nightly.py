"""`run`: the nightly steps, by hand."""

from collections import Counter
from dataclasses import replace
from datetime import date
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config.settings import Prices
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.rows import Proposal, RunRow
from memory_lifecycle.night.consolidate import previewed
from memory_lifecycle.night.fleet.audit import FleetNight, MemberLine
from memory_lifecycle.night.in_process import Nights, nights
from memory_lifecycle.usage.coverage import NO_TRAIL


def run(
    tenant: AnyTenant = None,
    as_of: Annotated[
        date | None, day_option("--as-of", "Only writes the scores of that date's start, today's too.")
    ] = None,
    approve: Annotated[
        int | None, typer.Option(min=0, help="Let a plan remove this many records beyond its limit.")
    ] = None,
    preview_merges: Annotated[
        bool, typer.Option("--preview-merges", help="In shadow mode, show what would merge.")
    ] = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Run the nightly steps."""
    deployment, tonight = Deployment.load(config), options.by_hand("cli", operator)
    if as_of and as_of > clock.today():
        raise typer.BadParameter(f"--as-of {as_of} is in the future")
    if approve is not None and tenant is None and len([*deployment.config.tenants, *deployment.config.fleets]) > 1:
        raise typer.BadParameter("--approve is for one tenant or fleet; name it with --tenant")
    day = as_of or tonight.date
    tonight = replace(tonight, date=day, backfill=bool(as_of), approve=approve, preview_merges=preview_merges)
    done = nights(deployment, tonight, tenant)
    previews = _previews(deployment.reopened(), done) if preview_merges else {}
    if as_json:
        print_json(done.report | {"previews": previews} if preview_merges else done.report)
    else:
        _print_nights(done, previews, deployment.config.prices)
    raise typer.Exit(int(done.report["outcome"] == "failed"))


def _previews(deployment: Deployment, done: Nights) -> dict[str, list[Proposal]]:
    rows: dict[str, RunRow | MemberLine] = {name: row for name, row in done.rows.items() if name not in done.fleets}
    for fleet in done.fleets.values():
        rows |= fleet.members
    return {
        name: previewed(deployment.tables(name)) for name, row in rows.items() if row.mode == "shadow" and row.accepted
    }


def _print_nights(done: Nights, previews: dict[str, list[Proposal]], prices: Prices) -> None:
    for name, row in done.rows.items():
        print_night(name, row, prices)
        if head := done.report["audit_heads"].get(name):
            say(f" audit head: {head}")
        if name in done.fleets:
            print_members(done.fleets[name])
    for name, proposals in previews.items():
        lines = [(own.outcome, "\n".join(own.sources), own.text or own.keep) for own in proposals]
        print_table(f"\n{name}: preview", ["outcome", "sources", "what stays"], lines)
    for problem in done.report["problems"]:
        say(f"FAILED: {problem}", "red")


def print_night(tenant: str, row: RunRow, prices: Prices) -> None:
    by_reason: dict[tuple[str, str], Counter[str]] = {}
    for key, count in row.decisions.items():
        kind, decision, reason = key.split("/")
        by_reason.setdefault((decision, reason), Counter())[kind] = count
    say()
    print_table(
        f"{tenant} ({row.mode}): {row.records_before:,} records before, {row.records_after:,} after",
        ["decision", "reason", "records", "kinds"],
        [
            (
                *key,
                kinds.total(),
                ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(3))
                + (", ..." if len(kinds) > 3 else ""),
            )
            for key, kinds in sorted(by_reason.items())
        ],
    )
    if row.expired + row.pruned + row.consolidated + row.created:
        removed = {"expired": row.expired, "pruned": row.pruned, "consolidated": row.consolidated}
        say(f" removed: {_counts(removed)}; created: {row.created:,}")
    elif not (row.packed or row.unpacked):
        say(" the store was not changed")
    _print_packing(row, prices)
    if row.accepted or row.refused:
        say(f" consolidations: {_counts(row.accepted)}; refused: {_counts(row.refused)}")
    _print_usage(row)
    _print_what_is_left(row)


def _print_packing(row: RunRow, prices: Prices) -> None:
    def saving(records: int) -> str:
        return f"{records:,} records and ${records * prices.records / 1000:,.2f} a month"

    if row.packed or row.unpacked or row.packs:
        say(f" packed: {row.packed:,}; unpacked: {row.unpacked:,}")
        say(f"   {row.packs:,} packs hold {row.in_packs:,} records, which saves {saving(row.in_packs - row.packs)}")
    if row.to_pack:
        fate = "would be packed" if row.mode == "shadow" else "wait to be packed"
        say(f" {row.to_pack:,} records of absent users {fate}, to save {saving(row.to_save)}")
    if check := row.pack_check:
        say(
            f"   {check['searches']:g} searches found {check['records_found']:g} records, at a mean score of "
            f"{check['record_score']:g}, and {check['packs_found']:g} of their packs, at {check['pack_score']:g}"
        )


def _print_usage(row: RunRow) -> None:
    if row.decisions and not any(note.startswith(NO_TRAIL) for note in row.notes):
        say(f" usage: {row.coverage:.0%} of days covered, {row.blind_share:.0%} of searches blind")
    for principal, records in list(row.shielding.items())[:3]:
        say(f"   {principal} shields {records:,} records")
    if row.holdout:
        spared, read, blind = (row.holdout[name] for name in ("spared", "read", "blind"))
        say(f" holdout: {spared:,} records spared; read since: {read:,}; in reach of a blind search since: {blind:,}")
    if row.probes:
        restored = f"; restored: {row.restored:,}" if row.restored else ""
        say(f" probes: {_counts(row.probes)}{restored}")


def _print_what_is_left(row: RunRow) -> None:
    waiting = {
        "wait for another night": row.waiting,
        "wait for review": row.pending_reviews,
        "past their TTL": row.overdue,
    }
    if any(waiting.values()):
        say(f" left: {_counts({what: count for what, count in waiting.items() if count})}")
    if row.reconstructed:
        say(
            " note: this date is before the first inventory, so only records that survived until then are scored",
            "yellow",
        )
    for note in row.notes:
        say(f" note: {note}", "yellow")
    for problem in row.problems:
        say(f" FAILED: {problem}", "red")


def print_members(night: FleetNight) -> None:
    """`--json` has a line for each."""
    failed = sum(line.outcome == "failed" for line in night.members.values())
    changed = sum(bool(line.expired + line.pruned + line.consolidated) for line in night.members.values())
    say(f" customers: {len(night.members):,}, of them {changed:,} with removals and {failed:,} failed")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items())) or "none"
