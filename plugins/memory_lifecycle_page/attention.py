"""Which tenants need a person, why, and where that person should go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memory_lifecycle_page import NIGHTLY, Report, Row, addresses

MIN_COVERAGE = 0.9
NEARLY_ALL = 0.9  # an agent reaches only its active users; a caller that reaches more is likely a dashboard
UNREPORTED = "stopped before it could report"
SHARD_OF = {"discover": "discover", **dict.fromkeys(("sweep", "inventory", "score"), "score[]")}


@dataclass(frozen=True)
class Concern:
    level: str  # failed or check
    title: str
    advice: str
    page: tuple[str, str] | None = None  # the words and the path of a link for each tenant


class Case(NamedTuple):
    name: str
    detail: str
    links: list[tuple[str, str]]  # the words and the address of each


DOCTOR = ("Check the set-up", "jobs/doctor")
RUN = Concern("failed", "The run has a failed task", "Fix the cause, then clear the task.")
LOGS = Concern(
    "failed",
    "Some logs could not be read",
    "Their days keep records. Fix the file or the permission, then clear the task or use `ingest`.",
)
REMOVAL = Concern(
    "failed", "Some records were not removed", "Clear the task; the next night also retries.", ("See which", "audit")
)
AUDIT = Concern("failed", "The audit found a problem", "The other tenants went on.")
BY_STEP = {
    "discover": Concern(
        "failed", "A fleet's customers could not be listed", "Known ones went on. Fix the cause and clear the task."
    ),
    "sweep": Concern(
        "failed",
        "An erasure or a lapse was not followed up",
        "Fix the cause, then clear the task.",
        ("Erasures", "erasures"),
    ),
    "inventory": Concern("failed", "The memory could not be listed", "Fix the cause, then clear the task.", DOCTOR),
    "score": Concern("failed", "Scoring failed", "Nothing was changed. Fix the cause and clear from `inventory`."),
    "choose": Concern(
        "failed",
        "The plan was stopped",
        "Nothing was changed. If the removals are expected, approve them.",
        ("Its question", "review"),
    ),
    "consolidate": Concern("failed", "Consolidation failed", "Its records wait, and none is pruned.", DOCTOR),
    "probe": Concern(
        "failed",
        "A probe broke, or could not be tried",
        "A probe is a search that must go on finding its answer. Read the stories of its records, and mend the policy.",
        ("What was done", "audit"),
    ),
    "pack": Concern("failed", "Packing failed", "No record is lost. Fix the cause, then clear the task.", DOCTOR),
    "unpack": Concern("failed", "Unpacking failed", "The packs stay. Fix the cause, then clear the task.", DOCTOR),
    **dict.fromkeys(("expire", "archive", "delete"), REMOVAL),
}
OVERDUE = Concern("check", "Records are past their TTL", "The next night tries again.", ("See why", "audit"))
REVIEWS = Concern(
    "check", "Questions wait for a person", "Until one is answered, its record stays.", ("Answer", "review")
)
COVERAGE = Concern(
    "check",
    "Usage is partly unknown",
    "A day is covered if its logs were read whole. Below 90% nothing is pruned by score. A new trail needs time.",
    DOCTOR,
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


def concerns(report: Report, causes: Mapping[str, str]) -> dict[Concern, list[Case]]:
    """Failures first, each with the tenants that share it. `causes` has what each failed task said."""
    found: dict[Concern, list[Case]] = {}

    def task_link(task: str) -> tuple[str, str]:
        return "Open the task", addresses.in_airflow(NIGHTLY, report["run_id"], task)

    for problem in report["problems"]:
        task = problem.partition(" ")[0]
        case = Case(task, causes.get(task, "failed; see its log"), [task_link(task)])
        found.setdefault(LOGS if task == "catch_up" else RUN, []).append(case)
    for name, row in report["tenants"].items():
        is_fleet = name in report.get("fleets", {})
        for concern, detail in concerns_of(row):
            step = detail.partition(":")[0] if concern in BY_STEP.values() else "audit"
            task = f"{name}.{SHARD_OF.get(step, 'act[]') if is_fleet and step != 'audit' else step}"
            links = [task_link(task)] if concern.level == "failed" else []
            if concern.page:
                words, path = concern.page
                tenant = None if is_fleet and concern.page != DOCTOR else name
                run = {"run": report["run_id"], "day": report["date"]} if tenant and path == "audit" else {}
                links.append((words, addresses.page(path, tenant=tenant, **run)))
            detail = detail.replace(UNREPORTED, causes.get(task, UNREPORTED))
            found.setdefault(concern, []).append(Case(name, detail, links))
    return dict(sorted(found.items(), key=lambda item: (item[0].level != "failed", item[0].title)))


def concerns_of(row: Row) -> Iterator[tuple[Concern, str]]:
    for problem in row["problems"]:
        yield BY_STEP.get(problem.partition(":")[0], AUDIT), problem
    if row["overdue"] and row["mode"] != "shadow" and not row["problems"]:
        yield OVERDUE, f"{row['overdue']:,} overdue"
    if row["pending_reviews"]:
        yield REVIEWS, f"{row['pending_reviews']:,} waiting"
    has_trail = not any(note.startswith("there is no trail") for note in row["notes"])
    if has_trail and row["decisions"] and round(row["coverage"], 9) < MIN_COVERAGE:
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
