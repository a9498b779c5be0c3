"""`ingest`: log files into the access history, by hand."""

from datetime import date
from typing import Annotated

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, day_option
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.deployment import Deployment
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
        Deployment.load(config), options.by_hand("ingest", None), days, retry_set_aside=retry_set_aside
    )
    print_json(result) if as_json else say(result)
    result.raise_failures()
