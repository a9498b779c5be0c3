"""`doctor`: is everything set up?"""

from collections import Counter

import typer

from memory_lifecycle.analysis.doctor.checks import examine
from memory_lifecycle.analysis.doctor.finding import Finding
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.config import config_path, load_config
from memory_lifecycle.errors import ConfigError

STYLES = {"ok": "", "skipped": "dim", "warning": "yellow", "failed": "red"}


def doctor(tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Check the config, the credentials, each memory, the trail, the lake and the models. Changes nothing."""
    path = config or config_path()
    try:
        settings = load_config(path)
    except ConfigError as error:
        fix = "Correct the file; docs/configuration.md lists every key."
        _print([Finding("config", str(path), "failed", str(error).removeprefix(f"{path}: "), fix)], as_json)
        raise typer.Exit(2) from None
    names = list(settings.tenants) if tenant is None else [tenant]
    findings = [Finding("config", str(path), "ok", "valid", None), *examine(settings, names)]
    _print(findings, as_json)
    raise typer.Exit(int(any(finding.status == "failed" for finding in findings)))


def _print(findings: list[Finding], as_json: bool) -> None:
    counts = Counter(finding.status for finding in findings)
    if as_json:
        return print_json({"outcome": "failed" if counts["failed"] else "success", "checks": findings})
    for finding in findings:
        say(f"{finding.status:<8} {finding.check} ({finding.subject}): {finding.detail}", STYLES[finding.status])
        if finding.fix:
            say(f"{'':<8} fix: {finding.fix}")
    return say("\n" + ", ".join(f"{count} {status}" for status, count in counts.items()), "bold")
