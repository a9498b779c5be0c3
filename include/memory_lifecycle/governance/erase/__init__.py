"""The right to erasure: one user's records, events, and all our copies of them.

The request is registered first, so that nothing brings the user's data back. Then the live store is cleared, without
waiting for a running night. Last, under the tenant's lease, the whole store is searched and the lake is scrubbed.
"""

import logging
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes.journal import DOUBT, writing
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.erase import register
from memory_lifecycle.governance.erase.receipt import Receipt, issue, receipt
from memory_lifecycle.governance.erase.scrub import scrub
from memory_lifecycle.governance.erase.store import clear_store, count_erased
from memory_lifecycle.governance.erase.survey import Subject
from memory_lifecycle.governance.search import Found, reachable, search
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.run import Run

__all__ = ["Receipt", "erase", "sweep"]

log = logging.getLogger(__name__)


def erase(
    tables: Tables,
    memory: Memory,
    run: Run,
    actors: Sequence[str],
    confirm: bool,
    include: Collection[str] = (),
    dismiss: Collection[str] = (),
) -> list[Receipt]:
    """One receipt for each distinct actor, in order. Without `confirm`, a preview."""
    if not (actors := list(dict.fromkeys(map(checked_actor, actors)))):
        raise UsageError("name at least one actor")
    include, dismiss = ({name.strip() for name in names} for names in (include, dismiss))
    decided, known = include | dismiss, {erasure.subject: erasure for erasure in tables.erasures.all()}
    subjects = [register.request(tables, run, a, known.get(tables.lake.keyed(a)), bool(decided)) for a in actors]
    with tables.even_without_catalog():
        memory = reachable(tables, memory)
        found = _search(tables, memory, subjects, whole=(whole := bool(decided) or not confirm))
        if not (whole or all(map(_is_someone, subjects, found))):
            found = _search(tables, memory, subjects, whole=True)
        register.decide(subjects, include, dismiss)
        _sort(tables, subjects, found)
        if not confirm:
            return _preview(tables, memory, subjects)
        run.require_live()
        tables.enrol()
        for subject in subjects:
            register.enter(tables, run, subject, decided)
        # An id that nothing bears is not waited for. A sweep still looks, in case the listings were behind.
        someone = [subject for subject, user in zip(subjects, found, strict=True) if _is_someone(subject, user)]
        done = {s.actor: _conclude(tables, memory, run, s) for s in subjects if s not in someone}
        if someone:
            clear_store(tables, memory, run, someone)
            log.info("The store is cleared. Waiting for its listings to catch up, and for the tenant's lease.")
            clock.sleep_until(max(subject.erasure.at for subject in someone) + tables.settings.list_lag)
            done |= dict(zip((s.actor for s in someone), _finish(tables, memory, run, someone), strict=True))
    return [done[actor] for actor in actors]


def sweep(tables: Tables, memory: Memory, run: Run, confirm: bool = True) -> list[Receipt]:
    """Follows up each open erasure: what was extracted late, what a hold kept, and what a failure left."""
    waiting, receipts = [erasure for erasure in tables.erasures.all() if not erasure.swept], list[Receipt]()
    memory = reachable(tables, memory) if waiting else memory
    while waiting:  # a user can have two, if a move has brought one; a search takes one for each user
        subjects = list({erasure.subject: Subject(erasure) for erasure in waiting}.values())
        taken = {subject.erasure.id for subject in subjects}
        waiting = [erasure for erasure in waiting if erasure.id not in taken]
        with tables.even_without_catalog():
            if confirm:
                run.require_live()
                receipts += _finish(tables, memory, run, subjects)
            else:
                _search(tables, memory, subjects, whole=not all(subject.erasure.finished for subject in subjects))
                receipts += _preview(tables, memory, subjects)
    return receipts


def _search(tables: Tables, memory: Memory, subjects: list[Subject], whole: bool, thaw: bool = False) -> list[Found]:
    found = search(tables, memory, [(subject.erasure.subject, subject.actor) for subject in subjects], whole, thaw)
    _sort(tables, subjects, found)
    return found


def _sort(tables: Tables, subjects: list[Subject], found: list[Found]) -> None:
    holds = Holds(tables, clock.now())
    for subject, user in zip(subjects, found, strict=True):
        subject.take_in(tables, user, holds)


def _is_someone(subject: Subject, user: Found) -> bool:
    return subject.survey.has_data or subject.erasure.matched or user.is_listed or user.has_holds or bool(user.unread)


def _preview(tables: Tables, memory: Memory, subjects: list[Subject]) -> list[Receipt]:
    for subject in subjects:
        survey = subject.survey
        subject.counts.update(records=len(survey.records), events=len(survey.events))
        subject.erasure = replace(subject.erasure, stranded=subject.stranded)
    scrub(tables, memory, subjects)
    return [receipt(tables, memory, subject, is_preview=True) for subject in subjects]


def _finish(tables: Tables, memory: Memory, run: Run, subjects: list[Subject]) -> list[Receipt]:
    with writing(tables, memory):
        for subject in subjects:
            register.refresh(tables, subject)
            subject.covered_at, subject.listed_up_to = subject.erasure.at, clock.now() - tables.settings.list_lag
        _search(tables, memory, subjects, whole=not all(subject.erasure.finished for subject in subjects), thaw=True)
        clear_store(tables, memory, run, subjects)
        count_erased(tables, subjects)
        scrub(tables, memory, subjects, run)
        receipts = [_conclude(tables, memory, run, subject) for subject in subjects]
    log.info("%s erase: %s", tables.name, ", ".join(f"{r.erasure} {r.status}" for r in receipts))
    return receipts


def _conclude(tables: Tables, memory: Memory, run: Run, subject: Subject) -> Receipt:
    survey, last_seen_in = subject.survey, tables.catalog().header.region
    if tables.scope and not memory.exists and last_seen_in not in (None, memory.region):
        survey.failures.append(f"the memory was looked for in {memory.region}, but was last seen in {last_seen_in}")
    with tables.erasing():
        register.refresh(tables, subject)
        erasure, is_done = subject.erasure, not (survey.held or survey.failures or subject.leftovers)
        # It stays open if a lost memory or catalog may yet turn up, or if the request has been repeated meanwhile.
        is_certain = (memory.exists or not tables.scope) and not tables.catalog().is_lost
        finished = is_done and is_certain and subject.covered_at in (None, erasure.at)
        lag = DOUBT if erasure.in_doubt else tables.settings.extraction_lag
        swept = finished and subject.listed_up_to >= erasure.at + lag
        completed = erasure.completed if erasure.completed and not any(subject.counts.values()) else clock.now()
        register.save(
            tables,
            subject,
            finished=finished,
            swept=swept,
            completed=completed if is_done else None,
            in_doubt=[] if swept else erasure.in_doubt,
            contents=[] if is_done else subject.still_to_go,
        )
        if is_done:
            register.audit(tables, run, subject.erasure, "completed" if subject.erasure.matched else "no_match")
        return issue(tables, receipt(tables, memory, subject, is_preview=False))
