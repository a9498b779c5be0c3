"""Values in, HTML out. The templates escape every value."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memory_lifecycle_page import NIGHTLY, Report, addresses, attention, figures
from memory_lifecycle_page.advice import advised
from memory_lifecycle_page.jobs import JOBS
from memory_lifecycle_page.sealing import SEALED

ROWS = 25

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "dollars": lambda amount: "<$0.01" if 0 < amount < 0.005 else f"${amount:z,.2f}".replace("$-", "-$"),
    "time": "{:%Y-%m-%d %H:%M} UTC".format,
    "advised": advised,
    "decisions": figures.decisions,
    "members": figures.members,
    "shortfall": figures.shortfall,
    "sizes": figures.sizes,
}
_templates.globals |= {
    "at": addresses,
    "JOBS": JOBS,
    "ROWS": ROWS,
    "SEALED": SEALED,
    "NIGHTLY": NIGHTLY,
}


def render(template: str, **values: Any) -> str:
    usual = {"section": None, "tenant": None, "follow": False, "sees_text": False, "nonce": secrets.token_hex()}
    return _templates.get_template(template).render(usual | values)


def render_report(reports: Sequence[Report], causes: Mapping[str, str] = {}, follow: bool = False) -> str:
    """The page of the last report. Those before it give the trend."""
    report, trend = reports[-1], figures.trend(reports)
    concerns = attention.concerns(report, causes)
    return render("report.html", report=report, night=trend[-1], trend=trend, concerns=concerns, follow=follow)


def render_notice(title: str, lines: Sequence[str]) -> str:
    return render("notice.html", title=title, lines=lines)
