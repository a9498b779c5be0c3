"""The jobs that only write down what a person has decided: holds, answers, and a tenant's new name or place."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import Cell, Confirmation, Notes, Page, Value, link
from memory_lifecycle.console.jobs.job import Job
from memory_lifecycle.console.results import changes
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.governance import holds, review, tenants
from memory_lifecycle.governance import repair as repairing
from memory_lifecycle.model.namespaces import checked_record_id
from memory_lifecycle.model.run import Run

log = logging.getLogger(__name__)

ANSWERS = ("keep", "remove", "approve", "reject")


def hold(job: Job) -> None:
    (tables, memory, run), confirm = job.opened, not job.is_preview
    actor, record, ending = job.one("actor"), job.one("record"), job.one("release")
    if sum(map(bool, [actor, record, ending])) > 1:
        raise UsageError("give one of `actor`, `record` and `release`; with none, the whole tenant is held")
    if confirm:
        run.require_live()
    if ending:
        waiting = holds.erasures_waiting(tables, holds.release(tables, run, ending, confirm=False))
        confirmation = job.confirmation("Release", "A waiting erasure then goes ahead." if waiting else "", waiting)
        found = holds.release(tables, run, ending, confirm)
    else:
        confirmation, expires = job.confirmation("Place the hold"), holds.after(job.day("until"))
        terms = job.required("reason"), job.required("owner"), actor, record and checked_record_id(record), expires
        found = holds.add(tables, memory, run, *terms, confirm)
    job.publish(changes.hold(tables, found, bool(ending), job.is_preview), None if found.released else confirmation)
    log.info("hold: %s on a %s, %s", found.id, found.scope, "previewed" if job.is_preview else "done")


def answer(job: Job) -> None:
    """One that is refused costs no other."""
    given = [(name, choice) for choice in ANSWERS for name in job.lines(choice)]
    if len(dict(given)) < len(given):
        raise UsageError("a question has two answers; give each one")
    (tables, memory, run), refused = job.opened, 0
    run.require_live()
    rows: list[list[Value]] = []
    for name, choice in given:
        record: Value = ""
        try:
            record = blocks.record(tables.name, (question := review.find(tables, name)).record_id)
            if any(later.at > run.due and later.choice != choice for later in review.answers_to(tables, question)):
                raise UsageError("a later answer has replaced this one")
            review.require_terms(tables, job.one("terms"), choice)
            review.answer(tables, memory, run, question, choice)
            rows.append([name, record, choice, Cell("recorded", tone="ok"), ""])
        except UsageError as error:
            refused += 1
            rows.insert(0, [name, record, choice, Cell("refused", tone="failed"), str(error)])
    line = blocks.counted({"recorded": len(rows) - refused} | ({"refused": refused} if refused else {}))
    page = Page(
        title="Answers",
        tenant=tables.name,
        status=Cell(line, tone="failed" if refused else "ok"),
        about="They take effect in the next night.",
        links=[link("What still waits", "review", tables.name)],
        blocks=[blocks.listing("", ["Question", "Record", "Answer", "Status", "Note"], rows)],
    )
    job.publish(page)
    log.info("answer: %s", line)
    if refused:
        raise RefusedError(line)


def settle(job: Job) -> None:
    """Tells the lake of what the config now says: a new name, or else a new memory or path."""
    registry, name, old, confirm = (
        job.deployment.registry,
        job.required("tenant"),
        job.one("renamed_from"),
        not job.is_preview,
    )
    places = registry.config.model_dump_json(include={"tenants", "fleets"})
    confirmation = job.confirmation("Rename" if old else "Move", grounds=places, of_tenant=False)
    if confirm:
        job.run.require_live()
    if not old:
        moves = tenants.move(job.deployment, job.run, name, confirm)
        return job.publish(changes.moved(moves, job.is_preview), confirmation if moves else None)
    is_due = tenants.rename(job.deployment, job.run, old, name, confirm)
    done = f"{'is now' if confirm else 'would become'} {name}, with its holds, copies, erasures and history"
    page = Page(title="Rename", blocks=[Notes("", [f"{old} {done if is_due else f'is {name} already'}."])])
    if (confirm or not is_due) and (problem := registry.disagreement(name)):
        page.blocks.append(Notes("It cannot run yet", [problem], "check"))
    return job.publish(page, confirmation if is_due else None)


def repair(deployment: Deployment, run: Run, params: Mapping[str, Any], show: Callable[[Page], object]) -> None:
    confirm = bool(params.get("confirm"))
    repairs = repairing.repair(deployment, run, (params.get("tenant") or "").strip() or None, confirm)
    statuses, tones = Counter(own.status for own in repairs), {"mended": "ok", "left": "failed"}
    rows: list[list[Value]] = [
        [own.tenant or "all", own.file, blocks.status(own.status, tones), own.note] for own in repairs
    ]
    page = Page(
        title="Repair", blocks=[blocks.listing("", ["Tenant", "File", "Status", "What"], rows, "Nothing needs repair.")]
    )
    page.confirmation = Confirmation("Repair", {}, "") if statuses["to_mend"] else None
    show(page)
    if statuses["left"]:
        raise RefusedError(f"{statuses['left']} faults need a person")
