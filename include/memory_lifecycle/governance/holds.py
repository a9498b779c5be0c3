"""Legal holds: on a record, on a user, or on the whole tenant."""

import hashlib
from datetime import date, datetime

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.catalog.ownership import Owner
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.erasures import EVERYONE
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.run import Run


def add(
    tables: Tables,
    memory: Memory,
    run: Run,
    reason: str,
    owner: str,
    actor: str | None = None,
    record_id: str | None = None,
    expires: datetime | None = None,
    confirm: bool = True,
) -> Hold:
    """In force at once: a night that is running sees it before its next batch. A run that is repeated places one."""
    if not reason.strip() or not owner.strip():
        raise UsageError("a hold needs a reason and an owner")
    if expires and expires <= clock.now():
        raise UsageError("the hold would have expired already")
    hold = Hold(
        id=f"hold-{hashlib.sha256(f'{run.id} {run.due}'.encode()).hexdigest()[:8]}",
        at=clock.now(),
        operator=run.operator,
        reason=reason,
        owner=owner,
        actor=None if actor is None else checked_actor(actor),
        record_id=record_id,
        content_hash=None if record_id is None else _content(tables, memory, record_id),
        expires=expires,
    )
    if not tables.scope and not covered(tables, hold):
        raise UsageError(f"other tenants have taken {tables.name}'s place; put the hold on those that have the records")
    if confirm:
        tables.enrol()
        tables.holds.put(hold := tables.holds.get(hold.id) or hold)
        if not hold.released:
            tables.enrolment.track_holds(placed=[hold.id])
        _audit(tables, run, "hold", hold)
    return hold


def after(last_day: date | None) -> datetime | None:
    """When a hold with that last day expires."""
    return clock.midnight(min(last_day, date.max - clock.DAY) + clock.DAY) if last_day else None


def release(tables: Tables, run: Run, hold_id: str, confirm: bool = True) -> Hold:
    hold = next((hold for hold in tables.holds.all() if hold.id == hold_id), None)
    if not hold and hold_id in tables.registration.holds:  # its file is lost
        hold = Hold(id=hold_id, at=clock.now(), operator=run.operator, reason="unknown", owner="unknown")
    for ancestor, _ in tables.registry.ancestors(tables.name):
        if not hold and hold_id in ancestor.holds:
            raise UsageError(
                f"{hold_id} is tenant {ancestor.names[-1]}'s, which had this path before; release it there"
            )
    if not hold:
        raise UsageError(
            f"tenant {tables.name} has no hold {hold_id!r}; `memory-lifecycle hold list` shows those that it has"
        )
    if not confirm:
        return hold
    if not hold.released:
        _audit(tables, run, "release", hold)  # first, so that no hold ends unrecorded
        tables.holds.put(hold := replace(hold, released=clock.now()))
    tables.enrol()
    tables.enrolment.track_holds(ended=[hold.id])
    return hold


def erasures_waiting(tables: Tables, hold: Hold) -> list[str]:
    """The erasures that this hold may have been keeping from their end."""
    waiting = [erasure for erasure in tables.erasures.all() if not erasure.finished]
    actors = {hold.actor}
    if hold.record_id and waiting:
        entry = tables.catalog().by_id([hold.record_id]).get(hold.record_id)
        actors = {entry.actor, *Owner(entry.actor, entry.claimants).possible(entry.namespace)} if entry else {None}
    subjects = {actor and tables.lake.keyed(actor) for actor in actors}
    is_open_to_all = subjects == {None}
    return [
        e.id for e in waiting if e.subject in {*subjects, EVERYONE} or is_open_to_all or (hold.actor and e.included)
    ]


def covered(tables: Tables, hold: Hold) -> int:
    """How many catalogued records, live or archived, it holds: none can mean a mistyped id."""
    with tables.damage.tolerated():  # which must not keep a hold from being placed
        holds, catalog = Holds(tables, clock.now(), hold), tables.catalog()
    batches = catalog.batches(["record_id", "namespace", "actor", "claimants", "content_hash", "gone", "archive"])
    kept = pc.field("gone").is_null() | pc.field("archive").is_valid()
    return sum(int(holds.cover_by_register(batch.filter(kept).to_pandas()).sum()) for batch in batches)


def _content(tables: Tables, memory: Memory, record_id: str) -> str:
    """The catalog keeps a blank row of one that was erased, or handed to another tenant."""
    known = tables.any_catalog().by_id([record_id]).get(record_id)
    if known and not known.erased:
        return known.content_hash
    if known or not (tables.scope and (stored := memory.get(record_id))):
        raise UsageError(f"tenant {tables.name} has no record {record_id!r}")
    return content_hash(tables.lake, stored)


def _audit(tables: Tables, run: Run, action: str, hold: Hold) -> None:
    """The hold's reason stays under `private/`: it can name a person."""
    subject = hold.actor and tables.lake.keyed(hold.actor)
    row = tables.actions.row(run, action, hold.scope, hold.record_id, subject=subject, detail=hold.id)
    tables.actions.append(run.date, f"{action}-{hold.id}", [row])
