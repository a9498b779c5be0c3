"""The right to erasure: the records and events of a user, or of a whole tenant, and all our copies of them.

It goes twice through find (`search`), classify (`survey`) and apply. The first pass keeps to the user's own paths and
does not wait for a running night. The second, under the tenant's lease, searches the whole store, scrubs the lake too,
and issues the `receipt`. A sweep is that second pass. The request is registered before any change, so
that nothing brings the user's data back.
"""

import logging
from collections.abc import Collection, Sequence
from itertools import chain, compress
from typing import Any

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.events import failed_extractions
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog import packs
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes.journal import DOUBT, writing
from memory_lifecycle.errors import AwsError, UsageError
from memory_lifecycle.governance import review
from memory_lifecycle.governance.erase import register
from memory_lifecycle.governance.erase.apply import clear_store, count_erased, scrub
from memory_lifecycle.governance.erase.receipt import Receipt, issue, receipt
from memory_lifecycle.governance.erase.register import Subject
from memory_lifecycle.governance.erase.survey import Grounds, classify
from memory_lifecycle.governance.search import Found, reachable, search, search_everyone, unsearched
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.run import Run

__all__ = ["Receipt", "erase", "offboard", "sweep"]

log = logging.getLogger(__name__)


def erase(
    tables: Tables,
    memory: Memory,
    run: Run,
    actors: Sequence[str],
    confirm: bool,
    include: Collection[str] = (),
    dismiss: Collection[str] = (),
    reference: str | None = None,
) -> list[Receipt]:
    """One receipt for each distinct actor, in order. Without `confirm`, a preview."""
    if not (actors := list(dict.fromkeys(map(checked_actor, actors)))):
        raise UsageError("name at least one actor")
    return _erase(tables, memory, run, actors, confirm, include, dismiss, reference)


def offboard(
    tables: Tables,
    memory: Memory,
    run: Run,
    confirm: bool,
    include: Collection[str] = (),
    dismiss: Collection[str] = (),
    reference: str | None = None,
) -> Receipt:
    """One erasure of all that the tenant has, whoever owns it."""
    return _erase(tables, memory, run, [None], confirm, include, dismiss, reference)[0]


def _erase(
    tables: Tables,
    memory: Memory,
    run: Run,
    actors: Sequence[str | None],
    confirm: bool,
    include: Collection[str],
    dismiss: Collection[str],
    reference: str | None,
) -> list[Receipt]:
    include, dismiss = set(map(str.strip, include)), set(map(str.strip, dismiss))
    with tables.damage.tolerated():
        tables.catalog().check()
        decided, known = include | dismiss, {erasure.subject: erasure for erasure in tables.erasures.all()}
        subjects = [
            register.request(tables, run, a, known.get(register.key_of(tables, a)), bool(decided)) for a in actors
        ]
        if reference:
            register.refer(tables, subjects, reference)
        memory, whole = reachable(tables, memory), bool(decided) or not confirm
        found = _survey(tables, memory, subjects, whole)
        if not (whole or all(map(_is_someone, subjects, found))):
            found = _survey(tables, memory, subjects, whole=True)
        if decided:  # only a survey says which ids can be decided
            register.decide(subjects, include, dismiss)
            _classify(tables, memory, subjects, found)
        if not confirm:
            return _preview(tables, memory, subjects)
        run.require_live()
        tables.enrol()
        for subject in subjects:
            register.enter(tables, run, subject, decided)
        receipts = _apply(tables, memory, run, subjects, list(compress(subjects, map(_is_someone, subjects, found))))
    return [receipts[subject.erasure.id] for subject in subjects]


def _apply(
    tables: Tables, memory: Memory, run: Run, subjects: list[Subject], matched: list[Subject]
) -> dict[str, Receipt]:
    """An id that nothing bears is not waited for. A sweep still looks, in case the listings were behind."""
    receipts = [_conclude(tables, memory, run, subject) for subject in subjects if subject not in matched]
    if matched:
        clear_store(tables, memory, run, matched)
        log.info("The store is cleared. Waiting for its listings to catch up, and for the tenant's lease.")
        clock.sleep_until(max(subject.erasure.at for subject in matched) + tables.settings.list_lag)
        receipts += _finish(tables, memory, run, matched)
    return {receipt.erasure: receipt for receipt in receipts}


def sweep(
    tables: Tables, memory: Memory, run: Run, confirm: bool = True, only: Collection[str] | None = None
) -> list[Receipt]:
    """Follows up each open erasure: what was extracted late, what a hold kept, and what a failure left."""
    with tables.damage.tolerated():
        waiting = [e for e in tables.erasures.all() if not e.swept and (only is None or e.id in only)]
    receipts: list[Receipt] = []
    memory = reachable(tables, memory) if waiting else memory
    while waiting:  # a user can have two, if a move has brought one; a search takes one for each user
        turn = [erasure for erasure in waiting if not erasure.is_of_everyone] or waiting
        subjects = list({erasure.subject: Subject(erasure) for erasure in turn}.values())
        taken = {subject.erasure.id for subject in subjects}
        waiting = [erasure for erasure in waiting if erasure.id not in taken]
        with tables.damage.tolerated():
            if confirm:
                run.require_live()
                receipts += _finish(tables, memory, run, subjects)
            else:
                _survey(tables, memory, subjects, whole=not all(subject.erasure.finished for subject in subjects))
                receipts += _preview(tables, memory, subjects)
    return receipts


def _survey(
    tables: Tables, memory: Memory, subjects: list[Subject], whole: bool, thaw: bool = False
) -> list[list[Found]]:
    wide = any(_looks_wide(tables, subject, whole) for subject in subjects)
    if subjects[0].erasure.is_of_everyone:
        found = [search_everyone(tables, memory, subjects[0].erasure.users, wide, thaw)]
    else:
        users = [(subject.erasure.subject, subject.actor) for subject in subjects]
        found = [[user] for user in search(tables, memory, users, whole, wide, thaw)]
    for subject, own in zip(subjects, found, strict=True):
        register.extend(subject, own)
        if not subject.erasure.is_of_everyone:
            subject.actor = own[0].actor
    _classify(tables, memory, subjects, found)
    _note_failed_jobs(tables, memory, subjects)
    return found


def _looks_wide(tables: Tables, subject: Subject, whole: bool) -> bool:
    """That takes a listing of the whole memory. Once extraction has ended, the erasure remembers what it found."""
    erasure = subject.erasure
    if subject.actor or subject.decided_until:
        return whole
    return not erasure.searched_until or erasure.searched_until < erasure.at + tables.settings.extraction_lag


def _note_failed_jobs(tables: Tables, memory: Memory, subjects: list[Subject]) -> None:
    try:
        jobs = [(name, tables.lake.keyed(actor)) for name, actor in failed_extractions(memory)]
    except AwsError:
        jobs = None
    for subject in subjects:
        theirs = {subject.erasure.subject, *subject.erasure.users, *subject.survey.users}
        subject.failed_jobs = None if jobs is None else [name for name, user in jobs if user in theirs]


def _classify(tables: Tables, memory: Memory, subjects: list[Subject], found: list[list[Found]]) -> None:
    grounds = Grounds(tables.settings, tables.scope, Holds(tables, clock.now()))
    for subject, users in zip(subjects, found, strict=True):
        subject.survey = classify(subject.erasure, users, grounds, subject.survey)
        subject.survey.unsearched = unsearched(tables, memory)


def _is_someone(subject: Subject, users: list[Found]) -> bool:
    has_trace = bool(subject.survey.unsearched) or any(
        user.is_listed or user.has_holds or user.unread for user in users
    )
    return subject.survey.has_data or subject.erasure.matched or has_trace or subject.erasure.is_of_everyone


def _preview(tables: Tables, memory: Memory, subjects: list[Subject]) -> list[Receipt]:
    for subject in subjects:
        survey = subject.survey
        records = sum(not entry.lines for entry in survey.records)
        subject.counts.update(records=records, events=sum(map(len, survey.events.values())))
        subject.erasure = replace(subject.erasure, stranded=subject.stranded)
    scrub(tables, memory, subjects)
    return [receipt(tables, memory, subject, is_preview=True) for subject in subjects]


def _finish(tables: Tables, memory: Memory, run: Run, subjects: list[Subject]) -> list[Receipt]:
    with writing(tables, memory):
        tables.leases.await_listing()
        for subject in subjects:
            register.refresh(tables, subject)
            subject.covered_at, subject.listed_up_to = subject.erasure.at, clock.now() - tables.settings.list_lag
        whole = not all(subject.erasure.finished for subject in subjects)
        found = chain.from_iterable(_survey(tables, memory, subjects, whole, thaw=True))
        packs.take_in(tables.catalog(), [entry for user in found for entry in user.entries], clock.now())
        clear_store(tables, memory, run, subjects)
        count_erased(tables, subjects)
        scrub(tables, memory, subjects, run)
        receipts = [_conclude(tables, memory, run, subject) for subject in subjects]
        if subjects[0].erasure.is_of_everyone:
            review.withdraw_plan(tables)
    log.info("%s erase: %s", tables.name, ", ".join(f"{r.erasure} {r.status}" for r in receipts))
    return receipts


def _conclude(tables: Tables, memory: Memory, run: Run, subject: Subject) -> Receipt:
    last_seen_in, subject.survey.unsearched = tables.catalog().header.region, unsearched(tables, memory)
    if tables.scope and not (memory.exists or memory.trouble) and last_seen_in not in (None, memory.region):
        wrong_place = f"the memory was looked for in {memory.region}, but was last seen in {last_seen_in}"
        subject.survey.failures.append(wrong_place)
    with tables.leases.erasing():
        register.refresh(tables, subject)
        register.save(tables, subject, **_progress(tables, memory, subject))
        erasure = subject.erasure
        if erasure.matched:
            tables.outbox.drop(None if erasure.is_of_everyone else [erasure.subject])
        if erasure.completed:
            register.audit(tables, run, erasure, "completed" if erasure.matched else "no_match")
        return issue(tables, receipt(tables, memory, subject, is_preview=False))


def _progress(tables: Tables, memory: Memory, subject: Subject) -> dict[str, Any]:
    """The fields of the erasure that say how far it has got."""
    erasure, survey, searched_until = subject.erasure, subject.survey, subject.listed_up_to
    progress: dict[str, Any] = {"searched_until": searched_until, "finished": False, "swept": False}
    if survey.held or survey.failures or survey.unsearched or subject.leftovers:
        return progress | {"completed": None, "contents": survey.still_to_go}
    # It stays open if a lost memory or catalog may yet turn up, or if the request has been repeated meanwhile.
    is_certain = (memory.exists or not tables.scope) and not tables.catalog().loss
    finished = is_certain and subject.covered_at in (None, erasure.at)
    lag = DOUBT if erasure.in_doubt else tables.settings.extraction_lag
    if finished and searched_until >= erasure.at + lag:
        progress |= {"swept": True, "in_doubt": []}
    stands = erasure.completed and not any(subject.counts.values())
    return progress | {"finished": finished, "completed": erasure.completed if stands else clock.now(), "contents": []}
