"""`ingest` and `run`: the two scheduled jobs, by hand."""

from dataclasses import replace
from datetime import date
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli import options
from memory_lifecycle.cli.night_table import print_night
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config import load_config
from memory_lifecycle.steps import ingest as ingesting
from memory_lifecycle.steps.alert import alert, announcing_a_crash
from memory_lifecycle.steps.consolidate import previewed
from memory_lifecycle.steps.night import night
from memory_lifecycle.steps.report import report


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
        load_config(config), options.by_hand("ingest", None), days, retry_set_aside=retry_set_aside
    )
    print_json(result) if as_json else say(result)
    result.raise_failures()


def run(
    tenant: AnyTenant = None,
    as_of: Annotated[date | None, day_option("--as-of", "A past date: only writes that date's scores.")] = None,
    approve: Annotated[
        int | None, typer.Option(min=0, help="Let a plan over its limit remove this many records.")
    ] = None,
    preview_merges: Annotated[
        bool, typer.Option("--preview-merges", help="In shadow mode, show what would merge.")
    ] = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Run the nightly steps."""
    workspaces = options.workspaces(config, tenant)
    if as_of and as_of > clock.today():
        raise typer.BadParameter(f"--as-of {as_of} is in the future")
    if approve is not None and len(workspaces) > 1:
        raise typer.BadParameter("--approve is for one tenant; name it with --tenant")
    tonight = options.by_hand("cli", operator)
    tonight = replace(tonight, date=as_of or tonight.date, approve=approve, preview_merges=preview_merges)

    settings = workspaces[0].config
    with announcing_a_crash(settings, tonight):
        problems = [f"could not read {failure}" for failure in ingesting.catch_up(settings, tonight).failures]
        rows = {workspace.name: night(workspace, tonight) for workspace in workspaces}
    problems += alert(settings, tonight, rows, ["catch_up"] if problems else [])
    summary = report(tonight, rows, problems)
    previews = {
        w.name: previewed(w)
        for w in workspaces
        if preview_merges and w.tenant.mode == "shadow" and rows[w.name].accepted
    }
    if as_json:
        print_json(summary | ({"previews": previews} if preview_merges else {}))
    else:
        for name, row in rows.items():
            print_night(name, row)
            if name in previews:
                proposals = [(v.outcome, "\n".join(v.sources), v.text or v.keep) for v in previews[name]]
                print_table(" preview", ["outcome", "sources", "what stays"], proposals)
        for problem in problems:
            say(f"FAILED: {problem}", "red")
    raise typer.Exit(int(summary["outcome"] == "failed"))
