"""`erase`: a user's right to erasure."""

from typing import Annotated

import typer
from msgspec.structs import astuple

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, TenantName, Yes
from memory_lifecycle.cli.output import print_fields, print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance.erase.receipt import Receipt, all_ok, on_file
from memory_lifecycle.lake.erasures import EVERYONE

HEADLINES = {
    "preview": ("would be erased", "bold"),
    "erased": ("erased", "bold"),
    "already_erased": ("erased earlier; nothing more was found", "bold"),
    "no_match": ("WARNING: no match, so nothing is erased. Check the id, its letter case and the tenant", "yellow"),
    "incomplete": ("INCOMPLETE: some of what is left may be theirs", "red"),
    "held": ("NOT COMPLETE: a legal hold keeps some or all of it", "yellow"),
    "failed": ("FAILED in part; a night, or `erase --sweep --yes`, tries again", "red"),
}
Ids = list[str] | None


def erase(
    tenant: TenantName,
    actor: Annotated[Ids, typer.Option(help="A user's actor id. Repeat it for more users.")] = None,
    include: Annotated[Ids, typer.Option(metavar="ID", help="A leftover that is the user's. Repeatable.")] = None,
    dismiss: Annotated[Ids, typer.Option(metavar="ID", help="A leftover that is to stay. Repeatable.")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="Follow up earlier erasures, as each night does.")] = False,
    receipts: Annotated[bool, typer.Option("--receipts", help="Only print the receipts on file.")] = False,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Erase users for good: their records, their events and all our copies."""
    if (sweep or yes) if receipts else sweep == bool(actor):
        raise typer.BadParameter("give --actor or --sweep; or --receipts, without --yes")
    if (include or dismiss) and (sweep or receipts):
        raise typer.BadParameter("--include and --dismiss go with --actor")
    (tables, memory), run = Deployment.load(config).tenant(tenant), options.by_hand("erase", operator)
    actors = list(dict.fromkeys(name.strip() for name in actor or ()))
    if receipts:
        found = on_file(tables, actors)
    elif sweep:
        found = erasing.sweep(tables, memory, run, yes)
    else:
        found = erasing.erase(tables, memory, run, actors, yes, include or (), dismiss or ())
    if as_json:
        print_json({"preview": not (yes or receipts), "receipts": found})
    else:
        names = {tables.lake.keyed(name): name for name in actors}
        for receipt in found:
            print_receipt(names.get(receipt.subject), receipt, is_preview=not (yes or receipts))
        if not found:
            say("No receipt is on file." if receipts else "No erasure is open.")
        elif any(receipt.status == "preview" for receipt in found):
            say("This is a preview. Add --yes to erase; that cannot be undone.", "yellow")
    raise typer.Exit(int(yes and not all_ok(found, sweep)))


def print_receipt(actor: str | None, receipt: Receipt, is_preview: bool) -> None:
    headline, style = HEADLINES[receipt.status]
    is_whole = receipt.subject == EVERYONE
    say(f"{f'All of {receipt.tenant}' if is_whole else actor or receipt.erasure}: {headline}", style)
    if not is_preview:
        print_fields(
            {
                "Receipt": receipt.erasure + (f", after {receipt.follows}" if receipt.follows else ""),
                "Tenant": f"{receipt.tenant}, in memory {receipt.memory_id}",
                "User's key": None if is_whole else receipt.subject,
                "Operator": receipt.operator,
                "Requested": receipt.requested_at,
                "Completed": receipt.completed_at,
                "Issued": receipt.issued_at,
                "Included": ", ".join(receipt.included),
                "Dismissed": ", ".join(receipt.dismissed),
            }
        )
    if receipt.status == "no_match":
        return say()
    say("  To erase:" if is_preview else "  Erased in all:")
    for place, count in receipt.counts.items():
        say(f"{count:>8,}  {place.replace('_', ' ')}")
    say("  Not erased:")
    for reason in receipt.not_erased:
        say(f"  - {reason}")
    if receipt.leftovers:
        print_table("  Leftovers:", ["id", "place", "namespace", "count"], map(astuple, receipt.leftovers))
        command = "tenant offboard {}" if is_whole else "erase --tenant {} --actor {}"
        command = command.format(receipt.tenant, actor or "ID")
        say(f"  Decide each: memory-lifecycle {command} --yes --include ID --dismiss ID")
        if not is_whole:
            say("  To read one first, give `export` the same --actor and --include.")
    if receipt.sweep_after and receipt.ok:
        say(
            f"  Late extraction can add records. A night, or `erase --sweep --yes`, after "
            f"{receipt.sweep_after:%Y-%m-%d %H:%M} UTC removes them and issues the final receipt."
        )
    return say()
