"""Candidate policies, tried on the past."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from memory_lifecycle.config.file import load_policies, parse_policies
from memory_lifecycle.jobs.fields import COMMAND, IN_AIRFLOW, Ask, Html, Tenant, WriteText
from memory_lifecycle.jobs.job import Call, Period, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Bars, Block, Lines, Notes, Page, Value
from memory_lifecycle.rules import dollars, plural

if TYPE_CHECKING:
    from memory_lifecycle.analysis.whatif.outcome import Replay

HELP = "YAML, such as `strict: {threshold: 0.4}`. Default: the other scorers."


class Whatif(Period, kw_only=True):
    """Replays policies on the past: what would each have removed, was it missed, and which is best?"""

    title, command, dag, mark = "Try another policy", "whatif", "memory_inspect", ("what", "whatif")
    menu, button = "The policy and the set-up", "Replay"

    tenant: Tenant
    last: Annotated[date | None, Ask("Last day", "Leave a week or more after it. Default: 14 days ago.", "--to")] = None
    policies: Annotated[str | None, Ask("Policies", HELP, only=IN_AIRFLOW, is_long=True)] = None
    file: Annotated[Path | None, Ask("A file of policies", HELP, "--policies", only=COMMAND)] = None
    html: Html = None
    write_text: WriteText = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.whatif.candidates import other_scorers
        from memory_lifecycle.analysis.whatif.replay import replay
        from memory_lifecycle.pages.html import save

        tables = call.deployment.tables(self.tenant)
        if self.file:
            candidates = load_policies(self.file, tables.settings)
        elif self.policies:
            candidates = parse_policies(self.policies, tables.settings)
        else:
            candidates = other_scorers(tables.settings)
        found = replay(tables, call.deployment.config, {"current": tables.settings} | candidates, *self.days(ending=14))
        about = f"Each policy, taken through the nights from {found.first} to {found.last}. Nothing was changed."
        page = Page(title="What if", tenant=found.tenant, about=about, blocks=list(_blocks(found)), is_document=True)
        if self.html:
            save(page, self.html)
        return Result([page], found)


def _blocks(found: Replay) -> Iterator[Block]:
    from memory_lifecycle.analysis.whatif.outcome import BETTER, COLUMNS

    yield Notes("Advice", [found.advice], "text")
    rows: list[list[Value]] = [
        [
            name,
            own.removed,
            dollars(own.monthly_saving_usd),
            f"{own.packed:,} ({dollars(own.packing_saving_usd)})" if own.packed else "",
            own.afterwards.read,
            f"{own.at_random.read:,g}",
            own.afterwards.blind,
            own.afterwards.unwatched,
            own.rank or "",
            blocks.status(own.verdict, {BETTER: "ok"}),
        ]
        for name, own in found.policies.items()
    ]
    yield blocks.listing("", ["Policy", *map(str.capitalize, COLUMNS), "Verdict"], rows)
    if cut := found.equal_size:
        ranks: list[list[Value]] = [
            [own.rank or "", name, fates.read, f"{cut.at_random.read:,g}", fates.blind]
            for name, own in found.ranking
            if (fates := own.at_equal_size)
        ]
        title = f"At equal size: {cut.removed:,} of {plural(cut.records, 'record')} removed on {cut.night}"
        yield blocks.listing(title, ["Rank", "Policy", "Regret", "At random", "Blind"], ranks)
    yield from _plots(found)
    kinds: list[list[Value]] = [
        [name, kind, fates.removed, fates.read, fates.blind, fates.unwatched]
        for name, own in found.policies.items()
        for kind, fates in own.by_kind.items()
    ]
    yield blocks.listing("By kind", ["Policy", "Kind", "Removed", "Regret", "Blind", "Unwatched"], kinds)
    yield blocks.facts("Settings", {name: own.described for name, own in found.policies.items()})
    yield blocks.facts("The columns", {name.capitalize(): meaning for name, meaning in COLUMNS.items()})
    sharing = defaultdict[str, list[str]](list)
    for name, own in found.policies.items():
        for note in own.notes:
            sharing[note].append(name)
    yield from blocks.notes("Notes", [*found.notes, *(f"{', '.join(own)}: {note}" for note, own in sharing.items())])


def _plots(found: Replay) -> Iterator[Block]:
    sizes = {"no policy": found.records} | {name: own.records for name, own in found.policies.items()}
    gaps = f" Usage is unknown on {plural(len(found.uncovered_days), 'day')}." if found.uncovered_days else ""
    yield Lines("Records in the store", sizes, str(found.first), str(found.last), f"Merges are not replayed.{gaps}")
    shares: list[tuple[Value, float]] = [
        (label, round(100 * read / own.removed, 1))
        for name, own in found.policies.items()
        for label, read in [(name, own.afterwards.read), ("as many at random", own.at_random.read)]
        if own.removed
    ]
    if shares:
        yield Bars("Of 100 removed records, those that were read afterwards", shares)
