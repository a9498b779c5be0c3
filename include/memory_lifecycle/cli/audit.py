"""`audit`: what an auditor asks for."""

import csv
import re
import sys
from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated

import msgspec
import typer
from msgspec.structs import astuple

from memory_lifecycle import clock
from memory_lifecycle.analysis.audit import attest as attesting
from memory_lifecycle.analysis.audit import nights
from memory_lifecycle.analysis.audit import verify as verifying
from memory_lifecycle.analysis.audit.attest import Attestation, Overdue
from memory_lifecycle.analysis.audit.attest import overdue as find_overdue
from memory_lifecycle.analysis.audit.nights import spans
from memory_lifecycle.analysis.audit.verify import LIMITS, Verification
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, day_option
from memory_lifecycle.cli.output import print_fields, print_json, print_table, say
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Action

app = typer.Typer(
    help="Export actions, check the books and the audit chain, and attest a period.", no_args_is_help=True
)

First = Annotated[date, day_option("--from", "The first day, in UTC.")]
Last = Annotated[date, day_option("--to", "The last day, included.")]
Head = Annotated[str | None, typer.Option(help="A head from a night's report, which the chain must still hold.")]
BOOKS = ["opening", "added", "removed", "vanished", "closing"]
PROBLEMS = {
    "restarted": "the chain was lost and begun again here, so it proves nothing of the time before",
    "not_started": "there is no chain; the tenant's next night begins one",
    "head_not_found": "no link has the head that you gave, so the chain was cut or rebuilt, or is another tenant's",
}


@app.command()
def export(
    first: First, last: Last, tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Print a period's actions as CSV, or as JSON."""
    options.require_order(first, last)
    with options.each_tenant(config, tenant, lambda tables: tables.actions.during(first, last)) as actions:
        rows = (
            {"tenant": name, **msgspec.structs.asdict(action)}
            for name, table in actions.items()
            for action in parquet.to_rows(Action, table)
        )
        if as_json:
            return print_json(list(rows))
        writer = csv.writer(sys.stdout)
        writer.writerow(["tenant", *Action.__struct_fields__])
        return writer.writerows(map(_cell, row.values()) for row in rows)


@app.command()
def overdue(tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the records that are past their TTL and still there."""

    def read(tables: Tables) -> tuple[list[Overdue], str | None]:
        is_watched = tables.registry.has_nights(tables.name) or (
            tables.name == tenant and not tables.registration.is_resting
        )
        return list(find_overdue(tables)), nights.staleness(tables) if is_watched else None

    with options.each_tenant(config, tenant, read) as found:
        rows = [row for own, _ in found.values() for row in own]
        stale = [f"{name}: {why}, so more may be overdue" for name, (_, why) in found.items() if why]
        if as_json:
            print_json(rows)
        elif rows or (found and not stale):
            headings = ["tenant", "record", "kind", "due", "days late", "why it stays"]
            print_table("Overdue records", headings, map(msgspec.structs.astuple, rows))
        _withhold_all_clear(stale)
    raise typer.Exit(int(bool(stale)))


@app.command()
def reconcile(
    first: First, last: Last, tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Check that no night is missing, and each one's books: opening + added - removed - vanished = closing."""
    options.require_order(first, last)

    def read(tables: Tables) -> tuple[list[nights.Night], list[str]]:
        period, findings = nights.period(tables, first, last), verifying.verify(tables, None, first, last).findings
        if not (period.nights or tables.name == tenant or tables.registry.has_nights(tables.name)):
            return [], []
        return period.nights, period.problems() + [
            f"{f.file}: {f.problem}" for f in findings if f.problem != "not_started"
        ]

    with options.each_tenant(config, tenant, read) as found:
        rows = [
            {"tenant": name, "run_id": night.row.run_id}
            | {column: getattr(night.row, column) for column in BOOKS}
            | {"balances": night.balances}
            for name, (own, _) in found.items()
            for night in own
        ]
        if as_json:
            print_json(rows)
        else:
            print_table("The books", ["tenant", "run", *BOOKS, "balances"], [[*row.values()] for row in rows])
        _withhold_all_clear(problems := [f"{name}: {problem}" for name, (_, own) in found.items() for problem in own])
    raise typer.Exit(int(bool(problems)))


@app.command()
def verify(tenant: AnyTenant = None, head: Head = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Name each audit file that was edited, added or lost since it was written."""
    _require_tenant(tenant, head)
    with options.each_tenant(config, tenant, lambda tables: verifying.verify(tables, head)) as found:
        if as_json:
            print_json({"tenants": found, "limits": verifying.LIMITS})
        else:
            for name, verification in found.items():
                print_verification(name, verification)
            print_limits()
    raise typer.Exit(int(any(verification.findings for verification in found.values())))


@app.command()
def attest(
    first: Annotated[
        date | None, day_option("--from", "The first day, in UTC. Default: 30 days before the last.")
    ] = None,
    last: Annotated[date | None, day_option("--to", "The last day, included. Default: today.")] = None,
    tenant: AnyTenant = None,
    head: Head = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """State how a period went: nights, lateness, holds, erasures and the audit chain."""
    _require_tenant(tenant, head)
    end = min(last or date.max, clock.today())
    options.require_order(start := first or end - 30 * clock.DAY, end)
    with options.each_tenant(
        config, tenant, lambda tables: attesting.attest(tables, start, end, verifying.verify(tables, head))
    ) as found:
        if as_json:
            print_json({"tenants": found, "limits": verifying.LIMITS})
        else:
            for attestation in found.values():
                print_attestation(attestation)
            print_limits()
    raise typer.Exit(int(any(attestation.exceptions for attestation in found.values())))


def _require_tenant(tenant: str | None, head: str | None) -> None:
    if head is not None and not (tenant and re.fullmatch(r"[0-9a-fA-F]{64}", head.strip())):
        raise typer.BadParameter("--head takes 64 hex digits, and needs --tenant")


def _withhold_all_clear(problems: list[str]) -> None:
    for problem in problems:
        print(f"NOT CLEAR: {problem}", file=sys.stderr)


def _cell(value: str | list[str] | datetime | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = value.isoformat() if isinstance(value, datetime) else " ".join(value) if isinstance(value, list) else value
    text = text or ""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def print_verification(tenant: str, found: Verification) -> None:
    say(f"{tenant}: {found.summary}", "red" if found.findings else "bold")
    print_fields({"Head": found.head, "Began": found.began, "Not linked yet": found.unlinked or None})
    for finding in found.findings:
        say(f"  {finding.file}: {PROBLEMS.get(finding.problem, finding.problem)}", "red")


def print_limits() -> None:
    say("What the chain cannot prove:")
    for limit in LIMITS:
        say(f"  - {limit}")


def print_attestation(found: Attestation) -> None:
    late = found.latest_removal
    say(f"Attestation of {found.tenant}, from {found.first} to {found.last}", "bold")
    print_fields(
        {
            "Issued": found.issued_at,
            "Nights run": f"{found.nights_run:,} (runs: {_counts(found.modes)})",
            "Nights missed": spans(found.nights_missed) or "none",
            "Nights failed": spans(found.nights_failed) or "none",
            "Policies": ", ".join(found.policy_versions),
            "Removals": _counts(found.removals),
            "Latest removal": f"{late.days:g} days after its TTL ended ({late.record_id})" if late else "none by a TTL",
            "Overdue now": _counts(found.overdue)
            + (f"; up to {found.most_overdue_days} days" if found.overdue else ""),
            "Audit chain": found.chain.summary,
            "Head": found.chain.head,
        }
    )
    print_table("Holds", ["id", "on", "placed", "ended"], map(astuple, found.holds))
    print_table("Erasures", ["id", "state", "requested", "completed", "hours"], map(astuple, found.erasures))
    say("Exceptions" if found.exceptions else "No exceptions.", "red" if found.exceptions else "bold")
    for exception in found.exceptions:
        say(f"  - {exception}", "red")
    say()


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"
