"""`ingest` and `run`: the two scheduled jobs, by hand."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.cli import options
from memory_lifecycle.cli.night_table import print_night
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config import Config, load_config
from memory_lifecycle.errors import describe
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.alert import alert
from memory_lifecycle.nightly.audit import failure
from memory_lifecycle.nightly.consolidate import previewed
from memory_lifecycle.nightly.night import night
from memory_lifecycle.nightly.report import audit_heads, report
from memory_lifecycle.nightly.sweep import sweep_departed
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
        load_config(config), options.by_hand("ingest", None), days, retry_set_aside=retry_set_aside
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
    loaded = load_config(config)
    names = list(loaded.tenants) if tenant is None else [tenant]
    settings = {name: loaded.tenant(name) for name in names}
    if as_of and as_of > clock.today():
        raise typer.BadParameter(f"--as-of {as_of} is in the future")
    if approve is not None and len(names) > 1:
        raise typer.BadParameter("--approve is for one tenant; name it with --tenant")
    tonight = options.by_hand("cli", operator)
    tonight = replace(
        tonight, date=as_of or tonight.date, backfill=bool(as_of), approve=approve, preview_merges=preview_merges
    )

    memory_of = partial(Memory.of, rates=loaded.rates)
    failed = {
        "catch_up": _problems(lambda: [f"could not read {f}" for f in ingesting.catch_up(loaded, tonight).failures])
    }
    rows = {name: _night(loaded, name, tonight) for name in names}
    if tenant is None:
        failed["departed"] = _problems(lambda: sweep_departed(loaded, memory_of, tonight))
    problems = [problem for found in failed.values() for problem in found]
    problems += alert(loaded, tonight, rows, [task for task, found in failed.items() if found])
    summary = report(tonight, rows, problems, heads := audit_heads(loaded, names))
    previews = {
        name: previewed(Tables.open(loaded, name))
        for name in names
        if preview_merges and settings[name].mode == "shadow" and rows[name].accepted
    }
    if as_json:
        print_json(summary | ({"previews": previews} if preview_merges else {}))
    else:
        for name, row in rows.items():
            print_night(name, row)
            if name in heads:
                say(f" audit head: {heads[name]}")
            if name in previews:
                proposals = [(v.outcome, "\n".join(v.sources), v.text or v.keep) for v in previews[name]]
                print_table(" preview", ["outcome", "sources", "what stays"], proposals)
        for problem in problems:
            say(f"FAILED: {problem}", "red")
    raise typer.Exit(int(summary["outcome"] == "failed"))


def _night(config: Config, name: str, run: Run) -> RunRow:
    """Whatever goes wrong, it is this tenant's alone."""
    settings = config.tenant(name)
    try:
        return night(Tables.open(config, name), Memory.of(settings, config.rates), run)
    except Exception as error:
        return failure(settings, run, error)


def _problems(task: Callable[[], list[str]]) -> list[str]:
    try:
        return task()
    except Exception as error:
        return [describe(error)]
