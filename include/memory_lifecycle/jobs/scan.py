"""The jobs that take a memory and no config: to see what it holds, and to try our assumptions about AWS on it."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import ValidationError

from memory_lifecycle.config import Rates, Tenant
from memory_lifecycle.errors import UsageError
from memory_lifecycle.jobs.fields import Ask, Confirm, Html, Region, Via, a_new_file
from memory_lifecycle.jobs.job import Call, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Page, Value
from memory_lifecycle.rules import applying

if TYPE_CHECKING:
    from memory_lifecycle.aws.memory import Memory
    from memory_lifecycle.selftest.run import Report

log = logging.getLogger(__name__)

TRIALS = {"confirmed": "ok", "different": "check", "not reached": ""}


class Scan(Job, kw_only=True):
    """Shows what a memory holds, and forecasts what the nights would save. It only reads, and needs no config."""

    title, command, needs_config = "Scan a memory", "scan", False

    memory_id: Annotated[str | None, Ask("A memory's id or ARN", "Without one, they are listed.", "memory_id")] = None
    html: Html = None
    write_config: Annotated[
        Path | None, Ask("Also write a config in shadow mode, to this new file", check=a_new_file)
    ] = None
    reveal: Annotated[bool, Ask("Show the largest users' ids, and some texts")] = False
    region: Region = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        """Before the listing, which can take minutes."""
        html, config = self.html, self.write_config
        if not self.memory_id and (html or config or self.reveal):
            yield "", "name a memory; `scan` alone lists them"
        if html and config and html.resolve() == config.resolve():
            yield "", "--html and --write-config name the same file"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.pages.html import save
        from memory_lifecycle.scan import survey
        from memory_lifecycle.scan.first_config import first_config
        from memory_lifecycle.scan.page import page

        if not self.memory_id:
            return _memories(self.region)
        logging.getLogger("memory_lifecycle").setLevel(logging.WARNING)  # the steps speak of a night
        with _progress_bar() as progress:
            found = survey.scan(_lone_memory(self.memory_id, self.region), self.reveal, progress)
        if self.write_config:
            with self.write_config.open("x", encoding="utf-8") as file:
                file.write(first_config(found, self.write_config.resolve().parent))
        shown = page(found, self.write_config)
        if self.html:
            save(shown, self.html, is_private=self.reveal)
        return Result([shown], found)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int], None]]:
    """It pulses, since the service does not say how many records a memory has."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), "{task.completed:,} records", TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Listing", total=None)
        yield lambda doing, records: bar.update(task, description=doing, completed=records)


def _memories(region: str | None) -> Result:
    from memory_lifecycle.aws.clients import Aws, from_environment
    from memory_lifecycle.aws.memory import SERVICE, list_memories

    aws = Aws(from_environment(region), Rates())
    found = [
        {"memory_id": own["id"], "status": own["status"], "created": own["createdAt"].astimezone(UTC)}
        for own in list_memories(aws)
    ]
    region = aws.client(f"{SERVICE}-control").meta.region_name
    rows = [[own["memory_id"], own["status"], blocks.when(own["created"])] for own in found]
    page = Page(title=f"Memories in {region}", blocks=[blocks.listing("", ["Memory", "Status", "Created"], rows)])
    page.blocks += blocks.notes("Next", ["memory-lifecycle scan MEMORY_ID" if found else "Try another --region."])
    return Result([page], {"region": region, "memories": found})


def _lone_memory(memory_id: str, region: str | None) -> Memory:
    from memory_lifecycle.aws.clients import Aws, from_environment
    from memory_lifecycle.aws.memory import Memory

    try:
        settings = Tenant(memory_id=memory_id, region_name=region)
    except ValidationError:
        raise UsageError(
            f"{memory_id!r} is not a memory's id, such as support-AbCdEf1234, or its ARN; `scan` alone lists them"
        ) from None
    if region and settings.region_name != region:
        raise UsageError(f"the ARN's region is {settings.region_name}, and --region says {region}")
    return Memory(Aws(from_environment(settings.region_name), Rates()), settings)


class Selftest(Job, kw_only=True):
    """Tries on a scratch memory what this project assumes about AWS. It needs no config."""

    title, command, needs_config = "Selftest", "selftest", False

    memory_id: Annotated[str, Ask("A scratch memory's id or ARN", "It must hold no records.", "memory_id")]
    trail: Annotated[str | None, Ask("Also wait for its events here", "As s3://bucket/prefix.")] = None
    wait: Annotated[int, Ask("Minutes to wait for extraction and the trail", "Default: 20.")] = 20
    region: Region = None
    confirm: Confirm = False

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if self.wait > 120:
            yield "wait", "it is up to 120 minutes"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.selftest.bench import Bench
        from memory_lifecycle.selftest.run import PREVIEW, selftest
        from memory_lifecycle.selftest.trail import TrailTrials

        bench = Bench(_lone_memory(self.memory_id, self.region))
        bench.require_empty()
        try:
            trail_trials = TrailTrials(bench.memory, self.trail) if self.trail else None
        except ValidationError:
            raise UsageError("--trail must be s3://bucket/prefix or a folder") from None
        if not self.confirm:
            page = Page(title=self.title, blocks=blocks.notes("", PREVIEW), confirmation=Confirmation("Run it"))
            return Result([page], {"preview": True, "plan": PREVIEW})
        log.info("%s\n", "\n".join(PREVIEW))
        report = selftest(bench, trail_trials, timedelta(minutes=self.wait))
        return Result([_trials(report)], report, is_partial=not report.is_sound)


def _trials(report: Report) -> Page:
    counts = Counter[str](result.status for result in report.results)
    rows: list[list[Value]] = [
        [blocks.status(own.status, TRIALS), own.name, own.assumption, own.seen or "", own.change or ""]
        for own in report.results
    ]
    page = Page(
        title=f"memory-lifecycle {report.version} selftest, in {report.region}, with botocore {report.botocore}",
        status=Cell(
            blocks.counted({name: counts[name] for name in TRIALS}), tone="ok" if report.is_sound else "failed"
        ),
        blocks=[blocks.listing("", ["Status", "Name", "Assumption", "Seen", "To change"], rows)],
    )
    for call, fields in report.trail_fields.items():
        page.blocks += blocks.notes(f"The fields of a {call} event", fields)
    again = "Delete the scratch memory, or run the test again."
    left = {
        "Cleaned up: the memory lists none of the test's records or events.": report.cleaned_up,
        f"The service may yet extract a few. {again}": report.cleaned_up and report.may_extract_more,
        f"Some of the test's records may be left. {again}": not report.cleaned_up,
    }
    page.blocks += [*blocks.notes("Failed", report.problems, "failed"), *blocks.notes("", applying(left))]
    return page
