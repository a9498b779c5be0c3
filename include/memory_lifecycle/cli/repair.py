"""`repair`: mends a damaged lake."""

import typer

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, Yes
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import repair as repairing


def repair(
    tenant: AnyTenant = None,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Check every file that the lake cannot do without, and mend what the others can tell."""
    repairs = repairing.repair(Deployment.load(config), options.by_hand("repair", operator), tenant, yes)
    statuses = {own.status for own in repairs}
    if as_json:
        print_json({"preview": not yes, "repairs": repairs})
    else:
        for own in repairs:
            say(
                f"{own.status.replace('_', ' ').capitalize()}: {own.file or own.tenant}",
                "red" if own.status == "left" else "bold",
            )
            say(f"  {own.note}")
        if not repairs:
            say("Nothing needs repair. `audit verify` checks the audit files against their chain.")
        elif "to_mend" in statuses:
            say("This is a preview, and more may show as these are mended. Add --yes to repair.", "yellow")
    raise typer.Exit(int("left" in statuses))
