"""Legal holds: on a record, on a user, or on the whole tenant."""

import uuid
from datetime import datetime

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.namespaces import checked_actor
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.standing import Holds


def add(
    workspace: Workspace,
    run: Run,
    reason: str,
    owner: str,
    actor: str | None = None,
    record_id: str | None = None,
    expires: datetime | None = None,
) -> Hold:
    """In force at once: a night that is running sees it before its next batch."""
    if not reason.strip() or not owner.strip():
        raise UsageError("a hold needs a reason and an owner")
    if expires and expires <= clock.now():
        raise UsageError("the hold would have expired already")
    if record_id is not None and not _exists(workspace, record_id):
        raise UsageError(f"tenant {workspace.name} has no record {record_id!r}")
    hold = Hold(
        id=f"hold-{uuid.uuid4().hex[:8]}",
        at=clock.now(),
        operator=run.operator,
        reason=reason,
        owner=owner,
        actor=None if actor is None else checked_actor(actor),
        record_id=record_id,
        expires=expires,
    )
    workspace.holds.put(hold)
    _audit(workspace, run, "hold", hold)
    return hold


def release(workspace: Workspace, run: Run, hold_id: str) -> Hold:
    hold = next((hold for hold in workspace.holds.all() if hold.id == hold_id), None)
    if not hold:
        raise UsageError(f"tenant {workspace.name} has no hold {hold_id!r}; `hold list` shows those that it has")
    if not hold.released:
        _audit(workspace, run, "release", hold)  # first, so that no hold ends unrecorded
        workspace.holds.put(hold := replace(hold, released=clock.now()))
    return hold


def covered(workspace: Workspace, hold: Hold) -> int:
    """How many catalogued records, live or archived, it holds: none can mean a mistyped id."""
    holds = Holds(workspace, clock.now(), hold.id)
    batches = workspace.catalog().batches(["record_id", "namespace", "actor", "gone", "archive"])
    kept = pc.field("gone").is_null() | pc.field("archive").is_valid()
    return sum(int(holds.cover_by_register(batch.filter(kept).to_pandas()).sum()) for batch in batches)


def _exists(workspace: Workspace, record_id: str) -> bool:
    return bool(workspace.catalog().entries(among("record_id", [record_id])) or workspace.memory.get(record_id))


def _audit(workspace: Workspace, run: Run, action: str, hold: Hold) -> None:
    """The hold's reason stays under `private/`: it can name a person."""
    subject = hold.actor and workspace.lake.keyed(hold.actor)
    row = workspace.action(run, action, "done", hold.scope, hold.record_id, subject=subject, detail=hold.id)
    workspace.actions.append(run.date, f"{action}-{hold.id}", [row])
