"""The jobs that only read: each page of the console, an attestation, the doctor, and policies tried on the past."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.analysis.audit.attest import attest
from memory_lifecycle.analysis.audit.verify import verify
from memory_lifecycle.analysis.doctor.checks import check_up
from memory_lifecycle.analysis.whatif.candidates import other_scorers
from memory_lifecycle.analysis.whatif.replay import replay
from memory_lifecycle.config.file import parse_policies
from memory_lifecycle.console import pages
from memory_lifecycle.console.blocks import Page
from memory_lifecycle.console.jobs.job import Job
from memory_lifecycle.console.query import Query
from memory_lifecycle.console.results import reports
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.model.namespaces import checked_actor


def inspect(job: Job) -> None:
    what = job.required("what")
    if what == "attest":
        job.publish(page := _attest(job))
        if page.status and page.status.tone == "failed":
            raise RefusedError(f"the period has {page.status.text}")
    else:
        job.publish(_whatif(job) if what == "whatif" else pages.page(job.deployment, what, _query(job)))


def doctor(deployment: Deployment, params: Mapping[str, Any], show: Callable[[Page], object]) -> None:
    """No `Job`, which needs a lake that works."""
    tenant = (params.get("tenant") or "").strip() or None
    findings, _ = check_up(deployment, tenant, bool(params.get("exam")))
    show(reports.check_up(None if tenant in deployment.config.fleets else tenant, findings))
    if failed := sum(finding.status == "failed" for finding in findings):
        raise RefusedError(f"{failed} of {len(findings)} checks failed")


def _query(job: Job) -> Query:
    given = {name: value for name in ("tenant", "record", "first", "last") if (value := job.one(name))}
    if actor := job.one("actor"):
        given["user"] = job.deployment.lake.keyed(checked_actor(actor))
    return Query.of((job.params.get("where") or {}) | given)


def _attest(job: Job) -> Page:
    if (head := job.one("head")) and not re.fullmatch(r"[0-9a-fA-F]{64}", head):
        raise UsageError("`head` is 64 hex digits, as a night's page shows them")
    return reports.attestation(attest(job.tables, *_period(job, ending=0), verify(job.tables, head)))


def _whatif(job: Job) -> Page:
    settings, typed = job.tables.settings, job.params.get("policies") or ""
    candidates = parse_policies(typed, settings) if typed.strip() else other_scorers(settings)
    policies = {"current": settings} | candidates
    return reports.trial(replay(job.tables, job.deployment.config, policies, *_period(job, ending=14)))


def _period(job: Job, ending: int) -> tuple[date, date]:
    """Unless given, the 30 days that ended so many days ago."""
    last = min(job.day("last") or clock.today() - ending * clock.DAY, clock.today())
    if (first := job.day("first") or last - 30 * clock.DAY) > last:
        raise UsageError(f"the first day, {first}, is after the last, {last}")
    return first, last
