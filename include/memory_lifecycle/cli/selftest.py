"""`selftest`: does the real service behave as this project assumes?"""

import logging
from collections import Counter
from datetime import timedelta
from typing import Annotated

import typer
from pydantic import ValidationError

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, Region, Yes
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.selftest import run
from memory_lifecycle.selftest.bench import Bench
from memory_lifecycle.selftest.trail import TrailTrials

log = logging.getLogger(__name__)

STYLES = {"confirmed": "", "different": "yellow", "not reached": "dim"}


def selftest(
    memory_id: Annotated[str, typer.Argument(help="A scratch memory's id or ARN. It must hold no records.")],
    trail: Annotated[str | None, typer.Option(help="Also wait for its events here: s3://bucket/prefix.")] = None,
    wait: Annotated[int, typer.Option(min=0, max=120, help="Minutes to wait for extraction and the trail.")] = 20,
    yes: Yes = False,
    region: Region = None,
    as_json: AsJson = False,
) -> None:
    """Try on a scratch memory what this project assumes about AWS. It needs no config."""
    bench = Bench(options.lone_memory(memory_id, region))
    bench.require_empty()
    try:
        trail_trials = None if trail is None else TrailTrials(bench.memory, trail)
    except ValidationError:
        raise typer.BadParameter("--trail must be s3://bucket/prefix or a folder") from None
    if not yes:
        if as_json:
            return print_json({"preview": True, "plan": run.PREVIEW})
        say("\n\n".join(run.PREVIEW))
        return say("\nThis is a preview. Add --yes to run the test.", "yellow")
    log.info("%s\n", "\n".join(run.PREVIEW))
    report = run.selftest(bench, trail_trials, timedelta(minutes=wait))
    print_json(report) if as_json else _print(report)
    raise typer.Exit(int(not report.is_sound))


def _print(report: run.Report) -> None:
    say(f"memory-lifecycle {report.version} selftest, in {report.region}, with botocore {report.botocore}\n", "bold")
    for result in report.results:
        seen = f" ({result.seen})" if result.seen else ""
        say(f"{result.status:<12} {result.name}: {result.assumption}{seen}", STYLES[result.status])
        if result.change:
            say(f"{'':<12} to change: {result.change}")
    for call, fields in report.trail_fields.items():
        say(f"\nThe fields of a {call} event", "bold")
        say("\n".join(f"  {field}" for field in fields))
    counts = Counter[str](result.status for result in report.results)
    say("\n" + ", ".join(f"{counts[status]} {status}" for status in STYLES), "bold")
    for problem in report.problems:
        say(f"FAILED: {problem}", "red")
    if report.cleaned_up:
        say("Cleaned up: the memory lists none of the test's records or events.")
    if report.may_extract_more or not report.cleaned_up:
        later = "The service may yet extract a few" if report.cleaned_up else "Some may be left"
        say(f"{later}. Delete the scratch memory, or run the test again.")
