"""`doctor`: is everything set up?"""

from collections import Counter
from typing import Annotated

import typer

from memory_lifecycle.analysis.doctor.checks import check_up
from memory_lifecycle.analysis.doctor.exam import SECOND, Exam
from memory_lifecycle.analysis.doctor.finding import Finding
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.config import config_path, load_config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import ConfigError

STYLES = {"ok": "", "skipped": "dim", "warning": "yellow", "failed": "red"}


def doctor(
    tenant: AnyTenant = None,
    exam: Annotated[
        bool, typer.Option("--exam", help="Also test the models on up to 60 known cases. It is billed.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Check the config, the credentials, each memory, the trail, the lake and the models. Changes nothing."""
    path = config or config_path()
    try:
        settings = load_config(path)
    except ConfigError as error:
        fix = "Correct the file; docs/configuration.md lists every key."
        _print([Finding("config", str(path), "failed", str(error).removeprefix(f"{path}: "), fix)], {}, as_json)
        raise typer.Exit(2) from None
    findings, exams = check_up(Deployment(settings), tenant, exam)
    _print([Finding("config", str(path), "ok", "valid", None), *findings], exams, as_json)
    raise typer.Exit(int(any(finding.status == "failed" for finding in findings)))


def _print(findings: list[Finding], exams: dict[str, Exam], as_json: bool) -> None:
    counts = Counter(finding.status for finding in findings)
    if as_json:
        outcome = "failed" if counts["failed"] else "success"
        return print_json({"outcome": outcome, "checks": findings} | ({"exams": exams} if exams else {}))
    for subject, exam in exams.items():
        _print_mistakes(subject, exam)
    for finding in findings:
        say(f"{finding.status:<8} {finding.check} ({finding.subject}): {finding.detail}", STYLES[finding.status])
        if finding.fix:
            say(f"{'':<8} fix: {finding.fix}")
    return say("\n" + ", ".join(f"{count} {status}" for status, count in counts.items()), "bold")


def _print_mistakes(subject: str, exam: Exam) -> None:
    for part in exam.answered:
        if rows := [(own.mistake, "\n".join(own.case.a), own.case.b) for own in exam.mistakes if own.part == part]:
            model_id = exam.models.get(part, exam.models.get(SECOND))
            print_table(f"Wrong: {part} ({subject}), by {model_id}", ["mistake", "to go", "to stay"], rows)
            say()
