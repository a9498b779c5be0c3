"""What is damaged or missing in a tenant's part of the lake, and how each can be mended."""

import re
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import partial
from itertools import compress
from typing import NamedTuple

import pyarrow.compute as pc
from msgspec import Struct, structs

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.catalog.rebuild import ended_holds
from memory_lifecycle.changes.journal import Intent, Journal
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.governance.erase.receipt import issued
from memory_lifecycle.governance.review import WITHDRAWN
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.damage import PUT_BACK
from memory_lifecycle.lake.erasures import Erasure
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.registers import Answer, Approval, Hold
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import ERASED, Action
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural


class Fault(NamedTuple):
    file: str
    note: str  # what mending does; or else what a person must do
    mend: Callable[[], object] | None = None


def is_damaged(read: Callable[[], object]) -> bool:
    try:
        read()
    except DamagedError:
        return True
    return False


class Inspection:
    """Damage must be tolerated throughout. With `confirm` it needs both of the tenant's leases."""

    def __init__(self, tables: Tables, memory: Memory, run: Run, confirm: bool) -> None:
        self._tables, self._memory, self._run, self._confirm = tables, memory, run, confirm

    def faults(self) -> Iterator[Fault]:
        yield from self._audit_files()
        yield from self._intents()
        yield from self._erasures()
        yield from self._answers()
        yield from self._approvals()
        yield from self._catalog()
        yield from self._copies()
        yield from self._holds()

    def _audited(self, reason: str, mend: Callable[[], object]) -> Callable[[], None]:
        def audited() -> None:
            tables = self._tables
            tables.enrol(is_resting=tables.registration.is_resting)
            mend()
            row = tables.actions.row(self._run, "repair", reason)
            tables.actions.append(self._run.date, f"repair-{uuid.uuid4().hex}", [row])

        return audited

    def _rows(self, where: pc.Expression) -> list[Action]:
        """From the audit files themselves."""
        return parquet.to_rows(Action, self._tables.actions.during(where=where))

    def _audit_files(self) -> Iterator[Fault]:
        tables = self._tables
        deque(tables.runs.backwards(), 0)
        tables.actions.during(where=pc.scalar(False))
        for url in list(tables.damage.met):
            note = "passed over from now on, though `audit verify` names it. If you have a backup, put that back"
            yield Fault(url, note, self._audited("audit", partial(tables.damage.write_off, url)))
        if self._confirm:
            tables.actions.index(again=True)
            tables.actions.renew_digest()

    def _intents(self) -> Iterator[Fault]:
        folder = self._tables.private("intents")
        for path in _damaged_in(folder, Intent):
            note = "deleted; the next inventory learns what became of its changes"
            yield Fault(folder.url(path), note, self._audited("intent", partial(folder.delete, [path])))

    def _erasures(self) -> Iterator[Fault]:
        tables, register = self._tables, self._tables.erasures
        before, known = set(tables.damage.met), {erasure.id: erasure for erasure in register.all()}
        lost = {url.rpartition("/")[2].removesuffix(".json") for url in tables.damage.met.keys() - before}
        rows = defaultdict(list)
        for row in self._rows(pc.field("action") == "erasure"):
            rows[str(row.detail).partition(":")[0]].append(row)
        for name in sorted(lost | (rows.keys() - known.keys())):
            if erasure := known.get(name) or register.closed(name) or self._erasure_from(name, rows[name]):
                note, mend = (
                    "made again; if it was open, the next night follows it up",
                    partial(register.put, erasure),
                )
            else:
                note, mend = (
                    "given up, since nothing says whose it was. Request it again",
                    partial(register.tidy, [name]),
                )
            yield Fault(register.folder.url(f"{name}.json"), note, self._audited("erasure", mend))

    def _erasure_from(self, name: str, rows: list[Action]) -> Erasure | None:
        if not (requested := next((row for row in rows if row.reason == "requested"), None)):
            return None
        tables, settings = self._tables, self._tables.settings
        receipt = next(iter(issued(tables, [name])), None)
        at = requested.at
        if receipt and receipt.sweep_after:  # a request that was repeated covers more
            at = max(at, receipt.sweep_after - settings.extraction_lag - settings.list_lag)
        is_over = bool(receipt and not receipt.sweep_after)
        words = {str(row.detail).partition(": ")[2]: row.reason for row in rows}
        return Erasure(
            id=name,
            at=at,
            operator=requested.operator,
            subject=str(requested.subject),
            first_requested=requested.at,
            last_event=at,
            matched=bool(receipt and receipt.status != "no_match"),
            within=[former.reach for former in tables.registration.former if former.until > at],
            included=sorted(own for own, word in words.items() if word == "included"),
            dismissed=sorted(own for own, word in words.items() if word == "dismissed"),
            counts={place: count for place, count in receipt.counts.items() if count} if receipt else {},
            counted_until=receipt.issued_at if receipt else None,
            completed=receipt.completed_at if receipt else None,
            finished=is_over,
            swept=is_over,
        )

    def _answers(self) -> Iterator[Fault]:
        """An answer's audit file is named `review-ID-CHOICE`."""
        tables, folder = self._tables, self._tables.answers.folder
        damaged, present = set(_damaged_in(folder, Answer)), set(folder.paths())
        for path in tables.actions.table.period():
            if named := re.fullmatch(r"date=(.+)/(review-(.+)-\w+)\.parquet", path):
                file = f"{named[3]}.json"
                if file in damaged or file not in present:
                    for row in tables.actions.named(date.fromisoformat(named[1]), named[2]):
                        given = {"operator": row.operator, "content_hash": row.content_hash, "topic": row.detail}
                        answer = convert(given | {"id": named[3], "at": row.at, "choice": row.reason}, Answer)
                        damaged.discard(file)
                        mend = self._audited("answer", partial(tables.answers.put, answer))
                        yield Fault(folder.url(file), "made again from the audit", mend)
        for file in sorted(damaged):
            yield Fault(folder.url(file), PUT_BACK)

    def _approvals(self) -> Iterator[Fault]:
        register = self._tables.approvals
        for path in _damaged_in(register.folder, Approval):
            who = {"id": path.removesuffix(".json"), "at": clock.now(), "operator": self._run.operator}
            withdrawn = convert(who | {"ceiling": 0, "policy_version": "", "used_by": WITHDRAWN}, Approval)
            mend = self._audited("approval", partial(register.put, withdrawn))
            yield Fault(register.folder.url(path), "withdrawn; approve again if a plan still needs it", mend)

    def _catalog(self) -> Iterator[Fault]:
        tables, catalog = self._tables, self._tables.catalog()
        catalog.check()
        rebuild, url = (
            Journal(tables, self._memory).rebuild(thaw=self._confirm),
            tables.private("catalog").url("catalog.parquet"),
        )

        def mend() -> None:
            tables.enrol(is_resting=tables.registration.is_resting)
            rebuild.carry_out(self._run)

        if catalog.loss:
            yield from self._holds_astray(rebuild.changed)
        if rebuild.changed or not catalog.is_current:
            how = "made from the archive and the audit" if catalog.loss else "brought up to date"
            yield Fault(url, f"{how}: {rebuild}", mend)
        yield from (Fault(tables.archive.folder.url(), why) for why in rebuild.unread)

    def _holds_astray(self, known: Collection[str]) -> Iterator[Fault]:
        """Only the catalog knew what became of a held record that has since had both a new id and a new text."""
        tables = self._tables
        folder = tables.holds.folder
        placed = filter(
            None, (folder.load(path, Hold) for path in set(folder.paths()) - set(_damaged_in(folder, Hold)))
        )
        holds = [
            hold for hold in placed if hold.record_id and hold.record_id not in known and hold.is_active(clock.now())
        ]
        if not holds:
            return
        there = {
            own
            for stored in self._memory.or_empty().records()
            for own in (stored.record_id, content_hash(tables.lake, stored))
        }
        for hold in holds:
            if there.isdisjoint([hold.record_id, hold.content_hash]):
                note = "its record cannot be found, so it covers the whole tenant. Hold it anew, and release this"
                mend = self._audited("hold", partial(tables.holds.put, structs.replace(hold, record_id=None)))
                yield Fault(tables.holds.folder.url(f"{hold.id}.json"), note, mend)

    def _copies(self) -> Iterator[Fault]:
        tables, archive = self._tables, self._tables.archive
        copied = tables.catalog().columns("record_id", "archive", where=pc.field("archive").is_valid())
        names, present = copied.groupby("archive").record_id.agg(list), set(archive.folder.paths())
        for path in sorted(set(names.index) - present):
            lost = plural(len(names[path]), "record")
            note = f"missing, so {lost} cannot be restored. If you put it back later, repair again"
            yield Fault(archive.folder.url(path), note, self._audited("copy", partial(self._without_copy, names[path])))
        paths = sorted(present.intersection(names.index))
        for path in compress(paths, in_parallel(lambda path: is_damaged(partial(archive.check, path)), paths, 16)):
            yield Fault(archive.folder.url(path), f"damaged; {PUT_BACK}")

    def _without_copy(self, record_ids: list[str]) -> None:
        self._tables.catalog().amend({name: {"archive": None} for name in record_ids})

    def _holds(self) -> Iterator[Fault]:
        tables, folder = self._tables, self._tables.holds.folder
        rows = self._rows(pc.field("action").isin(["hold", "release"]) | (pc.field("reason") == ERASED))
        audited = {str(row.detail) for row in rows if row.action == "hold"} - ended_holds(tables, rows)
        lost = {f"{name}.json" for name in {*tables.registration.holds, *audited}} - set(folder.paths())
        for path in sorted({*lost, *_damaged_in(folder, Hold)}):
            hold = self._hold_from(path.removesuffix(".json"))
            note = f"placed again on the {hold.scope}, with no end and without its reason; release it when it is due"
            note = "made again as one that was released" if hold.released else note
            yield Fault(folder.url(path), note, self._audited("hold", partial(tables.holds.put, hold)))

    def _hold_from(self, name: str) -> Hold:
        """On the whole tenant, unless the audit and the catalog can say what it covered."""
        tables = self._tables
        rows = {row.action: row for row in self._rows(pc.field("detail") == name)}
        placed, released = rows.get("hold"), rows.get("release")
        actors = tables.catalog().columns("actor").actor.dropna().unique()
        is_known = placed and placed.record_id and tables.catalog().by_id([placed.record_id])
        return Hold(
            id=name,
            at=placed.at if placed else clock.now(),
            operator=placed.operator if placed else self._run.operator,
            reason="unknown: its file was lost",
            owner="unknown",
            actor=next((actor for actor in actors if placed and tables.lake.keyed(actor) == placed.subject), None),
            record_id=placed.record_id if placed and is_known else None,
            released=released.at if released else None,
        )


def _damaged_in(folder: Folder, kind: type[Struct]) -> list[str]:
    return [path for path in folder.paths() if is_damaged(partial(folder.load, path, kind))]
