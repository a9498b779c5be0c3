"""The nightly steps, when a person asks for them: tonight's, or a replay of past dates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.jobs.fields import COMMAND, FORM, Ask, Via
from memory_lifecycle.jobs.job import Call, Job, Period, Result
from memory_lifecycle.model.rows import Proposal
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Page

if TYPE_CHECKING:
    from memory_lifecycle.deployment import Deployment
    from memory_lifecycle.lake.tables import Tables
    from memory_lifecycle.night.in_process import Nights

NIGHTLY, MENU = "memory_lifecycle", "The policy and the set-up"
BY_HAND: tuple[Via, ...] = ("command", "form")  # the DAG takes approvals by tenant


class Night(Job, kw_only=True):
    """Takes the tenants through the nightly steps, each under its own mode and limits. There is no preview."""

    title, command, dag, menu, button = "Run a night now", "run", NIGHTLY, MENU, "Run it"
    prints_text = True  # of a preview

    tenant: Annotated[
        str | None,
        Ask("Tenant", "The tenant or fleet to approve for. The command runs only that one.", only=BY_HAND),
    ] = None
    approve: Annotated[
        int | None, Ask("Records that it may remove beyond its limit", "It is audited with your name.", only=BY_HAND)
    ] = None
    preview_merges: Annotated[bool, Ask("Tenants in shadow mode preview their merges, which is billed")] = False
    as_of: Annotated[date | None, Ask("Only write the scores of this date's start", only=COMMAND)] = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if self.as_of and self.as_of > clock.today():
            yield "as_of", f"{self.as_of} is in the future"
        if via == "form" and bool(self.tenant) != bool(self.approve):
            yield "approve", "an approval needs both a tenant and a number; for none, leave both empty"

    def conf(self) -> dict[str, Any]:
        return super().conf() | ({"approve": {self.tenant: self.approve}} if self.tenant else {})

    def do(self, call: Call) -> Result:
        from memory_lifecycle.night.in_process import nights
        from memory_lifecycle.pages.night import night

        config = call.deployment.config
        if self.approve is not None and not self.tenant and len([*config.tenants, *config.fleets]) > 1:
            raise UsageError("--approve is for one tenant or fleet; name it with --tenant")
        run = replace(call.run, approve=self.approve, preview_merges=self.preview_merges)
        done = nights(call.deployment, replace(run, date=self.as_of, backfill=True) if self.as_of else run, self.tenant)
        heads, json = done.report["audit_heads"], done.report
        pages = [
            night(name, row, config.prices, heads.get(name), done.fleets.get(name)) for name, row in done.rows.items()
        ]
        if self.preview_merges:
            json = json | {"previews": (previews := _previews(call.deployment.reopened(), done))}
            pages += [_merges(call.deployment.tables(name), proposals) for name, proposals in previews.items()]
        if problems := done.report["problems"]:
            pages.append(Page(title="The run failed", blocks=blocks.notes("", problems, "failed")))
        return Result(pages, json, is_partial=done.report["outcome"] == "failed")


def _previews(deployment: Deployment, done: Nights) -> dict[str, list[Proposal]]:
    from memory_lifecycle.night.consolidate import previewed

    rows: list[tuple[str, Any]] = [
        *((name, row) for name, row in done.rows.items() if name not in done.fleets),
        *(member for fleet in done.fleets.values() for member in fleet.members.items()),
    ]
    return {name: previewed(deployment.tables(name)) for name, row in rows if row.mode == "shadow" and row.accepted}


def _merges(tables: Tables, proposals: list[Proposal]) -> Page:
    from memory_lifecycle.pages.questions import changes

    return Page(title="Previews of merges", tenant=tables.name, blocks=[changes(tables, proposals)])


class Backfill(Period, kw_only=True):
    """Replays past nights: what would today's policy have decided then? It writes scores, and changes no record."""

    title, dag, menu, button, mark = "Replay past nights", NIGHTLY, MENU, "Start the backfill", ("backfill", True)

    first: Annotated[date, Ask("First day", only=FORM)]
    last: Annotated[date, Ask("Last day", only=FORM)]
    again: Annotated[bool, Ask("Also the dates that have a run already, whose pages stay", only=FORM)] = False

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        yield from super().mistakes(via)
        if self.last >= clock.today():
            yield "last", "give a day before today"
        if (self.last - self.first).days >= 366:
            yield "first", "a backfill from here takes up to 366 days"
