"""`tenant`: the lake's registry of tenants, the changes to a config that it must be told of, and a tenant's end."""

from typing import Annotated

import typer

from memory_lifecycle.cli import options
from memory_lifecycle.cli.erase import Ids, print_receipt
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, Yes
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import erase, tenants
from memory_lifecycle.governance import tenants as fleets

app = typer.Typer(
    help="List tenants, tell the lake of a new name, memory or path, and erase a whole one.", no_args_is_help=True
)


@app.command("list")
def list_tenants(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the tenants of the config and of the lake, and where the two disagree."""
    found = tenants.listed(Deployment.load(config).registry)
    if as_json:
        return print_json(found)
    rows = [(t.tenant, t.status, t.memory_id, ", ".join(t.namespaces), ", ".join(t.former_names)) for t in found]
    print_table("Tenants", ["tenant", "status", "memory", "path", "formerly"], rows)
    for problem in dict.fromkeys(filter(None, (tenant.problem for tenant in found))):
        say(problem, "yellow")
    return None


@app.command()
def rename(
    old: Annotated[str, typer.Argument(help="Its name in the lake.")],
    new: Annotated[str, typer.Argument(help="Its name in the config, which you have edited.")],
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Give a tenant's, or a whole fleet's, holds, copies, erasures and history its new name."""
    deployment, run = Deployment.load(config), options.by_hand("tenant", operator)
    is_due = fleets.rename(deployment, run, old, new, yes)
    problem = deployment.registry.disagreement(new) if yes or not is_due else None
    if as_json:
        print_json({"preview": not yes, "old": old, "new": new, "changed": is_due and yes, "problem": problem})
    elif not is_due:
        say(f"{old} is {new} already.")
    else:
        say(f"{old} {'is now' if yes else 'would become'} {new}, with its holds, copies, erasures and history.")
        if not yes:
            say("This is a preview. Add --yes to rename.", "yellow")
    if problem and not as_json:
        say(f"It cannot run yet: {problem}", "yellow")


@app.command()
def move(
    tenant: Annotated[str, typer.Argument(help="A tenant or a fleet, as in the config, which you have edited.")],
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Accept a tenant's new memory or path. Whoever takes a path over gets its history, copies and holds."""
    deployment, run = Deployment.load(config), options.by_hand("tenant", operator)
    moves = fleets.move(deployment, run, tenant, yes)
    if as_json:
        return print_json({"preview": not yes, "tenants": moves})
    for moved in moves:
        say(f"{moved.tenant}: from {moved.before or 'nowhere'} to {moved.after or 'nowhere'}", "bold")
        if moved.records_left:
            say(f"  {moved.records_left:,} records stay in the store, but are no longer this tenant's to keep or erase")
            if moved.open_erasures:
                say(f"  {moved.open_erasures} open erasures reach them only if another tenant takes the path", "yellow")
        for share in moved.receives:
            say(
                f"  gets from {share.giver}: {share.records:,} records, {share.copies:,} archive copies, "
                f"{share.holds} holds and {share.erasures} open erasures"
            )
    if not moves:
        return say(f"The lake agrees with the config about {tenant}. There is nothing to move.")
    return say("Moved.") if yes else say("This is a preview. Add --yes to move.", "yellow")


@app.command()
def offboard(
    tenant: Annotated[str, typer.Argument(help="A named tenant, or FLEET.CUSTOMER.")],
    include: Annotated[Ids, typer.Option(metavar="ID", help="A leftover that is to go too. Repeatable.")] = None,
    dismiss: Annotated[Ids, typer.Option(metavar="ID", help="A leftover that is to stay. Repeatable.")] = None,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Erase a whole customer for good: all its records, its users' events and all our copies."""
    run = options.by_hand("offboard", operator)
    receipt = erase.offboard(*Deployment.load(config).tenant(tenant), run, yes, include or (), dismiss or ())
    if as_json:
        print_json({"preview": not yes, "receipt": receipt})
    else:
        print_receipt(None, receipt, is_preview=not yes)
        if receipt.status == "preview":
            say("This is a preview. Add --yes to offboard; that cannot be undone.", "yellow")
    raise typer.Exit(int(yes and not receipt.ok))
