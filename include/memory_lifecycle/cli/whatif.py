"""`whatif`: candidate policies, tried on the past."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from memory_lifecycle.analysis.whatif.candidates import other_scorers
from memory_lifecycle.analysis.whatif.outcome import COLUMNS, Replay, page
from memory_lifecycle.analysis.whatif.replay import replay
from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, TenantName, day_option
from memory_lifecycle.cli.output import print_fields, print_json, print_table, say
from memory_lifecycle.config.file import load_config, load_policies
from memory_lifecycle.deployment import Deployment


def whatif(
    tenant: TenantName,
    first: Annotated[date, day_option("--from", "The first night.")],
    last: Annotated[date, day_option("--to", "The last night. Leave a week or more after it.")],
    policies: Annotated[
        Path | None, typer.Option(help="YAML: tenant settings by each candidate's name. Default: the other scorers.")
    ] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Also write a report with plots here.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Replay policies on the lake's history: what would each have removed, was it missed, and which is best?"""
    options.require_order(first, last)
    tables = Deployment(loaded := load_config(config)).tables(tenant)
    candidates = load_policies(policies, tables.settings) if policies else other_scorers(tables.settings)
    result = replay(tables, loaded, {"current": tables.settings} | candidates, first, last)
    print_json(result) if as_json else _print(result)
    if html:
        html.write_text(page(result), encoding="utf-8")


def _print(result: Replay) -> None:
    print_table(
        f"{result.tenant}, {result.first} to {result.last}: {result.records[-1]:,} records with no policy",
        ["policy", "removed", "$/month", "regret", "at random", "blind", "unwatched", "verdict", "packed"],
        [
            (
                name,
                outcome.removed,
                outcome.monthly_saving_usd,
                outcome.afterwards.read,
                outcome.at_random.read,
                outcome.afterwards.blind,
                outcome.afterwards.unwatched,
                outcome.verdict,
                outcome.packing,
            )
            for name, outcome in result.policies.items()
        ],
    )
    if cut := result.equal_size:
        print_table(
            f"\nAt equal size: {cut.removed:,} of {cut.records:,} records removed on {cut.night}",
            ["rank", "policy", "regret", "at random", "blind"],
            [
                (outcome.rank or "-", name, fates.read, cut.at_random.read, fates.blind)
                for name, outcome in result.ranking
                if (fates := outcome.at_equal_size)
            ],
        )
    say("\nSettings", "bold")
    print_fields({name: outcome.described for name, outcome in result.policies.items()})
    say("\nColumns", "bold")
    print_fields(COLUMNS)
    say()
    sharing: dict[str, list[str]] = {}
    for name, outcome in result.policies.items():
        for note in outcome.notes:
            sharing.setdefault(note, []).append(name)
    for note in result.notes + [f"{', '.join(names)}: {note}" for note, names in sharing.items()]:
        say(f" note: {note}", "yellow")
    say(result.advice, "bold")
