"""Reports in, HTML out. The templates escape every value."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memory_lifecycle_page import Report, attention, figures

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
    "dollars": lambda amount: "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}",
    "decisions": figures.decisions,
    "members": figures.members,
    "sizes": figures.sizes,
}


def render_report(reports: Sequence[Report]) -> str:
    """The page of the last report. Those before it give the trend."""
    report, trend = reports[-1], figures.trend(reports)
    return _render("report.html", report=report, night=trend[-1], trend=trend, concerns=attention.concerns(report))


def render_notice(title: str, lines: Sequence[str]) -> str:
    return _render("notice.html", title=title, lines=lines)


def _render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values, nonce=secrets.token_hex())
