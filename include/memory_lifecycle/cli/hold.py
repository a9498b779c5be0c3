"""`hold`: legal holds."""

from datetime import date
from typing import Annotated

import typer
from msgspec.structs import asdict

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, TenantName, day_option
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import holds as holding

app = typer.Typer(help="Keep records from every kind of removal.", no_args_is_help=True)


@app.command()
def add(
    tenant: TenantName,
    reason: Annotated[str, typer.Option(help="Such as the case's number.")],
    owner: Annotated[str, typer.Option(help="Who answers for the hold.")],
    actor: Annotated[list[str] | None, typer.Option(help="Hold this user's records and events.")] = None,
    record: Annotated[list[str] | None, typer.Option(help="Hold this record.")] = None,
    until: Annotated[date | None, day_option("--until", "The hold's last day. Default: until released.")] = None,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Hold a record or a user; with neither, the whole tenant."""
    if actor is not None and record is not None:
        raise typer.BadParameter("give --actor or --record, not both")
    tables, memory = Deployment.load(config).tenant(tenant)
    on = options.one("--actor", actor), options.one("--record", record)
    hold = holding.add(tables, memory, options.by_hand("hold", operator), reason, owner, *on, holding.after(until))
    covered = holding.covered(tables, hold)
    if as_json:
        print_json({"hold": hold, "records": covered})
    else:
        say(f"{hold.id} is in force on this {hold.scope}. It covers {covered:,} of the records known so far.")


@app.command()
def release(
    hold_id: Annotated[str, typer.Argument(help="As `hold list` shows it.")],
    tenant: TenantName,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """End a hold. The next night treats its records like any others."""
    tables = Deployment.load(config).tenant(tenant)[0]
    hold = holding.release(tables, options.by_hand("hold", operator), hold_id)
    erasures = holding.erasures_waiting(tables, hold)
    if as_json:
        return print_json(asdict(hold) | {"erasures": erasures})
    say(f"{hold.id} is released.")
    if erasures:
        say(
            f"WARNING: an erasure is waiting ({', '.join(erasures)}). The next sweep erases for good what this hold "
            "kept from it, unless another hold covers that. To prevent it, place the hold again now.",
            "yellow",
        )
    return None


@app.command("list")
def list_holds(
    tenant: AnyTenant = None,
    ended_too: Annotated[bool, typer.Option("--all", help="Released and expired ones too.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the holds in force."""
    with options.each_tenant(config, tenant, lambda tables: all_holds(tables)) as found:
        holds = {name: [h for h in own if ended_too or h.is_active(clock.now())] for name, own in found.items()}
        if as_json:
            return print_json(holds)
        rows = [
            (name, h.id, f"{h.scope} {h.record_id or h.actor or ''}", h.reason, h.owner, h.at, h.released or h.expires)
            for name, own in holds.items()
            for h in own
        ]
        return print_table("Holds", ["tenant", "id", "on", "reason", "owner", "from", "until"], rows)
