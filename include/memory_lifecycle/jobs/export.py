"""The right of access."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.jobs.fields import COMMAND, Actor, Ask, Include, Tenant, Via
from memory_lifecycle.jobs.job import Call, Change, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Confirmation, Offer, Page, Tiles

if TYPE_CHECKING:
    from memory_lifecycle.governance import export as exporting

PARTS = {
    "records": "Memories",
    "archive": "Archived",
    "removed": "Removed",
    "events": "Conversation events",
    "queries": "Searches",
    "actions": "Actions",
}
TONES = {"exported": "ok", "incomplete": "failed", "no_match": "failed"}
NO_MATCH = "Nothing bears this id, so there is no export. Check the id and the tenant."


class Export(Change, kw_only=True):
    """Gathers all that is held on one user, and what was done to it, to hand to them."""

    title, command, dag, menu, has_yes = "Export a user's data", "export", "memory_export", "For a user", False

    tenant: Tenant
    actor: Actor
    include: Include = []
    out: Annotated[Path | None, Ask("A file to write", "JSON if it ends in .json, else a page.", only=COMMAND)] = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if self.out and (self.out.is_dir() or not self.out.parent.is_dir()):
            yield "out", "name a file in a folder that exists"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.export import export

        tables, memory, run = call.opened(self.tenant)
        with call.outbox(self.tenant) as leave:
            found = export(tables, memory, run, str(self.actor), self.include, self.confirm)
            page = self._page(call, found)
            if self.confirm and found.status != "no_match" and call.via == "dag":
                owner = None if self.include else tables.lake.keyed(found.actor)
                page.files = leave(owner, ".html", found.to_html()) | leave(owner, ".json", found.to_json())
        if found.status != "no_match" and call.via == "command":
            page.about = self._write(found)
        error = RefusedError("; ".join(found.problems) or NO_MATCH) if self.confirm and not found.ok else None
        return Result([page], msgspec.Raw(found.to_json()), error)

    def _write(self, found: exporting.Export) -> str:
        if not self.out:
            return "For the content, add --out FILE.html, --out FILE.json or --json."
        with open(self.out, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(found.to_json() if self.out.suffix.lower() == ".json" else found.to_html())
        return f"Written to {self.out}"

    def _page(self, call: Call, found: exporting.Export) -> Page:
        from memory_lifecycle.pages import receipts, reveal

        tables, memory, _ = call.opened(self.tenant)
        page = Page(title="Export" if self.confirm else "What would be exported", tenant=tables.name)
        page.who = reveal.given(tables, found.actor, f"user {tables.lake.keyed(found.actor)[:8]}")
        page.status = blocks.status(found.status, TONES) if self.confirm or not found.ok else None
        if found.status == "no_match":
            similar = reveal.similar(tables, memory, [found.actor]).get(found.actor)
            page.about, page.blocks = NO_MATCH, blocks.suggestion(similar)
            return page
        page.confirmation = Confirmation("Export")
        page.blocks = [Tiles("In all", [(PARTS[part], count, "") for part, count in found.counts.items()])]
        page.blocks += blocks.notes("It is incomplete", found.problems, "failed")
        if found.possibly_theirs:
            asked = {"tenant": tables.name, "actor": tables.lake.sealed(found.actor), "include": self.include}
            again, options = (
                Offer("Preview with these decisions", "export", asked),
                {"include": "It is theirs: show it."},
            )
            page.blocks.append(receipts.decide(tables.name, found.possibly_theirs, again, options))
        return page
