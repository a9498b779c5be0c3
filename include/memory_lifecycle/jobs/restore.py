"""Archived records, back into the store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, RefusedError
from memory_lifecycle.jobs.fields import FORM, IN_AIRFLOW, Actor, Ask, Tenant, Via, words
from memory_lifecycle.jobs.job import Call, Change, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Page, Value
from memory_lifecycle.rules import plural

if TYPE_CHECKING:
    from memory_lifecycle.governance.restore import Outcome

BACK = ("restored", "already_restored", "in_store", "retired")
TONES = dict.fromkeys(BACK, "ok") | {"failed": "failed", "to_restore": "", "to_retire": ""}
Since = Annotated[date | None, Ask("Removed since", "On this day, in UTC, or later.", narrows=True)]


class Restore(Change, kw_only=True):
    """Brings archived records back: those that you name, or else all that meets each of user, runs and date.

    Restoring a merge's source undoes the merge.
    """

    title, command, dag, menu = "Restore", "restore", "memory_restore", "To keep or bring back"

    tenant: Tenant
    record: Annotated[list[str], Ask("Records", "By the ids that they had.", split=words, narrows=True)] = []
    actor: Actor = None
    everyone: Annotated[bool, Ask("For every user of the tenant", only=FORM)] = False
    runs: Annotated[list[str], Ask("Runs", "What these runs removed.", "--run", narrows=True)] = []
    run: Annotated[list[str], Ask("One more run", only=IN_AIRFLOW, is_hidden=True, narrows=True)] = []
    since: Since = None
    only_kept: Annotated[bool, Ask("Only what today's policy would keep")] = False

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        is_bulk = self.runs or self.run or self.since
        if bool(self.record) == bool(self.actor or is_bulk):
            yield "", "name records; or else a user, runs or a date"
        elif via == "form" and is_bulk and bool(self.actor) == self.everyone:
            yield "actor", "name a user, or tick “For every user”; one of the two"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.restore import Selection, restore, tally

        records, runs = call.whole_ids(self.tenant, self.record), [*self.run, *self.runs]
        selection = Selection(records=records, actor=self.actor, runs=runs, since=self.since, only_kept=self.only_kept)
        tables, memory, run = call.opened(self.tenant)
        found = restore(tables, memory, run, selection, self.confirm)
        counts = Counter(outcome.status for outcome in found)
        # Among all of a user, a run or a date, a record that never had a copy is no failure.
        is_lacking = counts["no_copy"] and (records or counts.keys() == {"no_copy"})
        tone = "failed" if is_lacking else blocks.worst(TONES.get(status, "check") for status in counts)
        rows = [self._row(outcome) for outcome in sorted(found, key=lambda outcome: not outcome.is_failure)]
        page = Page(
            title="Restore" if self.confirm else "What would be restored",
            tenant=tables.name,
            status=Cell(tally(found), tone=tone),
            about=self._about(tables.settings.grace_days),
            blocks=[blocks.listing("", ["Record", "Text", "Kind", "Removed", "Status", "New id", "Note"], rows)],
            confirmation=Confirmation("Restore") if counts.keys() & {"to_restore", "to_retire", "pending"} else None,
        )
        result = Result([page], {"preview": not self.confirm, "records": found}, xcoms={"return_value": dict(counts)})
        if self.confirm and (counts["failed"] or is_lacking):
            result.error = (LifecycleError if counts["failed"] else RefusedError)(tally(found))
        result.is_partial = bool(self.confirm and counts["no_copy"])
        return result

    def _about(self, grace_days: int) -> str:
        then = "only a named TTL or a person removes it" if self.record else "the policy applies again"
        reach = "" if self.record or self.actor else " This is for every user of the tenant."
        return f"A restored record gets a new id, and is safe for {plural(grace_days, 'day')}; then {then}.{reach}"

    def _row(self, outcome: Outcome) -> list[Value]:
        return [
            blocks.record(self.tenant, outcome.record_id),
            blocks.private("record", self.tenant, outcome.record_id),
            outcome.kind,
            f"{outcome.removed.date()}, {blocks.words(outcome.reason or '')}" if outcome.removed else "",
            blocks.status(outcome.status, TONES),
            blocks.record(self.tenant, outcome.new_id),
            outcome.note or "",
        ]


class ListRuns(Job, kw_only=True):
    """Only lists the runs that removed records."""

    title, command, mark, page = "Audit", "restore", ("list_runs", True), "audit"

    tenant: Tenant
    since: Since = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.restore.selection import removing_runs

        found = removing_runs(call.opened(self.tenant)[0], since := self.since or clock.today() - 30 * clock.DAY)
        rows: list[list[Value]] = [
            [
                own.run_id,
                blocks.when(own.at),
                own.policy_version,
                own.archived,
                own.deleted,
                blocks.counted(own.reasons),
            ]
            for own in found
        ]
        listing = blocks.listing("", ["Run", "At", "Policy", "Archived", "Deleted", "Reasons"], rows)
        return Result([Page(title=f"Removals since {since}", tenant=self.tenant, blocks=[listing])], found)
