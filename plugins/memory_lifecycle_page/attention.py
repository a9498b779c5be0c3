"""Which tenants need a person, why, and where that person should go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memory_lifecycle.model.rows import by_reason
from memory_lifecycle.rules import plural
from memory_lifecycle_page import NIGHTLY, Report, Row, addresses

MIN_COVERAGE, MOST_AT_STAKE = 0.9, 6
NEARLY_ALL = 0.9  # an agent reaches only its active users; a caller that reaches more is likely a dashboard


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
    "Their days keep records. Fix the file or the permission, then clear the task.",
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
        "An erasure was not followed up, or old copies were not destroyed",
        "Fix the cause, then clear the task.",
        ("Erasures", "erasures"),
    ),
    "inventory": Concern("failed", "The memory could not be listed", "Fix the cause, then clear the task.", DOCTOR),
    "score": Concern("failed", "Scoring failed", "Nothing was changed. Fix the cause and clear from `inventory`."),
    "choose": Concern("failed", "The plan was stopped", "Nothing was changed. Fix the cause, then clear the task."),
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
OVER_LIMIT = "Look at what would go. If it is expected, approve it."
BY_CODE = {
    "over_limit": Concern("failed", "The plan is over its limit", OVER_LIMIT, ("Its question", "review")),
    "fleet_limit": Concern("failed", "The fleet's plan is over its limit", OVER_LIMIT),
    "config": Concern("failed", "The config needs attention", "Once it is settled, clear the run's failed tasks."),
    "leftovers": Concern(
        "failed", "An erasure waits for a person", "Ask for it again, and decide.", ("Erasures", "erasures")
    ),
    "models": BY_STEP["consolidate"],
    "embeddings": BY_STEP["consolidate"],
    "probe_broken": BY_STEP["probe"],
    "probe_untried": BY_STEP["probe"],
}
OVERDUE = Concern("check", "Records are past their retention", "The next night tries again.", ("See why", "audit"))
REVIEWS = Concern(
    "check", "Questions wait for a person", "Until one is answered, what it asks about stays.", ("Answer", "review")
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
    """Failures first, each with the tenants that share it. `causes` has what each failed task said, in their order."""
    found, rows = defaultdict[Concern, list[Case]](list), report["tenants"]
    for task, cause in causes.items():
        if not rows.get(task.partition(".")[0], {}).get("problems"):
            found[LOGS if task == "catch_up" else RUN].append(Case(task, cause, [_task_link(report, task)]))
    if not found and report["problems"]:  # a backfill has taken the run's tasks over
        found[RUN] = [Case("", problem, []) for problem in report["problems"]]
    for name, row in rows.items():
        for concern, detail in concerns_of(row):
            found[concern].append(_case(report, causes, name, concern, detail, row.get("codes", {}).get(detail, "")))
    return dict(sorted(found.items(), key=lambda item: (item[0].level != "failed", item[0].title)))


def failures_of(report: Report, causes: Mapping[str, str], line: Row) -> dict[Concern, list[Case]]:
    """Of one tenant, or of one customer of a fleet."""
    problems = line.get("problems") or filter(None, [line.get("problem")])
    codes = {problem: line.get("code") or line.get("codes", {}).get(problem, "") for problem in problems}
    return {_concern(code): [_case(report, causes, line["name"], _concern(code), p, code)] for p, code in codes.items()}


def concerns_of(row: Row) -> Iterator[tuple[Concern, str]]:
    codes = row.get("codes", {})
    for problem in row["problems"]:
        yield _concern(codes.get(problem, "")), problem
    if row["overdue"] and row["mode"] != "shadow" and not row["problems"]:
        yield OVERDUE, f"{row['overdue']:,} overdue"
    if row["pending_reviews"]:
        yield REVIEWS, f"{row['pending_reviews']:,} waiting"
    if "no_trail" not in codes.values() and row["decisions"] and round(row["coverage"], 9) < MIN_COVERAGE:
        yield COVERAGE, f"{row['coverage']:.0%} of days covered"
    if row["shielding"]:
        principal, records = max(row["shielding"].items(), key=lambda item: item[1])
        if records > NEARLY_ALL * row["records_before"]:
            yield BLIND, f"{principal} reaches {records:,} of {plural(row['records_before'], 'record')}"
    if row["throttles"]:
        yield THROTTLED, f"{row['throttles']:,} of {plural(row['calls'], 'call')}"
    yield from ((NOTE, note) for note in row["notes"] if codes.get(note) != "coverage")


def _concern(code: str) -> Concern:
    step, _, kind = code.rpartition("/")
    return BY_CODE.get(kind) or BY_STEP.get(step, AUDIT)


def _case(report: Report, causes: Mapping[str, str], name: str, concern: Concern, detail: str, code: str) -> Case:
    fleet, run = report.get("fleets", {}).get(name), {"run": report["run_id"], "day": report["date"]}
    links = _would_lose(report, name, code) if code.endswith("_limit") else []
    if concern.level == "failed" and not links:
        links.append(_task_link(report, _failed_task(name, code.rpartition("/")[0], causes)))
        members = [member for member, line in (fleet or {}).get("members", {}).items() if line.get("code") == code]
        links += [(member, addresses.page("tenant", tenant=member)) for member in members[:3]]
    if concern.page:
        words, path = concern.page
        tenant = None if fleet and concern.page != DOCTOR else name
        links.append((words, addresses.page(path, tenant=tenant, **(run if tenant and path == "audit" else {}))))
    return Case(name, detail, links)


def _would_lose(report: Report, name: str, code: str) -> list[tuple[str, str]]:
    """Who has most at stake comes first."""
    lines = {member: line for fleet in report.get("fleets", {}).values() for member, line in fleet["members"].items()}
    planned = Counter[tuple[str, str]]()
    for member, line in lines.items():
        if name in (member, member.partition(".")[0]) and line.get("code") == code:
            planned.update({(member, decision): line.get(f"to_{decision}", 0) for decision in ("expire", "prune")})
    if not planned and name in report["tenants"]:
        for (decision, _), kinds in by_reason(report["tenants"][name]["decisions"]).items():
            planned[name, decision] += kinds.total() if decision in ("expire", "prune") else 0
    run = {"run": report["run_id"], "day": report["date"]}
    return [
        (f"{own}: {count:,} to {decision}", addresses.page("records", tenant=own, decision=decision, **run))
        for (own, decision), count in (+planned).most_common(MOST_AT_STAKE)
    ]


def _failed_task(name: str, step: str, causes: Mapping[str, str]) -> str:
    """The step's own, or else the first of its group, since clearing a later one would change nothing."""
    group = name.partition(".")[0]
    failed = [task for task in causes if task.startswith(f"{group}.")]
    return f"{group}.{step}" if f"{group}.{step}" in failed or (step and not failed) else [*failed, f"{group}.audit"][0]


def _task_link(report: Report, task: str) -> tuple[str, str]:
    return "Open the task", addresses.in_airflow(NIGHTLY, report["run_id"], task)
