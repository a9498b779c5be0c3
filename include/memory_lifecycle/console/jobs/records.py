"""The jobs on records: restore, forget and correct."""

import logging
import secrets
from collections import Counter
from collections.abc import Sequence

from memory_lifecycle.console import blocks
from memory_lifecycle.console.jobs.job import Job, once
from memory_lifecycle.console.results import changes
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.governance import correct as correcting
from memory_lifecycle.governance import forget as forgetting
from memory_lifecycle.governance import restore as restoring
from memory_lifecycle.governance.forget import Result, Target, look_up
from memory_lifecycle.lake import sealing
from memory_lifecycle.text.content import form

log = logging.getLogger(__name__)

IN_ITS_FORM = (
    "Applications parse this record. Plain text goes into its main field, and its other texts are emptied, since they "
    "may be wrong too. To set those, type JSON with the same keys, or the same markup."
)
FOR_GOOD = "No copy is kept, so this cannot be undone."


@once
def restore(job: Job) -> dict[str, int]:
    selection = restoring.Selection(
        records=job.record_ids("record"),
        actor=job.one("actor"),
        runs=[*job.lines("run"), *job.lines("runs")],
        since=job.day("since"),
        only_kept=bool(job.params.get("only_kept")),
    )
    confirmation = job.confirmation("Restore")
    outcomes = restoring.restore(*job.opened, selection, not job.is_preview)
    for o in outcomes:
        left = f"removed on {o.removed:%Y-%m-%d} as {o.reason}" if o.removed else None
        log.info("%s: %s", o.record_id, ", ".join(filter(None, (o.kind, left, o.status, o.new_id, o.note))))
    counts, line = Counter(outcome.status for outcome in outcomes), restoring.tally(outcomes)
    has_work = counts["to_restore"] or counts["to_retire"] or counts["pending"]
    job.publish(changes.restored(job.tables, outcomes, job.is_preview), confirmation if has_work else None)
    if counts["failed"]:
        raise LifecycleError(line)
    if counts["no_copy"] and not job.is_preview:
        raise RefusedError(line)
    return dict(counts)


@once
def forget(job: Job) -> None:
    if job.params.get("sealed_text"):
        raise UsageError("`sealed_text` goes with `correct`")
    targets = look_up(*job.opened[:2], names := job.record_ids("records"))
    confirmation = job.confirmation("Forget", _warning(targets), _contents(targets))
    results = forgetting.forget(*job.opened, names, not job.is_preview)
    has_work = any(result.status == "preview" for result in results)
    job.publish(
        changes.rectified(job.tables.name, "forgotten", results, job.is_preview), confirmation if has_work else None
    )
    _require_done(job, results)


@once
def correct(job: Job) -> None:
    """The preview makes a key for the text. Only a failure that is worth a retry leaves it."""
    if len(names := job.record_ids("records")) != 1:
        raise UsageError("a correction takes one record")
    if job.is_preview:
        return _preview_correction(job, names[0])
    outbox = job.tables.outbox
    if not (job.params.get("key") and (path := outbox.find(f"{job.params['key']}.key"))):
        raise UsageError("the text's key has been used or has lapsed. Start again, and type the text in the preview")
    try:
        job.confirmation("", grounds=_contents(look_up(*job.opened[:2], names)))
        wording = sealing.unsealed(outbox.folder.read(path), job.params.get("sealed_text") or "")
        result = correcting.correct(*job.opened, names[0], wording, confirm=True)
    except RefusedError:
        outbox.destroy([path])
        raise
    if result.status != "failed":
        outbox.destroy([path])
    job.publish(changes.rectified(job.tables.name, "corrected", [result], is_preview=False))
    return _require_done(job, [result])


def _preview_correction(job: Job, name: str) -> None:
    tables, [target] = job.tables, look_up(*job.opened[:2], [name])
    if not target.record:
        raise UsageError(f"{name} is no longer in the store; its page says what took its place")
    page = changes.rectified(tables.name, "corrected", [target.result("held" if target.is_held else "preview")], True)
    if target.is_held:
        return job.publish(page)
    page.about = IN_ITS_FORM if form(target.record.text) != form("") else ""
    confirmation = job.confirmation("Correct", _warning([target]), _contents([target]))
    confirmation.params["key"] = sealing.public(key := secrets.token_bytes(32))
    owner = target.entry.actor and tables.lake.keyed(target.entry.actor)
    tables.outbox.put(owner, f"{confirmation.params['key']}.key", key)
    return job.publish(page, confirmation)


def _contents(targets: Sequence[Target]) -> list[tuple[str, str, bool]]:
    return [(target.entry.content_hash, target.disposal, target.is_held) for target in targets]


def _warning(targets: Sequence[Target]) -> str:
    return FOR_GOOD if any(target.disposal == "delete" for target in targets) else ""


def _require_done(job: Job, results: Sequence[Result]) -> None:
    log.info(line := blocks.counted(counts := Counter(result.status for result in results)))
    if not (job.is_preview or all(result.ok for result in results)):
        raise (LifecycleError if counts["failed"] else RefusedError)(line)
