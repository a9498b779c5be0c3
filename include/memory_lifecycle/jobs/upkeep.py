"""The jobs that look after an installation: to check it, to mend its lake and to read its logs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated

from memory_lifecycle import clock
from memory_lifecycle.errors import ConfigError, RefusedError
from memory_lifecycle.jobs.fields import AnyTenant, Ask, Confirm
from memory_lifecycle.jobs.job import Call, Job, Period, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Page, Tiles, Value
from memory_lifecycle.rules import plural

if TYPE_CHECKING:
    from memory_lifecycle.analysis.doctor.exam import Exam
    from memory_lifecycle.analysis.doctor.finding import Finding

MENU = "The policy and the set-up"
FINDINGS = {"failed": "failed", "warning": "check", "skipped": "", "ok": "ok"}


class Doctor(Job, kw_only=True):
    """Tries the config, the credentials, the lake, the trails, each memory and the models. It changes nothing."""

    title, command, dag, mark = "Check the set-up", "doctor", "memory_inspect", ("what", "doctor")
    menu, button, needs_lake = MENU, "Check", False

    tenant: AnyTenant = None
    exam: Annotated[bool, Ask("Also test the models on up to 80 known cases, which is billed")] = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.doctor.checks import check_up
        from memory_lifecycle.analysis.doctor.finding import Finding

        path = str(call.config_file)
        try:
            deployment = call.deployment
        except ConfigError as error:
            fix = "Correct the file; docs/reference.md lists every key."
            result = _check_up(None, [Finding("config", path, "failed", str(error).removeprefix(f"{path}: "), fix)], {})
            result.error = ConfigError("the config is not valid")
            return result
        findings, exams = check_up(deployment, self.tenant, self.exam)
        tenant = None if self.tenant in deployment.config.fleets else self.tenant
        return _check_up(tenant, [Finding("config", path, "ok", "valid", None), *findings], exams)


def _check_up(tenant: str | None, findings: list[Finding], exams: Mapping[str, Exam]) -> Result:
    from memory_lifecycle.analysis.doctor.exam import SECOND

    ordered = sorted(findings, key=lambda finding: list(FINDINGS).index(finding.status))
    counts = Counter[str](finding.status for finding in ordered)
    rows: list[list[Value]] = [
        [blocks.status(own.status, FINDINGS), own.check, own.subject, own.detail, own.fix or ""] for own in ordered
    ]
    page = Page(
        title="The set-up",
        tenant=tenant,
        status=Cell(blocks.counted(counts), tone=FINDINGS[ordered[0].status] or "ok"),
        blocks=[blocks.listing("", ["Status", "Check", "Of", "Found", "To fix it"], rows)],
    )
    for subject, exam in exams.items():
        for part in exam.answered:
            mistakes = [own for own in exam.mistakes if own.part == part]
            if wrong := [[str(own.mistake), " ".join(own.case.a), own.case.stays] for own in mistakes]:
                title = f"Wrong: {part} ({subject}), by {exam.models.get(part, exam.models.get(SECOND))}"
                page.blocks.append(blocks.listing(title, ["Mistake", "To go", "To stay"], wrong))
    json = {"outcome": "failed" if counts["failed"] else "success", "checks": findings}
    error = RefusedError(f"{counts['failed']} of {len(findings)} checks failed") if counts["failed"] else None
    return Result([page], {**json, "exams": exams} if exams else json, error)


class Repair(Job, kw_only=True):
    """Checks every file that the lake cannot do without, and mends what the others can tell.

    It is for when a file is damaged or missing, and after any of the lake was put back from a backup.
    """

    title, command, dag, menu, needs_lake = "Repair the lake", "repair", "memory_repair", MENU, False

    tenant: AnyTenant = None
    confirm: Confirm = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.repair import repair

        found, tones = repair(call.deployment, call.run, self.tenant, self.confirm), {"mended": "ok", "left": "failed"}
        counts = Counter(own.status for own in found)
        rows: list[list[Value]] = [
            [blocks.status(own.status, tones), own.tenant or "all", own.file, own.note] for own in found
        ]
        page = Page(
            title="Repair",
            about="More may show as these are mended." if counts["to_mend"] else "",
            blocks=[blocks.listing("", ["Status", "Tenant", "File", "What"], rows, "Nothing needs repair.")],
            confirmation=Confirmation("Repair") if counts["to_mend"] else None,
        )
        error = RefusedError(f"{plural(counts['left'], 'fault needs', 'faults need')} a person")
        return Result([page], {"preview": not self.confirm, "repairs": found}, error if counts["left"] else None)


class Ingest(Period, kw_only=True):
    """Reads the log files of some delivery days that the access history lacks. Without days, the recent ones."""

    title, command, dag, menu, button = "Read the logs again", "ingest", "memory_access_ingest", MENU, "Read them"
    needs_lake = False

    first: Annotated[date | None, Ask("First day", "Default: the last.", "--from")] = None
    retry_set_aside: Annotated[bool, Ask("Also try the files that were set aside")] = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.usage.ingest import catch_up, ingest

        if self.first or self.last or self.retry_set_aside or not call.run.is_live:
            last = min(self.last or call.run.date, clock.today())
            found = ingest(
                call.deployment, call.run, clock.days_between(self.first or last, last), self.retry_set_aside
            )
        else:
            found = catch_up(call.deployment, call.run, recent_days=1)
        page, counts = Page(title="Logs read"), found.counts
        page.blocks = [Tiles("", [(blocks.words(name).capitalize(), count, "") for name, count in counts.items()])]
        closed = (
            [f"The days up to {max(found.too_old)}: `retention.access_days` has closed them"] if found.too_old else []
        )
        page.blocks += blocks.notes("Not read", [*closed, *found.malformed_lines[:20]], "check")
        return Result([page], found, found.error, xcoms={"return_value": counts})
