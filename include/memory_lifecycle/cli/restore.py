"""`restore`: archived records back into the store."""

import sys
from datetime import date
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, TenantName, Yes, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import restore as restoring
from memory_lifecycle.governance.restore.selection import removing_runs
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.text.content import prose

Ids = list[str] | None
EXCERPT = 200


def restore(
    tenant: TenantName,
    record: Annotated[Ids, typer.Option(help="A record, by an id that it had. Repeatable.")] = None,
    actor: Annotated[Ids, typer.Option(help="This user's removed records.")] = None,
    run: Annotated[Ids, typer.Option(help="What this run removed. Repeatable.")] = None,
    since: Annotated[date | None, day_option("--since", "What was removed on this day, in UTC, or later.")] = None,
    only_kept: Annotated[bool, typer.Option("--only-kept", help="Only what today's policy would keep.")] = False,
    list_runs: Annotated[bool, typer.Option("--list-runs", help="Only list the runs that removed records.")] = False,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Bring archived records back. Restoring a merge's source undoes the merge."""
    tables, memory = Deployment.load(config).tenant(tenant)
    if list_runs:
        if record or actor or run or only_kept or yes:
            raise typer.BadParameter("--list-runs goes with --since alone")
        return _list_runs(tables, since or clock.today() - 30 * clock.DAY, as_json)
    selection = restoring.Selection(
        records=record or (), actor=options.one("--actor", actor), runs=run or (), since=since, only_kept=only_kept
    )
    outcomes = restoring.restore(tables, memory, options.by_hand("restore", operator), selection, yes)
    if as_json:
        print_json({"preview": not yes, "records": outcomes})
    elif not yes and sys.stdout.isatty():  # a log or a pipe gets no text
        _print_with_texts(outcomes, restoring.texts(tables, [outcome.record_id for outcome in outcomes]))
    else:
        rows = [
            (o.record_id, o.kind, o.removed, o.reason, o.status.replace("_", " "), o.new_id, o.note) for o in outcomes
        ]
        print_table(restoring.tally(outcomes), ["record", "kind", "removed", "why", "status", "new id", "note"], rows)
    if not (yes or as_json):
        say("This is a preview. Add --yes to restore.", "yellow")
    elif not as_json and any(outcome.status == "restored" for outcome in outcomes):
        then = "only a named TTL or a person removes them" if selection.records else "the policy applies again"
        say(f"Restored records are safe for {tables.settings.grace_days} days; then {then}.")
    raise typer.Exit(int(yes and any(outcome.is_failure for outcome in outcomes)))


def _print_with_texts(outcomes: list[restoring.Outcome], texts: dict[str, str]) -> None:
    for outcome in outcomes:
        left = f", removed on {outcome.removed:%Y-%m-%d} as {outcome.reason}" if outcome.removed else ""
        say(f"{outcome.record_id}: {outcome.status.replace('_', ' ')}", "bold")
        note = f"; {outcome.note}" if outcome.note else ""
        say(f"  {outcome.kind}{left}{note}", "dim")
        if text := " ".join(prose(texts.get(outcome.record_id, "")).split()):
            say(f"  {text[:EXCERPT]}..." if len(text) > EXCERPT else f"  {text}")
    say(restoring.tally(outcomes), "bold")


def _list_runs(tables: Tables, since: date, as_json: bool) -> None:
    runs = removing_runs(tables, since)
    if as_json:
        return print_json(runs)
    rows = [
        (
            r.run_id,
            r.at,
            r.policy_version,
            r.archived,
            r.deleted,
            ", ".join(f"{n:,} {why}" for why, n in r.reasons.items()),
        )
        for r in runs
    ]
    return print_table(f"Removals since {since}", ["run", "at", "policy", "archived", "deleted", "reasons"], rows)
