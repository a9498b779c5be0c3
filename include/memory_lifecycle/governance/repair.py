"""Mends the files of the lake that hold the truth, as far as the others can tell what they said.

What can be derived is made anew by whoever next needs it, and so is not here.
"""

import re
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from functools import partial
from typing import NamedTuple

import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.journal import Intent, Journal
from memory_lifecycle.config.fleet import fleet_name
from memory_lifecycle.decoding import convert
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import DamagedError, LifecycleError, UsageError, describe
from memory_lifecycle.governance.erase.receipt import issued
from memory_lifecycle.governance.review import WITHDRAWN
from memory_lifecycle.lake.damage import PUT_BACK
from memory_lifecycle.lake.erasures import Erasure
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import FORMAT, Lake
from memory_lifecycle.lake.registers import Answer, Approval, Hold
from memory_lifecycle.lake.registry import FILE, SPARE, Registration, Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Action
from memory_lifecycle.model.run import Run
from memory_lifecycle.usage.history import History, describe_loss
from memory_lifecycle.usage.ledger import Ledger


class Repair(Struct, frozen=True):
    tenant: str | None  # None for what all tenants share
    file: str
    status: str  # to_mend, mended, or left for a person
    note: str


class Fault(NamedTuple):
    file: str
    note: str  # what mending does; or else what a person must do
    mend: Callable[[], object] | None = None


def repair(deployment: Deployment, run: Run, only: str | None, confirm: bool) -> list[Repair]:
    """Of one tenant or fleet, or of all. Without `confirm`, a preview, which ends where it could not read on."""
    if confirm:
        run.require_live()
    repairs = list(_treat(None, _shared_faults(deployment), confirm))
    try:
        names = _tenants(deployment := deployment.reopened(), only)
        deployment.lake.keyed("")  # needs the secret
    except DamagedError:
        return repairs
    for name in names:
        try:
            repairs += _repair_tenant(deployment.reopened() if confirm else deployment, run, name, confirm)
        except (LifecycleError, OSError) as error:
            if name == only and isinstance(error, UsageError):
                raise
            repairs.append(Repair(name, "", "left", describe(error)))
    return repairs


def _treat(tenant: str | None, faults: Iterator[Fault], confirm: bool) -> Iterator[Repair]:
    """Each is mended before the next is looked for, since that may need it."""
    for fault in faults:
        if fault.mend and confirm:
            fault.mend()
        status = ("mended" if confirm else "to_mend") if fault.mend else "left"
        yield Repair(tenant, fault.file, status, fault.note)


def _is_damaged(read: Callable[[], object]) -> bool:
    try:
        read()
    except DamagedError:
        return True
    return False


def _shared_faults(deployment: Deployment) -> Iterator[Fault]:
    root = deployment.folder(deployment.config.lake)
    if _is_damaged(lambda: Lake.open(root)):
        yield Fault(root.url("format.json"), "written again", partial(root.write, "format.json", FORMAT))
    lake = Lake(replace(root, private=root.full("private")))
    if _is_damaged(lambda: Registry(lake, deployment.config)):
        if _is_damaged(spare := partial(root.load, SPARE, dict[str, Registration])) or not spare():
            note = "made from the tenants' settings; a rename or a move must then be told again"
            yield Fault(root.url(FILE), note, partial(lake.root.save, FILE, {}))
        else:
            yield Fault(root.url(FILE), "put back from its spare copy", partial(lake.root.save, FILE, spare()))
    if lake.missing_witness:
        note = (
            "the lake was set back: first place again the holds since, then accept it, then repeat the erasures since"
        )
        yield Fault(root.url(), note, lake.accept_setback)
    if damaged := History(lake, Ledger(lake)).damaged:
        yield Fault(root.url("access"), describe_loss(damaged, "nothing is pruned by score"))


def _tenants(deployment: Deployment, only: str | None) -> list[str]:
    """Those too of which only the archive is left."""
    registry = deployment.registry
    unknown = set(deployment.lake.tenants_in("archive")) - {own.id for own in registry.tenants.values()}
    names = list(dict.fromkeys([*registry.tenants, *registry.departed, *sorted(unknown)]))
    if only is None:
        return names
    return [name for name in names if fleet_name(name) == only] if only in deployment.config.fleets else [only]


def _repair_tenant(deployment: Deployment, run: Run, name: str, confirm: bool) -> Iterator[Repair]:
    if (
        (fleet := deployment.config.fleet_of(name))
        and fleet.memory_id
        and name in deployment.lake.tenants_in("archive")
    ):
        deployment.registry.take_note({name: fleet.memory_id})  # the store may show no record of it
        tables = deployment.tables(name)
        memory = deployment.memory(tables.settings)
    else:
        tables, memory = deployment.tenant(name)
    with ExitStack() as stack:
        if confirm:
            stack.enter_context(tables.leases.tenant())
            stack.enter_context(tables.leases.erasing())
        stack.enter_context(tables.damage.tolerated())
        yield from _treat(name, _Tenant(tables, memory, run, confirm).faults(), confirm)


class _Tenant:
    def __init__(self, tables: Tables, memory: Memory, run: Run, confirm: bool) -> None:
        self._tables, self._journal, self._run, self._confirm = tables, Journal(tables, memory), run, confirm

    def faults(self) -> Iterator[Fault]:
        yield from self._audit_files()
        yield from self._intents()
        yield from self._erasures()
        yield from self._answers()
        yield from self._approvals()
        yield from self._catalog()
        yield from self._holds()

    def _audited(self, reason: str, mend: Callable[[], object]) -> Callable[[], None]:
        def audited() -> None:
            tables = self._tables
            tables.enrol(is_resting=tables.registration.is_resting)
            mend()
            row = tables.actions.row(self._run, "repair", reason)
            tables.actions.append(self._run.date, f"repair-{uuid.uuid4().hex}", [row])

        return audited

    def _audit_files(self) -> Iterator[Fault]:
        tables = self._tables
        deque(tables.runs.backwards(), 0)
        tables.actions.during(where=pc.scalar(False))
        for url in list(tables.damage.met):
            note = "passed over from now on, and `audit verify` goes on naming it. If you have a backup, put it back"
            yield Fault(url, note, self._audited("audit", partial(tables.damage.write_off, url)))
        if self._confirm:
            tables.actions.index(again=True)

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
        for row in tables.actions.where(pc.field("action") == "erasure"):
            rows[str(row.detail).partition(":")[0]].append(row)
        for name in sorted(lost | (rows.keys() - known.keys())):
            if erasure := known.get(name) or self._erasure_from(name, rows[name]):
                note, mend = (
                    "made again from the audit, and the next sweep follows it up",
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
        rebuild, url = self._journal.rebuild(thaw=self._confirm), tables.private("catalog").url("catalog.parquet")

        def mend() -> None:
            tables.enrol(is_resting=tables.registration.is_resting)
            rebuild.carry_out(self._run)

        if rebuild.changed or not catalog.is_current:
            how = "made from the archive and the audit" if catalog.loss else "brought up to date"
            yield Fault(url, f"{how}: {rebuild}", mend)
        yield from (Fault(tables.archive.folder.url(), why) for why in rebuild.unread)

    def _holds(self) -> Iterator[Fault]:
        tables, folder = self._tables, self._tables.holds.folder
        lost = {f"{name}.json" for name in tables.registration.holds} - set(folder.paths())
        for path in sorted({*lost, *_damaged_in(folder, Hold)}):
            hold = self._hold_from(path.removesuffix(".json"))
            note = f"placed again on the {hold.scope}, with no end and without its reason; release it when it is due"
            note = "made again as one that was released" if hold.released else note
            yield Fault(folder.url(path), note, self._audited("hold", partial(tables.holds.put, hold)))

    def _hold_from(self, name: str) -> Hold:
        """On the whole tenant, unless the audit and the catalog can say what it covered."""
        tables = self._tables
        rows = {row.action: row for row in tables.actions.where(pc.field("detail") == name)}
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
    return [path for path in folder.paths() if _is_damaged(partial(folder.load, path, kind))]
