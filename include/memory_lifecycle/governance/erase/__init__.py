"""The right to erasure: one user's records, events, and all our copies of them.

The request is registered first, so that nothing brings the user's data back. Then the live store is cleared, without
waiting for a running night. Last, under the tenant's lease, the store is looked at again and the lake is scrubbed.
"""

import logging
import uuid
from collections.abc import Sequence

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.journal import DOUBT, writing
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.erase.receipt import Receipt, receipt
from memory_lifecycle.governance.erase.scrub import scrub
from memory_lifecycle.governance.erase.store import clear_store, count_erased
from memory_lifecycle.governance.erase.survey import Subject, identify, survey
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.run import Run

__all__ = ["Receipt", "erase", "sweep"]

log = logging.getLogger(__name__)


def erase(tables: Tables, memory: Memory, run: Run, actors: Sequence[str], confirm: bool) -> list[Receipt]:
    """One receipt for each distinct actor, in order. Without `confirm`, a preview."""
    if not actors:
        raise UsageError("name at least one actor")
    known = {erasure.subject: erasure for erasure in tables.erasures.all()}
    subjects = [_request(tables, run, actor, known) for actor in dict.fromkeys(map(checked_actor, actors))]
    survey(tables, memory := _reachable(tables, memory), subjects, is_request=True)
    if not confirm:
        return _preview(tables, memory, subjects)
    run.require_live()
    tables.enrol()
    for subject in subjects:
        subject.erasure = replace(subject.erasure, matched=subject.erasure.matched or subject.has_data)
        tables.erasures.put(subject.erasure)
        _audit(tables, run, subject.erasure, "requested")
    clear_store(tables, memory, run, subjects)
    log.info("The store is cleared. Waiting for its listings to catch up, and for the tenant's lease.")
    clock.sleep_until(subjects[-1].erasure.at + tables.settings.list_lag)
    return _finish(tables, memory, run, subjects)


def sweep(tables: Tables, memory: Memory, run: Run, confirm: bool = True) -> list[Receipt]:
    """Follows up each open erasure: what was extracted late, what a hold kept, and what a failure left."""
    waiting, receipts = [erasure for erasure in tables.erasures.all() if not erasure.swept], list[Receipt]()
    memory = _reachable(tables, memory) if waiting else memory
    while waiting:  # a user can have two, if a move has brought one; a survey takes one for each user
        subjects = list({erasure.subject: Subject(erasure) for erasure in waiting}.values())
        taken = {subject.erasure.id for subject in subjects}
        waiting = [erasure for erasure in waiting if erasure.id not in taken]
        identify(tables, memory, subjects)
        if confirm:
            run.require_live()
            receipts += _finish(tables, memory, run, subjects)
        else:
            survey(tables, memory, subjects)
            receipts += _preview(tables, memory, subjects)
    return receipts


def _reachable(tables: Tables, memory: Memory) -> Memory:
    """The lake is cleared even if the memory has been deleted, or the tenant's part of it is now another's."""
    return memory.or_empty() if tables.scope else Memory(memory.aws, memory.settings, exists=False)


def _request(tables: Tables, run: Run, actor: str, known: dict[str, Erasure]) -> Subject:
    """A request that is repeated before its sweep is the same erasure."""
    key, now = tables.lake.keyed(actor), clock.now()
    earlier = known.get(key)
    if earlier and not earlier.swept:
        return Subject(replace(earlier, at=now, finished=False, within=[]), actor)
    name, matched = f"erasure-{uuid.uuid4().hex[:8]}", bool(earlier and earlier.matched)
    erasure = Erasure(
        id=name, at=now, operator=run.operator, subject=key, first_requested=now, last_event=now, matched=matched
    )
    return Subject(erasure, actor)


def _preview(tables: Tables, memory: Memory, subjects: list[Subject]) -> list[Receipt]:
    for subject in subjects:
        subject.counts.update(records=len(subject.records), events=len(subject.events))
    scrub(tables, memory, subjects)
    return [receipt(memory, subject, is_preview=True) for subject in subjects]


def _finish(tables: Tables, memory: Memory, run: Run, subjects: list[Subject]) -> list[Receipt]:
    tenant = tables.settings
    with writing(tables, memory):
        listed_up_to = clock.now() - tenant.list_lag
        survey(tables, memory, subjects)
        clear_store(tables, memory, run, subjects)
        count_erased(tables, run, subjects)
        scrub(tables, memory, subjects, run)
        for subject in subjects:
            erasure = replace(subject.erasure, matched=subject.erasure.matched or any(subject.counts.values()))
            finished = not (subject.held or subject.failures)
            if finished:
                counts = ", ".join(f"{count} {place}" for place, count in subject.counts.items() if count)
                _audit(tables, run, erasure, "completed" if erasure.matched else "no_match", counts or None)
            # A memory that was not found may only have been looked for in the wrong region, so the erasure stays open.
            finished = finished and (memory.exists or not tables.scope)
            swept = finished and listed_up_to >= erasure.at + (DOUBT if erasure.in_doubt else tenant.extraction_lag)
            subject.erasure = replace(erasure, finished=finished, swept=swept, in_doubt=erasure.in_doubt * (not swept))
            tables.erasures.put(subject.erasure)
    receipts = [receipt(memory, subject, is_preview=False) for subject in subjects]
    log.info("%s erase: %s", tables.name, ", ".join(f"{r.erasure} {r.status}" for r in receipts))
    return receipts


def _audit(tables: Tables, run: Run, erasure: Erasure, stage: str, counts: str | None = None) -> None:
    """Each stage gets one row, however often it is reached."""
    detail = f"{erasure.id}: {counts}" if counts else erasure.id
    row = tables.action(run, "erasure", stage, subject=erasure.subject, detail=detail)
    tables.actions.append(erasure.first_requested.date(), f"{erasure.id}-{stage}", [row])
