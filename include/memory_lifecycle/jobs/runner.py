"""Takes a request from the values that it was given to its result, whoever asks."""

from collections.abc import Mapping, Sequence
from typing import Any

from memory_lifecycle.config.tenant import digest
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.jobs.job import Call, Change, Job, Result, is_given
from memory_lifecycle.pages.blocks import Page, link
from memory_lifecycle.sealing import SEALED, unseal

DONE_ALREADY = "This run had succeeded before it was cleared, so nothing was done again. Start a new one to repeat it."


def read(job: type[Job], siblings: Sequence[type[Job]], given: Mapping[str, Any], call: Call) -> Job:
    """A value that this job does not take is refused: it would seem to have been heeded."""
    own = {field.name for field in job.fields(call.via)} | {job.mark[0] if job.mark else ""}
    names = {other.mark[0]: other.mark[0] for other in siblings if other.mark}
    names |= {f.name: f.option if call.via == "command" else f.name for o in siblings for f in o.fields(call.via)}
    if unknown := given.keys() - names.keys() - own:
        raise UsageError(f"there is no parameter `{min(unknown)}`; this takes {', '.join(sorted(names))}")
    if strays := [names[name] for name in names.keys() - own if is_given(given.get(name))]:
        raise UsageError(f"`{min(strays)}` does not go with “{job.title}”")

    def plain(value: str) -> str:
        return unseal(call.deployment.lake.sealing_key, value) if value.startswith(SEALED) else value

    return job.of(given, call.via, plain)


def perform(job: Job, call: Call) -> Result:
    result = _guarded(job, call) if isinstance(job, Change) and call.via == "dag" else job.do(call)
    if getattr(job, "confirm", False):
        for page in result.pages:
            page.confirmation = None
    elif getattr(job, "write_text", False):
        _write_text(result.pages[0], call)
    if call.left_out:
        result.error = LifecycleError("\n".join([*call.left_out, str(result.error or "")]).strip())
    return result


def _guarded(job: Change, call: Call) -> Result:
    """A DAG run is confirmed later than its preview, and can be cleared later still."""
    run, tenant = call.run, str(getattr(job, "tenant", ""))
    finished = call.opened(tenant)[0].private("finished") if job.confirm and job.is_once else None
    name = f"{run.due:%Y-%m-%dT%H%M%S}_{run.slug}"
    if finished and finished.exists(name):
        audit = link("What it did", "audit", tenant, run=run.id, day=run.date)
        return Result([Page(title="Done already", tenant=tenant, about=DONE_ALREADY, links=[audit])])
    if job.confirm:
        run.require_live()
    grounds = _fingerprint(job, tenant, call) if job.previewed or not job.confirm else None
    if job.previewed not in (None, grounds):
        job.give_up(call)
        raise RefusedError("settings, lake, holds or records have changed since the preview, so this try did nothing")
    result = job.do(call)
    if confirmation := result.pages[0].confirmation:
        confirmation.params["previewed"] = grounds
    if finished and not result.error:
        finished.write(name, b"1")
    return result


def _fingerprint(job: Change, tenant: str, call: Call) -> str:
    policy = job.opens_tenant and call.opened(tenant)[0].settings.policy_version
    return call.deployment.lake.keyed(digest([policy, job.grounds(call)]))[:12]


def _write_text(page: Page, call: Call) -> None:
    from memory_lifecycle.pages.reveal import transcript

    if page.tenant:
        with call.outbox(page.tenant) as leave:
            if text := transcript(call.deployment, page):
                page.files |= leave(None, ".txt", text)
