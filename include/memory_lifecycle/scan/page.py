"""A scan as a page."""

from pathlib import Path

from memory_lifecycle.analysis.page import render, ticks
from memory_lifecycle.model.reasons import REASONS
from memory_lifecycle.scan.findings import AGES, BUDGET, TROUBLES, Scan

TITLE = "Scan of"


def is_page(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return f"<title>{TITLE} ".encode() in stream.read(1000)


def page(scan: Scan) -> str:
    return render(
        "scan/page.html",
        f"{TITLE} {scan.memory_id}",
        scan=scan,
        by_age={age: [own[age] for own in scan.kinds.values()] for age in AGES},
        ticks=ticks(scan.records),
        budget=BUDGET,
        reasons=REASONS,
        troubles=TROUBLES,
    )
