"""`restore`: archived records back into the store."""

from typing import Annotated

import typer

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, TenantName, Yes
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.governance import restore as restoring


def restore(
    tenant: TenantName,
    record: Annotated[str | None, typer.Option(help="One record, by the id that it had.")] = None,
    actor: Annotated[str | None, typer.Option(help="All of this user's archived records.")] = None,
    run: Annotated[str | None, typer.Option(help="All that this run removed.")] = None,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Bring archived records back. Restoring a merge's source undoes the merge."""
    (tables, memory), selection = options.opened(config, tenant), restoring.Selection(record, actor, run)
    outcomes = restoring.restore(tables, memory, options.by_hand("restore", operator), selection, yes)
    if as_json:
        print_json({"preview": not yes, "records": outcomes})
    else:
        rows = [(o.record_id, o.kind, o.status.replace("_", " "), o.new_id, o.note) for o in outcomes]
        print_table(restoring.tally(outcomes), ["record", "kind", "status", "new id", "note"], rows)
        if not yes:
            say("This is a preview. Add --yes to restore.", "yellow")
        elif any(outcome.status == "restored" for outcome in outcomes):
            say(f"Restored records are safe for {tables.settings.grace_days} days; then the policy applies again.")
    raise typer.Exit(int(yes and any(outcome.is_failure for outcome in outcomes)))
