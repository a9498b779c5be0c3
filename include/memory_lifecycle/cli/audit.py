"""`audit`: what an auditor asks for."""

import csv
import sys
from datetime import date, datetime
from typing import Annotated

import msgspec
import typer

from memory_lifecycle.analysis import overdue as lateness
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, day_option
from memory_lifecycle.cli.output import print_json, print_table
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Action

app = typer.Typer(help="Export actions, list overdue records, and check the books.", no_args_is_help=True)

First = Annotated[date, day_option("--from", "The first day, in UTC.")]
Last = Annotated[date, day_option("--to", "The last day, included.")]
BOOKS = ["opening", "added", "removed", "vanished", "closing"]


@app.command()
def export(
    first: First, last: Last, tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Print a period's actions as CSV, or as JSON."""
    options.require_order(first, last)
    with options.each_tenant(config, tenant, lambda tables: tables.actions.during(first, last)) as actions:
        rows = (
            {"tenant": name, **msgspec.structs.asdict(action)}
            for name, table in actions.items()
            for action in parquet.to_rows(Action, table)
        )
        if as_json:
            return print_json(list(rows))
        writer = csv.writer(sys.stdout)
        writer.writerow(["tenant", *Action.__struct_fields__])
        return writer.writerows(map(_cell, row.values()) for row in rows)


@app.command()
def overdue(tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the records that are past their TTL and still there."""
    with options.each_tenant(config, tenant, lambda tables: list(lateness.overdue(tables))) as found:
        rows = [row for own in found.values() for row in own]
        if as_json:
            return print_json(rows)
        headings = ["tenant", "record", "kind", "due", "days late", "why it stays"]
        return print_table("Overdue records", headings, map(msgspec.structs.astuple, rows))


@app.command()
def reconcile(
    first: First, last: Last, tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Show each night's books: opening + added - removed - vanished = closing."""
    options.require_order(first, last)
    with options.each_tenant(config, tenant, lambda tables: tables.runs.between(first, last)) as runs:
        nights = [
            {"tenant": name, "run_id": row.run_id} | {column: getattr(row, column) for column in [*BOOKS, "balances"]}
            for name, rows in runs.items()
            for row in rows
        ]
        if as_json:
            print_json(nights)
        else:
            print_table("The books", ["tenant", "run", *BOOKS, "balances"], [[*night.values()] for night in nights])
    raise typer.Exit(int(not all(night["balances"] for night in nights)))


def _cell(value: str | list[str] | datetime | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = value.isoformat() if isinstance(value, datetime) else " ".join(value) if isinstance(value, list) else value
    text = text or ""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
