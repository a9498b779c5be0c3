"""`scan`: what is in a memory, and what should go?"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import astuple
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn

from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.aws.memory import SERVICE, list_memories
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, Region
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config import Rates
from memory_lifecycle.errors import UsageError
from memory_lifecycle.model.rows import REASONS
from memory_lifecycle.scan import survey
from memory_lifecycle.scan.findings import AGES, BUDGET, TROUBLES, Scan, is_page, page
from memory_lifecycle.scan.first_config import first_config


def scan(
    memory_id: Annotated[str | None, typer.Argument(help="A memory's id or ARN. Without one, they are listed.")] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write a page with plots here.")] = None,
    write_config: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write a config in shadow mode, to this new file.")
    ] = None,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show the largest users' ids, and some texts.")] = False,
    region: Region = None,
    as_json: AsJson = False,
) -> None:
    """See what a memory holds, and what the recommended policy would remove. It only reads, and needs no config."""
    if memory_id is None:
        if html or write_config or reveal:
            raise UsageError("name a memory; `scan` alone lists them")
        return _list(region, as_json)
    _check_paths(html, write_config)
    logging.getLogger("memory_lifecycle").setLevel(logging.WARNING)  # the steps speak of a night
    with _progress_bar() as progress:
        found = survey.scan(options.lone_memory(memory_id, region), reveal, progress)
    print_json(found) if as_json else _print(found)
    if html:
        html.unlink(missing_ok=True)  # an earlier page would keep its permissions
        with open(html, "x", encoding="utf-8", opener=partial(os.open, mode=0o600 if reveal else 0o666)) as file:
            file.write(page(found))
    if write_config:
        with write_config.open("x", encoding="utf-8") as file:
            file.write(first_config(found))
    return None if as_json else _print_next_step(html, write_config)


def _check_paths(html: Path | None, config: Path | None) -> None:
    """Before the listing, which can take minutes."""
    if config and config.exists():
        raise UsageError(f"{config} exists; name a new file")
    if html and html.exists() and not is_page(html):
        raise UsageError(f"{html} exists, and is not a scan's page; name a new file")
    if html and config and html.resolve() == config.resolve():
        raise UsageError("--html and --write-config name the same file")
    for path in filter(None, (html, config)):
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise UsageError(f"{path.parent} is not a folder that can be written to")


@contextmanager
def _progress_bar() -> Iterator[survey.Progress]:
    """It pulses, since the service does not say how many records a memory has."""
    columns = "{task.description}", BarColumn(), "{task.completed:,} records", TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Listing", total=None)
        yield lambda doing, records: bar.update(task, description=doing, completed=records)


def _list(region: str | None, as_json: bool) -> None:
    aws = Aws(from_environment(region), Rates())
    memories = [
        {"memory_id": found["id"], "status": found["status"], "created": found["createdAt"].astimezone(UTC)}
        for found in list_memories(aws)
    ]
    region = aws.client(f"{SERVICE}-control").meta.region_name
    if as_json:
        return print_json({"region": region, "memories": memories})
    print_table(f"Memories in {region}", ["memory", "status", "created"], [list(own.values()) for own in memories])
    return say("\nNext: memory-lifecycle scan MEMORY_ID" if memories else "\nTry another region, with --region.")


def _print(found: Scan) -> None:
    say(f"{found.memory_id} in {found.region}: {found.records:,} records of {found.users:,} users", "bold")
    say(f"New in the last 30 days: {found.new_in_30_days:,}. Storing them all costs ${found.monthly_usd:,.2f} a month.")
    if found.records:
        kinds = [(kind, sum(own.values()), *own.values()) for kind, own in found.kinds.items()]
        print_table("\nRecords by kind and age", ["kind", "all", *AGES], kinds)
        months = [(own.month, own.created, own.total) for own in found.growth[-6:]]
        print_table("\nGrowth, by the records that are still there", ["month", "created", "in all"], months)
        users = [(user.name, user.records, found.share(user.records)) for user in found.largest_users[:5]]
        print_table("\nThe largest users", ["user", "records", "share"], users)
        if found.users_over_budget:
            say(f" users with over {BUDGET} records: {found.users_over_budget:,}; `max_records_per_user` can cap them")
        _print_troubles(found)
        _print_packing(found)
        _print_removals(found)
    for note in found.notes:
        say(f" note: {note}", "yellow")


def _print_troubles(found: Scan) -> None:
    rows = [
        (name, own.records, "\n".join([TROUBLES[name], *(f"  {part}: {n:,}" for part, n in own.parts.items())]))
        for name, own in found.troubles.items()
    ]
    print_table("\nWorth a look", ["finding", "records", "which"], rows)
    for name, own in found.troubles.items():
        if own.examples:
            print_table(f"\nExamples: {name}", ["record", "namespace", "text"], map(astuple, own.examples))


def _print_packing(found: Scan) -> None:
    away = found.packing
    say(
        f"\nPacking would save {away.records_saved:,} records ({found.share(away.records_saved)}), "
        f"and ${away.monthly_saving_usd:,.2f} a month",
        "bold",
    )
    say(
        f" {away.users:,} users have had no new record for {away.days} days, and hold {away.records:,} "
        f"({found.share(away.records)}). {away.would_pack:,} of those would be joined word for word."
    )
    say(" A night also looks at sessions and logged searches, so it may find fewer users away.")


def _print_removals(found: Scan) -> None:
    print_table(
        f"\nThe recommended policy would remove {found.removals:,} records ({found.share(found.removals)}), "
        f"and save ${found.monthly_saving_usd:,.2f} a month",
        ["reason", "records", "because"],
        [(reason, count, REASONS[reason]) for reason, count in found.would_remove.items()],
    )
    if found.would_review:
        say(f" sensitive records that would wait for a person's review: {found.would_review:,}")
    say(" A night's model also finds repeats in other words. With a trail, records that nobody reads can go too.")


def _print_next_step(html: Path | None, config: Path | None) -> None:
    say(f"\nNothing was changed. The page is in {html}." if html else "\nNothing was changed.")
    say(
        f"Next: memory-lifecycle run --config {config}" if config else "For a config to start from, add --write-config."
    )
