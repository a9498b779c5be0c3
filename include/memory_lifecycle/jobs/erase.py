"""The right to erasure: of users or of a whole tenant, with its follow-up and its receipts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.jobs.fields import COMMAND, Ask, Include, Tenant, Via, words
from memory_lifecycle.jobs.job import Call, Change, Job, Result
from memory_lifecycle.jobs.lists import actors_from, actors_in
from memory_lifecycle.model.namespaces import check_reference, checked_actor
from memory_lifecycle.pages.blocks import Confirmation, Offer, Page, counted

if TYPE_CHECKING:
    from memory_lifecycle.governance.erase import Receipt

HELP = "Their actor ids. A list has one a line, or is a spreadsheet's rows with a column headed `actor`."
Actors = Annotated[list[str], Ask("Users", HELP, "--actor", check=checked_actor, paste=actors_in, is_private=True)]
ActorsFrom = Annotated[Path | None, Ask("A file of users", "A CSV file, or one id a line.", only=COMMAND)]
Dismiss = Annotated[list[str], Ask("Leftovers that are to stay", "By id.", split=words, is_hidden=True)]
Reference = Annotated[str | None, Ask("Reference", "Such as a ticket's number. It goes on each receipt: name nobody.")]


class Erasing(Change, kw_only=True):
    dag = "memory_erase"

    tenant: Tenant

    def grounds(self, call: Call) -> object:
        """The holds and the store's own templates decide how far an erasure goes."""
        from memory_lifecycle.catalog.overrides import all_holds
        from memory_lifecycle.governance.search import reachable

        tables, memory, _ = call.opened(self.tenant)
        holds = [hold.id for hold in all_holds(tables) if hold.is_active(clock.now())]
        return [sorted(template.text for template in reachable(tables, memory).strategies.templates), holds]

    def result(self, call: Call, found: list[Receipt], actors: Sequence[str] = (), can_decide: bool = True) -> Result:
        sealed = {"actors": [*map(call.deployment.lake.sealed, actors)]} if actors else {}
        asked = {name: value for name, value in self.conf().items() if name not in Change.__struct_fields__}
        again = Offer("Preview with these decisions", self.name(), asked | sealed) if can_decide else None
        page = _page(call, self.tenant, found, actors, not self.confirm, again)
        page.confirmation = Confirmation("Erase for good", "This cannot be undone.") if found else None
        json, xcoms = {"preview": not self.confirm, "receipts": found}, {"receipts": msgspec.to_builtins(found)}
        result, statuses = Result([page], json, xcoms=dict(xcoms)), Counter(receipt.status for receipt in found)
        if statuses["failed"] and (self.confirm or call.via == "dag"):
            result.error = LifecycleError(counted(statuses))
        elif self.confirm and (statuses["incomplete"] or (statuses["no_match"] and can_decide)):
            result.error = RefusedError(counted(statuses))
        result.is_partial = bool(self.confirm and statuses["held"] and can_decide)
        return result


class Erase(Erasing, kw_only=True):
    """Removes users' records, their conversations and all our copies, for good, and issues a receipt for each."""

    title, command, menu = "Erase users", "erase", "For a user"

    actors: Actors = []
    actors_from: ActorsFrom = None
    reference: Reference = None
    include: Include = []
    dismiss: Dismiss = []

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if not (self.actors or self.actors_from):
            yield "actors", "give at least one id"
        try:  # before a form hands it to Airflow
            check_reference(self.reference or "", self.actors)
        except UsageError as error:
            yield "reference", str(error)

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.erase import erase

        actors, (tables, memory, run) = _all_of(self.actors, self.actors_from), call.opened(self.tenant)
        found = erase(tables, memory, run, actors, self.confirm, self.include, self.dismiss, self.reference)
        # With decisions, a request covers no more than the user's last did. So a new one is confirmed without them.
        is_new = not (self.confirm or self.include or self.dismiss)
        is_repeated = is_new and any(own.follows or tables.erasures.get(own.erasure) for own in found if own.leftovers)
        return self.result(call, found, actors, can_decide=not is_repeated)


class Offboard(Erasing, kw_only=True):
    """Erases all that a tenant has, for good: every user's records and conversations, and all our copies."""

    title, command, menu, mark = "Offboard a tenant", "tenant offboard", "A tenant", ("offboard", True)

    tenant: Annotated[str, Ask("Tenant", "In a fleet, FLEET.CUSTOMER.", "tenant")]
    reference: Reference = None
    include: Include = []
    dismiss: Dismiss = []

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.erase import offboard

        receipt = offboard(*call.opened(self.tenant), self.confirm, self.include, self.dismiss, self.reference)
        result = self.result(call, [receipt])
        result.json = {"preview": not self.confirm, "receipt": receipt}
        return result


class Sweep(Erasing):
    """Removes what came late, or what a hold or a failure left. A night does this too, except in shadow mode."""

    title, command, menu, mark = "Follow up erasures", "erase", "For a user", ("sweep", True)

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.erase import sweep

        return self.result(call, sweep(*call.opened(self.tenant), self.confirm), can_decide=False)


class Receipts(Job, kw_only=True):
    """Only prints the receipts on file."""

    title, command, mark, page = "Erasures", "erase", ("receipts", True), "erasures"

    tenant: Tenant
    actors: Actors = []
    actors_from: ActorsFrom = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.erase.receipt import on_file

        found = on_file(call.opened(self.tenant)[0], actors := _all_of(self.actors, self.actors_from))
        return Result([_page(call, self.tenant, found, actors, False)], {"preview": False, "receipts": found})


def follow_up(job: Erasing, call: Call, erasures: list[str]) -> tuple[Result | None, bool]:
    """Of one run's erasures; and whether the service can extract no more for their users."""
    from memory_lifecycle.governance.erase import sweep
    from memory_lifecycle.governance.erase.receipt import issued

    began, (tables, memory, run) = clock.now(), call.opened(job.tenant)
    sweep(tables, memory, run, only=erasures)
    if not (found := issued(tables, erasures)):  # a night may have closed them
        return None, True
    result = job.result(call, found, getattr(job, "actors", ()))
    result.pages[0].confirmation, statuses = None, {receipt.status for receipt in found}
    is_over = not any(receipt.sweep_after and receipt.sweep_after > began for receipt in found)
    if "failed" not in statuses and not (is_over and "incomplete" in statuses):
        result.error = None  # the first task has told of it
    return result, is_over


def _all_of(actors: list[str], file: Path | None) -> list[str]:
    return list(dict.fromkeys([*actors, *actors_from(file)])) if file else actors


def _page(
    call: Call, tenant: str, found: list[Receipt], actors: Sequence[str], is_preview: bool, again: Offer | None = None
) -> Page:
    from memory_lifecycle.pages import receipts, reveal

    tables, memory, _ = call.opened(tenant)
    by_key = {tables.lake.keyed(actor): actor for actor in actors}
    users = {key: reveal.given(tables, actor, f"user {key[:8]}") for key, actor in by_key.items()}
    unmatched = [by_key[own.subject] for own in found if own.status == "no_match" and own.subject in by_key]
    similar = {tables.lake.keyed(actor): cell for actor, cell in reveal.similar(tables, memory, unmatched).items()}
    return receipts.page(tables.name, found, is_preview, users, similar, again)
