"""`erase`: a user's right to erasure."""

from typing import Annotated

import typer

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, TenantName, Yes
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.governance import erase as erasing

HEADLINES = {
    "preview": ("would be erased", "bold"),
    "erased": ("erased", "bold"),
    "already_erased": ("erased earlier; nothing more was found", "bold"),
    "no_match": ("WARNING: no match, so nothing is erased. Check the id, its letter case and the tenant", "yellow"),
    "held": ("NOT COMPLETE: a legal hold keeps some or all of it", "yellow"),
    "failed": ("FAILED in part; run the command again", "red"),
}


def erase(
    tenant: TenantName,
    actor: Annotated[list[str] | None, typer.Option(help="A user's actor id. Repeat it for more users.")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="Follow up earlier erasures, as each night does.")] = False,
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Erase users for good: their records, their events and all our copies."""
    if sweep == bool(actor):
        raise typer.BadParameter("give --actor or --sweep")
    (tables, memory), run = options.opened(config, tenant), options.by_hand("erase", operator)
    actors = list(dict.fromkeys(name.strip() for name in actor or ()))
    receipts = erasing.sweep(tables, memory, run, yes) if sweep else erasing.erase(tables, memory, run, actors, yes)
    if as_json:
        print_json({"preview": not yes, "receipts": receipts})
    else:
        for name, receipt in zip(actors or [receipt.erasure for receipt in receipts], receipts, strict=True):
            _print_receipt(name, receipt)
        if not receipts:
            say("No erasure is open.")
        elif any(receipt.status == "preview" for receipt in receipts):
            say("This is a preview. Add --yes to erase; that cannot be undone.", "yellow")
    raise typer.Exit(int(yes and not all(receipt.ok or (sweep and receipt.status != "failed") for receipt in receipts)))


def _print_receipt(name: str, receipt: erasing.Receipt) -> None:
    headline, style = HEADLINES[receipt.status]
    say(f"{name}: {headline}", style)
    if receipt.status != "no_match":
        for place, count in receipt.counts.items():
            say(f"{count:>8,}  {place.replace('_', ' ')}")
    say("  Not erased:")
    for reason in receipt.not_erased:
        say(f"  - {reason}")
    if receipt.sweep_after:
        say(
            f"  Late extraction can add records. A night, or `erase --sweep --yes`, after "
            f"{receipt.sweep_after:%Y-%m-%d %H:%M} UTC removes them and closes {receipt.erasure}."
        )
    say()
