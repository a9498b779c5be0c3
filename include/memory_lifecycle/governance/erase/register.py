"""An erasure's entry in the register, and its rows in the audit."""

import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.erase.survey import Survey
from memory_lifecycle.governance.search.found import Found
from memory_lifecycle.lake.erasures import EVERYONE, Erasure, Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import RECORD_ID, check_reference
from memory_lifecycle.model.run import Run


@dataclass
class Subject:
    """An erasure while it runs: of one user, or of all that a tenant has."""

    erasure: Erasure
    actor: str | None = None
    survey: Survey = field(default_factory=Survey)  # the last one
    counts: Counter[str] = field(default_factory=Counter)  # erased, by place, and not yet in the erasure's totals
    failed_jobs: list[str] | None = field(default_factory=list)  # of extraction; None if they cannot be listed
    is_repeat: bool = False  # it was complete before this request, which has erased nothing so far
    decided_until: datetime | None = None  # of a new request: no word on events or queries is about any newer
    covered_at: datetime | None = None  # the erasure's `at` when the last search began
    listed_up_to: datetime = clock.EPOCH  # that search saw what was written until then

    @property
    def stranded(self) -> list[Leftover]:
        return list(dict.fromkeys(self.erasure.stranded + self.survey.stranded))

    @property
    def leftovers(self) -> list[Leftover]:
        erasure = self.erasure
        undecided = [leftover for leftover in self.survey.doubts.values() if leftover.id not in erasure.included]
        by_id = {leftover.id: leftover for leftover in [*undecided, *erasure.stranded]}
        return [leftover for name, leftover in by_id.items() if name not in erasure.dismissed]


def key_of(tables: Tables, actor: str | None) -> str:
    """None stands for all of the tenant."""
    return tables.lake.keyed(actor) if actor else EVERYONE


def request(tables: Tables, run: Run, actor: str | None, earlier: Erasure | None, only_decides: bool) -> Subject:
    """A request that is repeated before its sweep is the same erasure, and covers what has come since.

    One that only decides about leftovers covers no more than the last did, swept or not: the user may be back.
    """
    now, is_repeat = clock.now(), bool(earlier and earlier.finished and earlier.matched)
    if earlier and only_decides and (earlier.matched or not earlier.swept):
        return Subject(replace(earlier, finished=False, swept=False), actor, is_repeat=is_repeat)
    erasure = Erasure(
        id=f"erasure-{uuid.uuid4().hex[:8]}",
        at=now,
        operator=run.operator,
        subject=key_of(tables, actor),
        first_requested=now,
        last_event=now,
    )
    if earlier and not earlier.swept:
        erasure = replace(earlier, finished=False, at=now, last_event=now, within=[])
    elif earlier and earlier.matched:
        erasure = replace(erasure, matched=True, dismissed=earlier.dismissed, users=earlier.users, follows=earlier.id)
    return Subject(erasure, actor, is_repeat=is_repeat, decided_until=(earlier or erasure).last_event)


def refer(tables: Tables, subjects: Sequence[Subject], reference: str) -> None:
    """A ticket's number can be another user's id by chance."""
    others = (actor for actor in tables.catalog().actors() if not actor.isdigit())
    check_reference(reference, [*(subject.actor for subject in subjects if subject.actor), *others])
    for subject in subjects:
        subject.erasure = replace(
            subject.erasure, references=[*dict.fromkeys([*subject.erasure.references, reference])]
        )


def extend(subject: Subject, found: Sequence[Found]) -> None:
    """A new request covers every event and query that there is, whatever time it claims."""
    if decided_until := subject.decided_until:
        erasure, times = subject.erasure, [time for user in found for time in user.times()]
        grown = {name for name, at in times if at > decided_until}
        included, dismissed = (sorted(set(names) - grown) for names in (erasure.included, erasure.dismissed))
        last = max([erasure.last_event, *(at for _, at in times)])
        subject.erasure = replace(erasure, last_event=last, included=included, dismissed=dismissed)
        subject.decided_until = None


def decide(subjects: Sequence[Subject], include: Collection[str], dismiss: Collection[str]) -> None:
    """Applies a person's word on leftovers. The last word counts."""
    unknown = {*include, *dismiss}
    if both := set(include) & set(dismiss):
        raise UsageError(f"{min(both)} is both included and dismissed")
    for subject in subjects:
        erasure, stranded = subject.erasure, [leftover.id for leftover in subject.stranded]
        known = {*subject.survey.doubts, *stranded, *erasure.included, *erasure.dismissed}
        if outside := set(include).intersection(stranded).difference(erasure.included):
            raise UsageError(f"{min(outside)} is outside this tenant. Delete it where it lies, and then dismiss it")
        included = (set(erasure.included) | known.intersection(include)) - set(dismiss)
        dismissed = (set(erasure.dismissed) | known.intersection(dismiss)) - set(include)
        subject.erasure = replace(erasure, included=sorted(included), dismissed=sorted(dismissed))
        unknown -= known
    if unknown:
        raise UsageError(
            "an id to include or dismiss is not among the leftovers that the receipt lists. "
            "If it is newer than the user's last request, first make one that includes and dismisses nothing"
        )


def enter(tables: Tables, run: Run, subject: Subject, decided: Collection[str]) -> None:
    erasure = subject.erasure
    requested = ("at", "last_event", "finished", "swept", "within", "included", "dismissed", "references")
    contents = sorted({*erasure.contents, *subject.survey.still_to_go})
    dag_runs = sorted({*erasure.dag_runs, run.id}) if run.is_in_airflow and subject.actor else erasure.dag_runs
    save(tables, subject, contents=contents, dag_runs=dag_runs, **{name: getattr(erasure, name) for name in requested})
    audit(tables, run, erasure, "requested")
    rows = [
        tables.actions.row(
            run,
            "erasure",
            word,
            name if RECORD_ID.fullmatch(name) else None,
            subject=erasure.subject,
            detail=f"{erasure.id}: {name}",
        )
        for word, names in {"included": erasure.included, "dismissed": erasure.dismissed}.items()
        for name in names
        if name in decided
    ]
    tables.actions.append(run.date, f"{erasure.id}-{run.slug}", rows)


def refresh(tables: Tables, subject: Subject) -> None:
    subject.erasure = tables.erasures.get(subject.erasure.id) or subject.erasure


def save(tables: Tables, subject: Subject, **changes: Any) -> None:
    """Adds to the totals. Another process may be at the same erasure, so only `changes` are set."""
    with tables.leases.erasing():
        refresh(tables, subject)
        erasure = subject.erasure
        matched = erasure.matched or subject.survey.has_data or any(subject.counts.values())
        totals = dict(Counter(erasure.counts) + subject.counts)
        users = sorted({*erasure.users, *subject.survey.users})
        changes["keepers"] = sorted({*erasure.keepers, *subject.survey.keepers})
        tables.erasures.put(erasure := replace(erasure, matched=matched, counts=totals, users=users, **changes))
    subject.is_repeat &= not any(subject.counts.values())
    subject.erasure, subject.counts = erasure, Counter()


def audit(tables: Tables, run: Run, erasure: Erasure, stage: str) -> None:
    """Each stage gets one row, however often it is reached."""
    counts = ", ".join(f"{count} {place}" for place, count in erasure.counts.items() if stage == "completed")
    detail = f"{erasure.id}: {counts}" if counts else erasure.id
    row = tables.actions.row(run, "erasure", stage, subject=erasure.subject, detail=detail)
    tables.actions.append(erasure.first_requested.date(), f"{erasure.id}-{stage}", [row])
