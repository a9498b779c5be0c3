"""Values in, HTML out. The templates escape every value."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from memory_lifecycle import jobs
from memory_lifecycle.model.rows import by_reason
from memory_lifecycle.pages.html import as_code, environment
from memory_lifecycle.sealing import SEALED
from memory_lifecycle_page import NIGHTLY, Report, addresses, attention, figures


def _linked(code: str) -> Markup:
    """The library's messages name commands. Here there is no shell, so each leads to the form or page that does it."""
    if not (found := jobs.parse(code)):
        return as_code(code)
    job, given = found
    if job.dag:
        public = {field.name for field in job.fields("form") if not field.ask.is_private}
        address = addresses.page(f"jobs/{job.name()}", **{name: given[name] for name in given if name in public})
        return Markup('the job <a href="{}">“{}”</a>').format(address, job.title)
    return Markup('<a href="{}">“{}”</a>').format(addresses.page(job.page, tenant=given.get("tenant")), job.title)


_templates = environment(Path(__file__).with_name("templates"), code=_linked)
_templates.filters |= {
    "by_reason": by_reason,
    "members": figures.members,
    "shortfall": figures.shortfall,
    "sizes": figures.sizes,
}
_templates.tests["sealed"] = lambda value: value.startswith(SEALED)
_templates.globals |= {"at": addresses, "JOBS": jobs.JOBS, "NIGHTLY": NIGHTLY}


def render(template: str, **values: Any) -> str:
    usual = dict[str, Any](section=None, tenant=None, follow=False, sees_text=False, concerns={})
    tokens = {"nonce": secrets.token_hex(), "once": secrets.token_hex()}
    return _templates.get_template(template).render(usual | tokens | values)


def render_report(reports: Sequence[Report], causes: Mapping[str, str] = {}, **values: Any) -> str:
    """The page of the last report. Those before it give the trend."""
    report, trend = reports[-1], figures.trend(reports)
    values = {"may_undo": False, "concerns": attention.concerns(report, causes)} | values
    return render("report.html", report=report, night=trend[-1], trend=trend, **values)


def render_notice(title: str, lines: Sequence[str]) -> str:
    return render("notice.html", title=title, lines=lines)
