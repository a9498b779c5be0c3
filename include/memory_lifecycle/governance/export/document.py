"""An export as data, as JSON and as a page."""

import json
from datetime import datetime
from typing import Any

import jinja2
import msgspec
from msgspec import Struct

from memory_lifecycle.lake.registers import Leftover
from memory_lifecycle.model.reasons import REASONS
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.text.content import mended, readable

PARTS = ("records", "archive", "removed", "events", "queries", "actions")


def plain_json(value: object) -> Any:
    """Without times, and without halves of characters."""
    return json.loads(mended(json.dumps(value, default=str, ensure_ascii=False)))


class ExportedRecord(Struct, frozen=True):
    record_id: str
    kind: str
    namespace: str
    created: datetime
    removed: datetime | None
    reason: str | None
    text: str | None
    metadata: dict[str, Any]

    @classmethod
    def of(cls, entry: Entry, text: str | None = None, metadata: str = "{}") -> "ExportedRecord":
        removed, reason = entry.gone if entry.gone_reason else None, entry.gone_reason
        shown = {key: value for key, value in json.loads(metadata).items() if key.lower() != "legal_hold"}
        return cls(
            entry.record_id, entry.kind, entry.namespace, entry.created, removed, reason, text, plain_json(shown)
        )


class ExportedEvent(Struct, frozen=True):
    event_id: str
    session: str
    at: datetime
    content: dict[str, Any]  # `payload`, `branch` and `metadata`, in the service's own form


class ExportedQuery(Struct, frozen=True):
    at: datetime
    scope: str
    text: str


class Done(Struct, frozen=True):
    """A row of `actions`, without the names of staff."""

    at: datetime
    record_id: str | None
    action: str
    reason: str
    status: str


class Export(Struct, frozen=True, kw_only=True):
    tenant: str
    actor: str
    at: datetime
    operator: str
    records: list[ExportedRecord]  # in the store
    archive: list[ExportedRecord]
    removed: list[ExportedRecord]  # known to have existed; no text is kept
    events: list[ExportedEvent]
    queries: list[ExportedQuery]
    actions: list[Done]
    possibly_theirs: list[Leftover]
    problems: list[str]  # what could not be read

    @property
    def counts(self) -> dict[str, int]:
        return {part: len(getattr(self, part)) for part in PARTS}

    @property
    def status(self) -> str:
        """`exported`, `incomplete` or `no_match`."""
        has_data = any(count for part, count in self.counts.items() if part != "actions") or self.possibly_theirs
        was_erased = any(row.action == "erasure" and row.reason == "completed" for row in self.actions)
        return "incomplete" if self.problems else "exported" if has_data or was_erased else "no_match"

    @property
    def ok(self) -> bool:
        return self.status == "exported"

    def to_json(self) -> str:
        document = {"status": self.status, "counts": self.counts} | msgspec.structs.asdict(self)
        return msgspec.json.format(msgspec.json.encode(document)).decode()

    def to_html(self) -> str:
        """One page that loads nothing."""
        return _TEMPLATES.get_template("page.html").render(export=self, reasons=REASONS)


def _said(content: dict[str, Any]) -> str:
    def line(part: dict[str, Any]) -> str:
        if (turn := part.get("conversational")) and "text" in turn.get("content", {}):
            return f"{turn.get('role', '').title()}: {turn['content']['text']}"
        return json.dumps(part, ensure_ascii=False)

    rest = {key: value for key, value in content.items() if key != "payload"}
    parts = content.get("payload", [])
    return "\n".join(map(line, [*parts, rest] if rest else parts))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters |= {"readable": readable, "said": _said, "time": "{:%Y-%m-%d %H:%M}".format}
