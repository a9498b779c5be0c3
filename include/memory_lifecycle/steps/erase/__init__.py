"""The right to erasure: one user's records, events, and all our copies of them.

The request is registered first, so that nothing brings the user's data back. Then the live store is cleared, without
waiting for a running night. Last, under the tenant's lease, the store is looked at again and the lake is scrubbed.
"""

import logging
import uuid
from collections.abc import Sequence

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.namespaces import checked_actor
from memory_lifecycle.steps.changes.journal import settle, writing
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.erase.receipt import Receipt, receipt
from memory_lifecycle.steps.erase.scrub import scrub
from memory_lifecycle.steps.erase.store import clear_store, count_erased
from memory_lifecycle.steps.erase.survey import Subject, identify, survey

__all__ = ["Receipt", "erase", "sweep"]

log = logging.getLogger(__name__)


def erase(workspace: Workspace, run: Run, actors: Sequence[str], confirm: bool) -> list[Receipt]:
    """One receipt for each distinct actor, in order. Without `confirm`, a preview."""
    if not actors:
        raise UsageError("name at least one actor")
    known = {erasure.subject: erasure for erasure in workspace.erasures.all()}
    subjects = [_request(workspace, run, actor, known) for actor in dict.fromkeys(map(checked_actor, actors))]
    survey(workspace, subjects, is_request=True)
    if not confirm:
        return _preview(workspace, subjects)
    run.require_live()
    for subject in subjects:
        subject.erasure = replace(subject.erasure, matched=subject.erasure.matched or subject.has_data)
        workspace.erasures.put(subject.erasure)
        _audit(workspace, run, subject.erasure, "requested")
    clear_store(workspace, run, subjects)
    log.info("The store is cleared. Waiting for its listings to catch up, and for the tenant's lease.")
    clock.sleep_until(subjects[-1].erasure.at + workspace.tenant.list_lag)
    return _finish(workspace, run, subjects)


def sweep(workspace: Workspace, run: Run, confirm: bool = True) -> list[Receipt]:
    """Follows up each open erasure: what was extracted late, what a hold kept, and what a failure left."""
    subjects = [Subject(erasure) for erasure in workspace.erasures.all() if not erasure.swept]
    if not subjects:
        return []
    identify(workspace, subjects)
    if not confirm:
        survey(workspace, subjects)
        return _preview(workspace, subjects)
    run.require_live()
    return _finish(workspace, run, subjects)


def _request(workspace: Workspace, run: Run, actor: str, known: dict[str, Erasure]) -> Subject:
    """A request that is repeated before its sweep is the same erasure."""
    key, now = workspace.lake.keyed(actor), clock.now()
    earlier = known.get(key)
    if earlier and not earlier.swept:
        return Subject(replace(earlier, at=now, finished=False), actor)
    name, matched = f"erasure-{uuid.uuid4().hex[:8]}", bool(earlier and earlier.matched)
    erasure = Erasure(
        id=name, at=now, operator=run.operator, subject=key, first_requested=now, last_event=now, matched=matched
    )
    return Subject(erasure, actor)


def _preview(workspace: Workspace, subjects: list[Subject]) -> list[Receipt]:
    for subject in subjects:
        subject.counts.update(records=len(subject.records), events=len(subject.events))
    scrub(workspace, subjects, confirm=False)
    return [receipt(workspace, subject, is_preview=True) for subject in subjects]


def _finish(workspace: Workspace, run: Run, subjects: list[Subject]) -> list[Receipt]:
    tenant = workspace.tenant
    with writing(workspace) as check_lease:
        listed_up_to = clock.now() - tenant.list_lag
        survey(workspace, subjects)
        clear_store(workspace, run, subjects)
        settle(workspace)
        count_erased(workspace, run, subjects)
        check_lease()
        scrub(workspace, subjects, confirm=True)
        for subject in subjects:
            erasure = replace(subject.erasure, matched=subject.erasure.matched or any(subject.counts.values()))
            finished = not (subject.held or subject.failures)
            if finished:
                counts = ", ".join(f"{count} {place}" for place, count in subject.counts.items() if count)
                _audit(workspace, run, erasure, "completed" if erasure.matched else "no_match", counts or None)
            swept = finished and listed_up_to >= erasure.at + tenant.extraction_lag
            subject.erasure = replace(erasure, finished=finished, swept=swept)
            workspace.erasures.put(subject.erasure)
    receipts = [receipt(workspace, subject, is_preview=False) for subject in subjects]
    log.info("%s erase: %s", workspace.name, ", ".join(f"{r.erasure} {r.status}" for r in receipts))
    return receipts


def _audit(workspace: Workspace, run: Run, erasure: Erasure, stage: str, counts: str | None = None) -> None:
    """Each stage gets one row, however often it is reached."""
    detail = f"{erasure.id}: {counts}" if counts else erasure.id
    row = workspace.action(run, "erasure", "done", stage, subject=erasure.subject, detail=detail)
    workspace.actions.append(erasure.first_requested.date(), f"{erasure.id}-{stage}", [row])
