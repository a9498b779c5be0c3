"""All tenants, from the nights' reports alone."""

from collections.abc import Sequence

from memory_lifecycle_page import Report, Row
from memory_lifecycle_page.figures import STATUSES, Night, members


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
