"""The jobs on users: export and erasure."""

import logging
from collections import Counter
from collections.abc import Callable

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.console.blocks import Confirmation, counted
from memory_lifecycle.console.jobs.job import Job, once
from memory_lifecycle.console.results import changes, receipts
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance import export as exporting
from memory_lifecycle.governance.erase import Receipt
from memory_lifecycle.governance.erase.receipt import all_ok, issued
from memory_lifecycle.governance.search import reachable

log = logging.getLogger(__name__)

Keep = Callable[[list[Receipt]], object]
AGAIN = "Preview with these decisions"


@once
def export(job: Job) -> None:
    actor, include, confirmation = job.required("actor"), job.lines("include"), job.confirmation("Export")
    with job.outbox() as leave:
        found = exporting.export(*job.opened, actor, include, not job.is_preview)
        page = changes.exported(found, job.is_preview, job.again(AGAIN, "export", "actor", "include"))
        if not job.is_preview and found.status != "no_match":
            owner = None if include else job.tables.lake.keyed(actor)
            page.files |= leave(owner, f"{job.run.slug}.html", found.to_html())
            page.files |= leave(owner, f"{job.run.slug}.json", found.to_json())
    job.publish(page, confirmation if found.status != "no_match" else None)
    log.info("export: %s; %s. %s", found.status, counted(found.counts), " ".join(page.files.values()))
    if not (job.is_preview or found.ok):
        raise RefusedError("; ".join(found.problems) or "nothing bears that id, so there is no export")


@once
def erase(job: Job, keep: Keep) -> None:
    """`keep` gets the receipts, for `follow_up`."""
    actors, decisions = job.actors(), (job.lines("include"), job.lines("dismiss"))
    offboard, sweep, confirm = job.params.get("offboard"), job.params.get("sweep"), not job.is_preview
    if sum(map(bool, [actors, offboard, sweep])) != 1:
        raise UsageError("give at least one id in `actors`; or else `offboard`, or `sweep`")
    confirmation = job.confirmation("Erase for good", "This cannot be undone.", _reach(job))
    if sweep:
        if any(decisions):
            raise UsageError("`include` and `dismiss` go with `actors` or `offboard`")
        found = erasing.sweep(*job.opened, confirm)
    elif offboard:
        found = [erasing.offboard(*job.opened, confirm, *decisions)]
    else:
        found = erasing.erase(*job.opened, actors, confirm, *decisions)
    _publish(job, found, keep, confirmation if found else None)
    if confirm and not all_ok(found, bool(sweep)):
        raise RefusedError(_summary(found))


def follow_up(job: Job, erasures: list[str], keep: Keep) -> bool:
    """True once the service can extract no more for the users of these erasures."""
    began = clock.now()
    erasing.sweep(*job.opened, only=erasures)
    if found := issued(job.tables, erasures):  # a night may have closed some
        _publish(job, found, keep)
    if any(receipt.sweep_after and receipt.sweep_after > began for receipt in found):
        return False
    if any(receipt.status in ("incomplete", "held") for receipt in found):
        raise RefusedError(_summary(found))
    return True


def _reach(job: Job) -> list[list[str]]:
    """What decides how far an erasure goes, beside the settings: the holds, and the store's own templates."""
    templates = reachable(*job.opened[:2]).strategies.templates
    holds = [hold.id for hold in all_holds(job.tables) if hold.is_active(clock.now())]
    return [sorted(template.text for template in templates), holds]


def _publish(job: Job, found: list[Receipt], keep: Keep, confirmation: Confirmation | None = None) -> None:
    keep(found)
    name = "offboard" if job.params.get("offboard") else "erase"
    # With decisions, a request covers no more than the user's last did. So a new one is confirmed without them first.
    is_new_request = job.is_preview and not (job.lines("include") or job.lines("dismiss"))
    is_repeated = is_new_request and any(
        receipt.follows or job.tables.erasures.get(receipt.erasure) for receipt in found
    )
    can_decide = not (job.params.get("sweep") or is_repeated)
    again = job.again(AGAIN, name, "actors", "include", "dismiss") if can_decide else None
    job.publish(receipts.page(job.tables.name, found, job.is_preview, again), confirmation)
    for number, receipt in enumerate(found, 1):
        log.info("User %d, %s: %s", number, receipt.status, counted(receipt.counts))
        for reason in receipt.not_erased:
            log.info("User %d, not erased: %s", number, reason)
        for left in receipt.leftovers:
            log.warning("User %d, leftover %s: %d in %s, %s", number, left.id, left.count, left.place, left.shape)
    if any(receipt.status == "failed" for receipt in found):
        raise LifecycleError(_summary(found))


def _summary(found: list[Receipt]) -> str:
    return counted(Counter(receipt.status for receipt in found))
