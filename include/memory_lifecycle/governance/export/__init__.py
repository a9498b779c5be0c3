"""The right of access: all that is held on one user, and what was done to it, as data, as JSON and as a page."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

import jinja2
import msgspec
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.aws.events import events_in
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.search import Found, reachable, search, unsearched
from memory_lifecycle.lake.erasures import Leftover
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.rows import MOVED, REASONS, Entry
from memory_lifecycle.model.run import Event, Run
from memory_lifecycle.rules import applying, plural
from memory_lifecycle.text.content import mended, readable
from memory_lifecycle.usage.queries import Queries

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


def export(
    tables: Tables, memory: Memory, run: Run, actor: str, include: Collection[str] = (), confirm: bool = True
) -> Export:
    """What is only possibly the user's may be someone else's, so it is listed without content unless `include`d.

    Without `confirm` it is not audited, and the caller may show only its counts.
    """
    actor, include = checked_actor(actor), {name.strip() for name in include}
    with tables.damage.tolerated():
        memory = reachable(tables, memory)
        [found] = search(tables, memory, [(tables.lake.keyed(actor), actor)], whole=True, wide=True, thaw=True)
        doubts = found.doubts(found.had_namesake)  # both would have the events erased, but only one may read them
        if include - doubts.keys():
            raise UsageError("an id to include is not among those that may be the user's; an export lists them")
        withheld = {name: doubt for name, doubt in doubts.items() if name not in include}
        entries = [entry for entry in found.entries if entry.record_id not in withheld]
        problems = [*found.unread, *_gaps(tables, memory, entries)]
        records, former = _records(tables, found, _without_packs(entries), problems)
        strays = [copy for copy in found.strays if copy.record_id not in withheld]
        document = Export(
            tenant=tables.name,
            actor=actor,
            at=clock.now(),
            operator=run.operator,
            records=records,
            archive=[r for r in former if r.text is not None]
            + [ExportedRecord.of(copy, copy.text, copy.metadata) for copy in strays],
            removed=[r for r in former if r.text is None],
            events=_events(memory, [e for name, own in found.event_groups() if name not in withheld for e in own]),
            queries=list(_queries(tables, found, withheld)),
            actions=_actions(tables, found.subject, [*entries, *strays]),
            possibly_theirs=[*withheld.values(), *found.outside],
            problems=[*problems, *unsearched(tables, memory)],
        )
        if not confirm:
            return document
        tables.enrol()
    _audit(tables, run, document, found.subject, include)
    return document


def _gaps(tables: Tables, memory: Memory, entries: list[Entry]) -> list[str]:
    moved, is_missing = (
        sum(entry.gone_reason == MOVED for entry in entries),
        tables.scope and not (memory.exists or memory.trouble),
    )
    gaps = {
        f"memory {tables.settings.memory_id} was not found, so only the lake was searched": is_missing,
        f"{moved} records were left in a memory or a path that the tenant no longer has": moved,
    }
    return applying(gaps)


def _audit(tables: Tables, run: Run, document: Export, subject: str, included: Collection[str]) -> None:
    counts = ", ".join(f"{count} {place}" for place, count in document.counts.items() if count)
    detail = "; ".join(applying({counts: counts, f"included {' '.join(sorted(included))}": included})) or None
    row = tables.actions.row(run, "export", document.status, subject=subject, detail=detail)
    tables.actions.append(run.date, f"export-{run.slug}-{row.at:%H%M%S%f}", [row])


def _without_packs(entries: list[Entry]) -> list[Entry]:
    """Their lines are shown in their place, unless some are not known to be in them."""
    lines = Counter(entry.pack for entry in entries if entry.packed and not entry.gone)
    return [entry for entry in entries if not entry.lines or (not entry.gone and lines[entry.record_id] < entry.lines)]


def _records(
    tables: Tables, found: Found, entries: list[Entry], problems: list[str]
) -> tuple[list[ExportedRecord], list[ExportedRecord]]:
    """Those in the store, and those that have left it, with their copy's text if there is one."""
    reader, records, former = Copies(tables, thaw=True), [], []
    copies = {copy.record_id: copy for copy in reader.of(entries)}
    for entry in sorted(entries, key=lambda entry: entry.created):
        copy = copies.get(entry.record_id)
        if entry.packed and not entry.gone:
            records.append(ExportedRecord.of(entry, copy.text, copy.metadata) if copy else ExportedRecord.of(entry))
            continue
        if live := None if entry.gone else found.listed.get(entry.record_id):
            records.append(ExportedRecord.of(entry, live.text, live.metadata))
        if copy:
            former.append(ExportedRecord.of(entry, copy.text, copy.metadata))
        elif not live:
            former.append(ExportedRecord.of(entry))
    problems += [f"{name}: {why}" for name, why in reader.unreadable.items()]
    if reader.frozen:
        problems.append(
            f"Glacier has yet to give back {plural(len(reader.frozen), 'copy', 'copies')}; export again in some hours"
        )
    return records, former


def _events(memory: Memory, events: list[Event]) -> list[ExportedEvent]:
    whole = events_in(memory, sorted({(event.actor, event.session) for event in events}), payloads=True)
    return [
        ExportedEvent(event.id, event.session, event.at, plain_json(event.content))
        for event in sorted(whole, key=lambda event: (event.session, event.at))
    ]


def _queries(tables: Tables, found: Found, withheld: Collection[str]) -> Iterator[ExportedQuery]:
    for memory_id in sorted({searches.memory_id for searches in found.searches}):
        scopes = [s.scope for s in found.searches if s.memory_id == memory_id and s.id not in withheld]
        queries = Queries(tables.lake).stored(memory_id)
        for query in queries[queries.scope.isin(scopes)].itertuples():
            yield ExportedQuery(query.at.to_pydatetime(), query.scope, query.text)


def _actions(tables: Tables, subject: str, entries: Sequence[Entry]) -> list[Done]:
    """A person under a legal hold must not learn of it."""
    theirs = among("record_id", [entry.record_id for entry in entries]) | (pc.field("subject") == subject)
    rows = tables.actions.where(theirs & ~pc.field("action").isin(["hold", "release"]))
    return [Done(r.at, r.record_id, r.action, r.reason, r.status) for r in rows if r.detail != "legal_hold"]
