"""Legal holds: to place one, to end one, and to list them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import asdict

from memory_lifecycle import clock
from memory_lifecycle.jobs.fields import FORM, Actor, AnyTenant, Ask, Tenant, Via, a_record
from memory_lifecycle.jobs.job import Call, Change, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Notes, Page, link, when
from memory_lifecycle.rules import plural

if TYPE_CHECKING:
    from memory_lifecycle.lake import registers
    from memory_lifecycle.lake.tables import Tables


class Holding(Change, kw_only=True):
    dag, menu, has_yes, is_once = "memory_hold", "To keep or bring back", False, False

    tenant: Tenant

    def shown(self, tables: Tables, hold: registers.Hold, covered: int, preview: str) -> Page:
        from memory_lifecycle.pages.registers import held

        is_on_file = self.confirm or tables.holds.get(hold.id)
        details = {
            "Hold": hold.id if is_on_file else None,
            "On": held(tables, hold),
            "Covers": None if hold.released else f"{plural(covered, 'record')} of those known so far",
            "Why": blocks.private("hold", tables.name, hold.id) if is_on_file else None,
            "Owner": hold.owner,
            "Until": when(hold.released or hold.expires, "it is released"),
        }
        return Page(
            title="Hold" if self.confirm else preview,
            tenant=tables.name,
            status=Cell("released" if hold.released else "in force", tone="ok") if self.confirm else None,
            links=[link("All holds", "holds", tables.name)],
            blocks=[blocks.facts("", details)],
        )


class Hold(Holding, kw_only=True):
    """Keeps a user, a record or with neither the whole tenant from every kind of removal, erasure included."""

    title, command = "Place a hold", "hold add"

    actor: Actor = None
    record: Annotated[str | None, Ask("Record", "Its id.", check=a_record, narrows=True)] = None
    everything: Annotated[bool, Ask("The whole tenant", only=FORM)] = False
    reason: Annotated[str, Ask("Reason", "Such as the case's number.", is_private=True)]
    owner: Annotated[str, Ask("Owner", "Who answers for the hold.")]
    until: Annotated[date | None, Ask("Last day", "Default: until it is released.")] = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if (chosen := sum(map(bool, [self.actor, self.record, self.everything]))) > 1:
            yield "", "a hold is on a user, a record or the whole tenant; give one, not both"
        elif via == "form" and not chosen:
            yield "actor", "name a user or a record, or tick “The whole tenant”"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import holds
        from memory_lifecycle.pages.reveal import similar

        tables, memory, run = call.opened(self.tenant)
        record = self.record and call.whole_ids(self.tenant, [self.record])[0]
        hold = holds.add(
            tables, memory, run, self.reason, self.owner, self.actor, record, holds.after(self.until), self.confirm
        )
        page = self.shown(tables, hold, covered := holds.covered(tables, hold), "What would be held")
        if not covered:
            page.blocks.append(Notes("It covers no record", ["Check the id and the tenant."], "check"))
        if self.actor and not covered:
            with tables.damage.tolerated():
                page.blocks += blocks.suggestion(similar(tables, memory, [self.actor]).get(self.actor))
        page.confirmation = Confirmation(
            "Place the hold", "It is on the whole tenant." if hold.scope == "tenant" else ""
        )
        return Result([page], {"hold": hold, "records": covered})


class Release(Holding, kw_only=True):
    """Ends a hold. The next night treats its records like any others."""

    title, command, mark = "Release a hold", "hold release", ("release", True)

    release: Annotated[str, Ask("The hold to end", "Its id, which begins with hold-.", "hold_id")]

    def grounds(self, call: Call) -> object:
        from memory_lifecycle.governance import holds

        tables = call.opened(self.tenant)[0]
        return holds.erasures_waiting(tables, holds.release(tables, call.run, self.release, confirm=False))

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import holds

        tables = call.opened(self.tenant)[0]
        hold = holds.release(tables, call.run, self.release, self.confirm)
        page = self.shown(tables, hold, 0 if hold.released else holds.covered(tables, hold), "What would be released")
        if waiting := holds.erasures_waiting(tables, hold):
            warning = (
                f"Without this hold, the next night erases for good what it keeps from {', '.join(waiting)}, unless "
                "another hold covers that."
            )
            page.blocks.append(Notes("An erasure is waiting", [warning], "check"))
        if not hold.released:
            page.confirmation = Confirmation("Release", "A waiting erasure then goes ahead." if waiting else "")
        return Result([page], asdict(hold) | {"erasures": waiting})


class Holds(Job, kw_only=True):
    """Lists the holds in force."""

    title, command, page = "Holds", "hold list", "holds"

    tenant: AnyTenant = None
    ended_too: Annotated[bool, Ask("Released and expired ones too", option="--all")] = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.catalog.overrides import all_holds
        from memory_lifecycle.pages.registers import by_metadata, hold_list

        def read(tables: Tables) -> list[tuple[Tables, registers.Hold]]:
            return [(tables, hold) for hold in all_holds(tables) if self.ended_too or hold.is_active(clock.now())]

        found = call.each(self.tenant, read)
        parts = [hold_list([pair for own in found.values() for pair in own]), *by_metadata(call.deployment, [*found])]
        json = {name: [hold for _, hold in own] for name, own in found.items()}
        return Result([Page(title="Legal holds", blocks=parts)], json)
