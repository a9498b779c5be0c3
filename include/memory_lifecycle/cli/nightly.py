"""`ingest` and `run`: the two scheduled jobs, by hand."""

from dataclasses import replace
from datetime import date
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli import options
from memory_lifecycle.cli.night_table import print_members, print_night
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.rows import Proposal, RunRow
from memory_lifecycle.night.consolidate import previewed
from memory_lifecycle.night.fleet.audit import Line
from memory_lifecycle.night.in_process import Nights, nights
from memory_lifecycle.usage import ingest as ingesting


def ingest(
    first: Annotated[date, day_option("--from", "The first delivery day.")],
    last: Annotated[date, day_option("--to", "The last delivery day, included.")],
    retry_set_aside: Annotated[
        bool, typer.Option("--retry-set-aside", help="Also try files that were set aside.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Read log files into the access history."""
    options.require_order(first, last)
    days = clock.days_between(first, min(last, clock.today()))
    result = ingesting.ingest(
        Deployment.load(config), options.by_hand("ingest", None), days, retry_set_aside=retry_set_aside
    )
    print_json(result) if as_json else say(result)
    result.raise_failures()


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
        _print_nights(done, previews)
    raise typer.Exit(int(done.report["outcome"] == "failed"))


def _previews(deployment: Deployment, done: Nights) -> dict[str, list[Proposal]]:
    rows: dict[str, RunRow | Line] = {name: row for name, row in done.rows.items() if name not in done.fleets}
    for fleet in done.fleets.values():
        rows |= fleet.members
    return {
        name: previewed(deployment.tables(name)) for name, row in rows.items() if row.mode == "shadow" and row.accepted
    }


def _print_nights(done: Nights, previews: dict[str, list[Proposal]]) -> None:
    for name, row in done.rows.items():
        print_night(name, row)
        if head := done.report["audit_heads"].get(name):
            say(f" audit head: {head}")
        if name in done.fleets:
            print_members(done.fleets[name])
    for name, proposals in previews.items():
        lines = [(own.outcome, "\n".join(own.sources), own.text or own.keep) for own in proposals]
        print_table(f"\n{name}: preview", ["outcome", "sources", "what stays"], lines)
    for problem in done.report["problems"]:
        say(f"FAILED: {problem}", "red")
