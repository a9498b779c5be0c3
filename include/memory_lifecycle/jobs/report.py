"""The money."""

from memory_lifecycle.jobs.fields import AnyTenant, Html
from memory_lifecycle.jobs.job import Call, Period, Result


class Report(Period, kw_only=True):
    """Says what a period saved and cost, what each rule and packing did, and which requests were served."""

    title, command, page = "Report", "report", "report"

    tenant: AnyTenant = None
    html: Html = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.report import report
        from memory_lifecycle.pages.html import save
        from memory_lifecycle.pages.report import page

        found = report(call.deployment, self.tenant, *self.days())
        shown = page(found, self.tenant)
        if self.html:
            save(shown, self.html)
        return Result([shown], found, is_partial=bool(found.left_out))
