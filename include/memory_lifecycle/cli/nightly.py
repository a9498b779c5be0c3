"""`ingest` and `run`: the two scheduled jobs, by hand."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.customers import MemoryOf, open_tenant
from memory_lifecycle.cli import options
from memory_lifecycle.cli.night_table import print_members, print_night
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config import Config, Tenant, load_config
from memory_lifecycle.errors import describe
from memory_lifecycle.fleet.audit import Night
from memory_lifecycle.fleet.night import night as fleet_night
from memory_lifecycle.lake.tables import Tables, open_registry
from memory_lifecycle.model.rows import Proposal, RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.alert import alert
from memory_lifecycle.nightly.audit import failure
from memory_lifecycle.nightly.consolidate import previewed
from memory_lifecycle.nightly.night import night
from memory_lifecycle.nightly.report import audit_heads, report
from memory_lifecycle.nightly.sweep import look_after_lake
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
    names, memory_of = (
        [*loaded.tenants, *loaded.fleets] if tenant is None else [tenant],
        partial(Memory.of, rates=loaded.rates),
    )
    settings = {name: _settings(loaded, name, memory_of) for name in names if name not in loaded.fleets}
    if as_of and as_of > clock.today():
        raise typer.BadParameter(f"--as-of {as_of} is in the future")
    if approve is not None and len(names) > 1:
        raise typer.BadParameter("--approve is for one tenant or fleet; name it with --tenant")
    tonight = options.by_hand("cli", operator)
    tonight = replace(
        tonight, date=as_of or tonight.date, backfill=bool(as_of), approve=approve, preview_merges=preview_merges
    )

    failed = {
        "catch_up": _problems(lambda: [f"could not read {f}" for f in ingesting.catch_up(loaded, tonight).failures])
    }
    rows = {name: _night(loaded, name, own, tonight) for name, own in settings.items()}
    fleets = {name: fleet_night(loaded, name, memory_of, tonight) for name in names if name in loaded.fleets}
    rows |= {name: own.total for name, own in fleets.items()}
    if tenant is None:
        failed["departed"] = _problems(lambda: look_after_lake(loaded, memory_of, tonight))
    problems = [problem for found in failed.values() for problem in found]
    problems += alert(loaded, tonight, rows, [task for task, found in failed.items() if found])
    summary = report(
        tonight, rows, problems, heads := audit_heads(loaded, names), {n: own.details for n, own in fleets.items()}
    )
    previews = _previews(loaded, rows, fleets) if preview_merges else {}
    if as_json:
        print_json(summary | ({"previews": previews} if preview_merges else {}))
    else:
        for name, row in rows.items():
            print_night(name, row)
            if name in heads:
                say(f" audit head: {heads[name]}")
            if name in fleets:
                print_members(fleets[name])
        for name, proposals in previews.items():
            lines = [(v.outcome, "\n".join(v.sources), v.text or v.keep) for v in proposals]
            print_table(f"\n{name}: preview", ["outcome", "sources", "what stays"], lines)
        for problem in problems:
            say(f"FAILED: {problem}", "red")
    raise typer.Exit(int(summary["outcome"] == "failed"))


def _settings(config: Config, name: str, memory_of: MemoryOf) -> Tenant:
    if not config.fleet_of(name):
        return config.tenant(name)
    tables, _ = open_tenant(open_registry(config), name, memory_of)
    tables.registry.require_configured(name)
    return tables.settings


def _night(config: Config, name: str, settings: Tenant, run: Run) -> RunRow:
    """Whatever goes wrong, it is this tenant's alone."""
    try:
        return night(*open_tenant(open_registry(config), name, partial(Memory.of, rates=config.rates)), run)
    except Exception as error:
        return failure(settings, run, error)


def _previews(config: Config, rows: dict[str, RunRow], fleets: dict[str, Night]) -> dict[str, list[Proposal]]:
    names = [name for name, row in rows.items() if row.mode == "shadow" and row.accepted and name not in fleets]
    lines = (line for own in fleets.values() for line in own.members.items())
    names += [name for name, line in lines if line.mode == "shadow" and line.accepted]
    registry = open_registry(config) if names else None
    return {name: previewed(Tables(registry, name)) for name in names if registry}


def _problems(task: Callable[[], list[str]]) -> list[str]:
    try:
        return task()
    except Exception as error:
        return [describe(error)]
