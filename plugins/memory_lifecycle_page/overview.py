"""All tenants, from the nights' reports alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from memory_lifecycle_page import Report, Row
from memory_lifecycle_page.figures import STATUSES, Night, cost, members

DAYS_A_MONTH = 30


@dataclass(frozen=True)
class ToDate:
    since: str
    nights: int
    cost: float
    removed: int  # less those that were created or restored
    saving: float  # a month, from now on
    saved: float


def to_date(nights: Sequence[dict[str, Any]], today: date) -> ToDate | None:
    """`nights` are the `totals` of the report task."""
    if not nights:
        return None
    removed = [night["records_before"] - night["records_after"] for night in nights]
    savings = [count * night["prices"]["records"] / 1000 for count, night in zip(removed, nights, strict=True)]
    months = [(today - date.fromisoformat(night["date"])).days / DAYS_A_MONTH for night in nights]
    saved = sum(saving * passed for saving, passed in zip(savings, months, strict=True))
    spent = sum(cost(night, night["prices"]) for night in nights)
    return ToDate(nights[0]["date"], len({night["date"] for night in nights}), spent, sum(removed), sum(savings), saved)


def lines(night: Night) -> list[Row]:
    """Each named tenant and each customer of a fleet, those that need attention first."""
    found = [row for row in night.rows if not row["fleet"]]
    for line in (line for row in night.rows if row["fleet"] for line in members(row["fleet"])):
        line["status"] = "failed" if line["outcome"] == "failed" else "check" if line["pending_reviews"] else "ok"
        found.append(line)
    return sorted(found, key=lambda line: (STATUSES.index(line["status"]), line["name"]))


def sizes(reports: Sequence[Report], name: str) -> list[int]:
    """A tenant's records after each night that counted them."""
    return [report["sizes"][name] for report in reports if name in report["sizes"]]
