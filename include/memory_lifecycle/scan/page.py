"""A scan as a page."""

from memory_lifecycle.analysis.page import render, ticks
from memory_lifecycle.model.reasons import REASONS
from memory_lifecycle.scan.findings import AGES, BUDGET, TROUBLES, Scan


def page(scan: Scan) -> str:
    return render(
        "scan/page.html",
        f"Scan of {scan.memory_id}",
        scan=scan,
        by_age={age: [own[age] for own in scan.kinds.values()] for age in AGES},
        ticks=ticks(scan.records),
        budget=BUDGET,
        reasons=REASONS,
        troubles=TROUBLES,
    )
