"""What an auditor asks for. None of it gives an all-clear that it has not checked."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.jobs.fields import AnyTenant, Ask, Via, WriteText
from memory_lifecycle.jobs.job import Call, Job, Period, Result
from memory_lifecycle.model.rows import Action
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Page, Value
from memory_lifecycle.rules import plural

if TYPE_CHECKING:
    from memory_lifecycle.lake.tables import Tables

BOOKS = ["opening", "added", "removed", "vanished", "closing"]


def a_head(text: str) -> None:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", text):
        raise UsageError("it is 64 hex digits, as a night's page shows them")


HELP = "The audit's fingerprint, as you kept it from a night's page. It shows that nothing before it has changed."
Head = Annotated[str | None, Ask("Audit head", HELP, check=a_head)]


class Attest(Period, kw_only=True):
    """States how a period went, to print and file: retention, nights, lateness, holds, erasures and the audit."""

    title, command, dag, mark = "Attest a period", "audit attest", "memory_inspect", ("what", "attest")
    menu, button = "To keep or bring back", "Attest"

    tenant: Annotated[str | None, Ask("Tenant", "In a fleet, FLEET.CUSTOMER. The command also takes all.")] = None
    head: Head = None
    write_text: WriteText = False

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        yield from super().mistakes(via)
        if not self.tenant and (self.head or via != "command"):
            yield "tenant", "this is needed"
        if self.first and self.first > clock.today():
            yield "first", "this is in the future"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.audit.attest import attest
        from memory_lifecycle.analysis.audit.verify import LIMITS, verify
        from memory_lifecycle.pages.attestation import attestation

        if call.via == "dag":
            call.opened(str(self.tenant))  # which refuses a whole fleet, since a run shows one page
        first, last = replace(self, last=self.last and min(self.last, clock.today())).days()
        found = call.each(self.tenant, lambda tables: attest(tables, first, last, verify(tables, self.head)))
        count = sum(len(own.exceptions) for own in found.values())
        error = RefusedError(f"the period has {plural(count, 'exception')}") if count else None
        return Result(list(map(attestation, found.values())), {"tenants": found, "limits": LIMITS}, error)


class Verify(Job, kw_only=True):
    """Names each audit file that was edited, added or lost since it was written."""

    title, command = "Verify the audit", "audit verify"

    tenant: AnyTenant = None
    head: Head = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if self.head and not self.tenant:
            yield "tenant", "this is needed"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.audit.verify import LIMITS, verify
        from memory_lifecycle.pages.attestation import chain, limits

        found = call.each(self.tenant, lambda tables: verify(tables, self.head))
        page = Page(title="The audit chain")
        for name, own in found.items():
            page.blocks += [chain(name, own), *blocks.notes("", map(str, own.findings), "failed")]
        page.blocks.append(limits())
        is_broken = any(own.findings for own in found.values())
        return Result([page], {"tenants": found, "limits": LIMITS}, is_partial=is_broken)


class Overdue(Job, kw_only=True):
    """Lists the records that are past their TTL and still there."""

    title, command = "Overdue records", "audit overdue"

    tenant: AnyTenant = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.audit.attest import STAYS, overdue
        from memory_lifecycle.analysis.audit.nights import staleness

        def why_stale(tables: Tables) -> str | None:
            is_named = tables.name == self.tenant and not tables.registration.is_resting
            return staleness(tables) if is_named or tables.registry.has_nights(tables.name) else None

        found = call.each(self.tenant, lambda tables: (list(overdue(tables)), why_stale(tables)))
        late = [record for own, _ in found.values() for record in own]
        stale = [f"{name}: {why}, so more may be overdue" for name, (_, why) in found.items() if why]
        rows: list[list[Value]] = [[o.tenant, o.record_id, o.kind, str(o.due), o.days, STAYS[o.why]] for o in late]
        columns, empty = ["Tenant", "Record", "Kind", "Due", "Days late", "Why it stays"], "None is known."
        listing = blocks.listing("", columns, rows, empty if stale or call.left_out else "None.")
        return Result([Page(title=self.title, blocks=[listing])], late, _not_clear(stale))


class Reconcile(Period, kw_only=True):
    """Checks that no night is missing, and each one's books: opening + added - removed - vanished = closing."""

    title, command = "The books", "audit reconcile"

    tenant: AnyTenant = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.audit import nights
        from memory_lifecycle.analysis.audit.verify import verify

        def read(tables: Tables) -> tuple[list[nights.Night], list[str]]:
            period, findings = nights.period(tables, *self.days()), verify(tables, None, *self.days()).findings
            if not (period.nights or tables.name == self.tenant or tables.registry.has_nights(tables.name)):
                return [], []
            return period.nights, period.problems() + [str(own) for own in findings if own.problem != "not_started"]

        found = call.each(self.tenant, read)
        books = [
            {"tenant": name, "run_id": night.row.run_id}
            | {column: getattr(night.row, column) for column in BOOKS}
            | {"balances": night.balances}
            for name, (own, _) in found.items()
            for night in own
        ]
        rows = [[*(own | {"balances": "yes" if own["balances"] else "NO"}).values()] for own in books]
        listing = blocks.listing("", ["Tenant", "Run", *map(str.capitalize, BOOKS), "Balances"], rows)
        problems = [f"{name}: {problem}" for name, (_, own) in found.items() for problem in own]
        return Result([Page(title=self.title, blocks=[listing])], books, _not_clear(problems))


class Actions(Period, kw_only=True):
    """Prints a period's actions as CSV, or as JSON."""

    title, command, page = "Audit", "audit export", "audit"

    tenant: AnyTenant = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.lake.parquet import to_rows

        found = call.each(self.tenant, lambda tables: to_rows(Action, tables.actions.during(*self.days())))
        rows = [{"tenant": name, **asdict(action)} for name, actions in found.items() for action in actions]
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["tenant", *Action.__struct_fields__])
        writer.writerows(map(_cell, row.values()) for row in rows)
        return Result([], rows, text=text.getvalue())


def _not_clear(problems: list[str]) -> RefusedError | None:
    return RefusedError("\n".join(f"NOT CLEAR: {problem}" for problem in problems)) if problems else None


def _cell(value: str | list[str] | datetime | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = value.isoformat() if isinstance(value, datetime) else " ".join(value) if isinstance(value, list) else value
    text = text or ""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
