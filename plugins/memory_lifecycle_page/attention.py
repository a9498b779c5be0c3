"""Which tenants need a person, and what that person should do."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory_lifecycle_page import Report, Row

MIN_COVERAGE = 0.9
NEARLY_ALL = 0.9  # an agent reaches only its active users; a caller that reaches more is likely a dashboard


@dataclass(frozen=True)
class Concern:
    level: str  # failed or check
    title: str
    advice: str


RUN = Concern("failed", "The run has a failed task", "Read that task's log, fix the cause and clear it.")
REMOVAL = Concern(
    "failed",
    "Some records were not removed",
    "Clear the task; the next night also retries. The `actions` table lists them.",
)
AUDIT = Concern(
    "failed", "The audit found a problem", "Read the log of the tenant's `audit` task, or of its fleet's shard."
)
BY_STEP = {
    "discover": Concern(
        "failed", "A fleet's customers could not be listed", "Known ones went on. Fix the cause and clear `discover`."
    ),
    "sweep": Concern("failed", "An erasure or a lapse was not followed up", "Fix the cause, then clear `sweep`."),
    "inventory": Concern(
        "failed",
        "The memory could not be listed",
        "Run `memory-lifecycle doctor`, fix what it names and clear `inventory`.",
    ),
    "score": Concern("failed", "Scoring failed", "Nothing was changed. Fix the cause and clear from `inventory`."),
    "choose": Concern(
        "failed", "The plan was stopped", "If the removals are expected, trigger a run with the `approve` parameter."
    ),
    "consolidate": Concern(
        "failed", "Consolidation failed", "Its records wait unpruned. Check the models with `doctor --exam`."
    ),
    "probe": Concern(
        "failed", "A probe broke, or could not be tried", "Run `explain` on the records named, and mend the policy."
    ),
    **dict.fromkeys(("expire", "archive", "delete"), REMOVAL),
}
OVERDUE = Concern(
    "check", "Records are past their TTL", "The next night retries. If they stay, read the log of `expire`."
)
REVIEWS = Concern(
    "check", "Questions wait for a person", "Answer them in `memory_review` or with `memory-lifecycle review`."
)
COVERAGE = Concern(
    "check",
    "Usage is partly unknown",
    "Below 90% nothing is pruned by score. A new trail needs time; otherwise run `memory-lifecycle doctor`.",
)
BLIND = Concern(
    "check",
    "One caller makes nearly all records look used",
    "If it is not an agent, add it to `ignore_principals`. If it is, let it write usage logs.",
)
THROTTLED = Concern(
    "check", "Calls were throttled", "Live agents share these quotas. If it recurs, lower `rates.share`."
)
NOTE = Concern("check", "Notes", "The run went on; read these before you change a tenant's mode.")


def concerns(report: Report) -> dict[Concern, list[tuple[str, str]]]:
    """Failures first. Each concern has the tenants that share it, with their own details."""
    found = {RUN: [("", problem) for problem in report["problems"]]} if report["problems"] else {}
    for name, row in report["tenants"].items():
        for concern, detail in concerns_of(row):
            found.setdefault(concern, []).append((name, detail))
    return dict(sorted(found.items(), key=lambda item: (item[0].level != "failed", item[0].title)))


def concerns_of(row: Row) -> Iterator[tuple[Concern, str]]:
    for problem in row["problems"]:
        yield BY_STEP.get(problem.partition(":")[0], AUDIT), problem
    if row["overdue"] and row["mode"] != "shadow" and not row["problems"]:
        yield OVERDUE, f"{row['overdue']:,} overdue"
    if row["pending_reviews"]:
        yield REVIEWS, f"{row['pending_reviews']:,} waiting"
    if row["decisions"] and round(row["coverage"], 9) < MIN_COVERAGE:
        yield COVERAGE, f"{row['coverage']:.0%} of days covered"
    if row["shielding"]:
        principal, records = max(row["shielding"].items(), key=lambda item: item[1])
        if records > NEARLY_ALL * row["records_before"]:
            yield BLIND, f"{principal} reaches {records:,} of {row['records_before']:,} records"
    if row["throttles"]:
        yield THROTTLED, f"{row['throttles']:,} of {row['calls']:,} calls"
    for note in row["notes"]:
        if not note.startswith("usage is known"):  # COVERAGE says that
            yield NOTE, note
