"""Sums up a fleet's night: one row for all its members, and a line for each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import zip_longest
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.config import Fleet
from memory_lifecycle.config.fleet import customer_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.audit import failure
from memory_lifecycle.night.fleet.folder import FleetFolder
from memory_lifecycle.rules import some_of

MAX_MESSAGES, MAX_CHARACTERS = 20, 500
UNFINISHED = "its task stopped before this customer's night had ended"


class MemberLine(Struct, frozen=True, omit_defaults=True):
    """The columns of `runs` that the run page shows of a member."""

    outcome: str
    mode: str
    records_before: int = 0
    records_after: int = 0
    expired: int = 0
    pruned: int = 0
    consolidated: int = 0
    packed: int = 0
    unpacked: int = 0
    pending_reviews: int = 0
    accepted: dict[str, int] = {}
    to_expire: int = 0
    to_prune: int = 0
    problem: str | None = None  # its first
    code: str | None = None  # of that
    audit_head: str | None = None


class FleetNight(Struct, frozen=True):
    total: RunRow
    members: dict[str, MemberLine]
    unfit: int = 0  # records that are no tenant's

    @property
    def details(self) -> dict[str, object]:
        return {"members": self.members, "unfit": self.unfit}


def audit(deployment: Deployment, name: str, run: Run) -> FleetNight:
    folder, fleet = FleetFolder(deployment.lake, name, run), deployment.config.fleets[name]
    roster = folder.roster()
    outcomes, choice = folder.outcomes(roster, "score") | folder.outcomes(roster, "act"), folder.choice(roster)
    rows, lines = dict[str, RunRow](), dict[str, MemberLine]()
    for member in roster.members:
        outcome = outcomes.get(member)
        if not outcome or outcome.row or outcome.waits:
            settings = fleet.member(customer_name(member), "")
            rows[member] = row = (outcome and outcome.row) or failure(settings, run, RefusedError(UNFINISHED))
            figures = {column: getattr(row, column) for column in MemberLine.__struct_fields__[:-5]}
            figures |= {"to_expire": row.planned("expire"), "to_prune": row.planned("prune")}
            if row.problems:
                figures |= {"problem": row.problems[0][:MAX_CHARACTERS], "code": row.codes.get(row.problems[0])}
            lines[member] = MemberLine(**figures, audit_head=outcome.head if outcome else None)
    total = _total(fleet, run, rows)
    total.note("fleet", *roster.notes, *(choice.remarks if choice else []))
    if roster.error:
        total.outcome, total.failed_steps = "failed", ["discover", *total.failed_steps]
        total.fail("discover/failed", f"discover: {roster.error}")
    _pass_on(rows, attrgetter("problems"), total.fail)
    _pass_on(rows, attrgetter("notes"), total.note)
    return FleetNight(total, lines, roster.unfit)


def unaudited(fleet: Fleet, run: Run, error: Exception) -> FleetNight:
    return FleetNight(failure(fleet.member("", ""), run, error), {})


def _sums(rows: Collection[RunRow]) -> dict[str, Any]:
    """Of each column that counts something."""
    sums: dict[str, Any] = {}
    for column in msgspec.structs.fields(RunRow):
        values = map(attrgetter(column.name), rows)
        if column.type is int:
            sums[column.name] = sum(values)
        elif column.type == dict[str, int]:
            sums[column.name] = Counter()
            for counts in values:
                sums[column.name].update(counts)
    if acting := [row for row in rows if row.mode != "shadow"]:  # a shadow customer's are meant to stay
        sums["overdue"] = sum(row.overdue for row in acting)
    return sums | {"shielding": dict(sums["shielding"].most_common(5))}


def _longest(rows: Iterable[RunRow]) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for row in rows:
        seconds |= {step: max(took, seconds.get(step, 0)) for step, took in row.seconds.items()}
    return seconds


def _pooled(checks: list[dict[str, float]]) -> dict[str, float]:
    """Counts add up, and scores are the mean of all searches."""
    pooled = {name: sum(check[name] for check in checks) for name in set().union(*checks)}
    for name in pooled.keys() & {"record_score", "pack_score"}:
        pooled[name] = round(sum(check[name] * check["searches"] for check in checks) / max(1, pooled["searches"]), 3)
    return pooled


def _total(fleet: Fleet, run: Run, rows: Mapping[str, RunRow]) -> RunRow:
    """Counts add up. Coverage is the lowest, and the mode the boldest."""
    scored, modes = [row for row in rows.values() if row.decisions], {row.mode for row in rows.values()}
    return RunRow(
        **_sums(rows.values()),
        run_id=run.id,
        outcome="failed" if any(row.outcome == "failed" for row in rows.values()) else "success",
        mode=min(modes, key=["live", "soft", "shadow"].index, default=fleet.mode),
        scorer=fleet.scorer,
        policy_version=fleet.member("", "").policy_version,
        threshold=fleet.threshold,
        consolidate_below=fleet.consolidate_below,
        started_at=min((row.started_at for row in rows.values()), default=clock.now()),
        finished_at=clock.now(),
        failed_steps=sorted({step for row in rows.values() for step in row.failed_steps}),
        reconstructed=any(row.reconstructed for row in scored),
        coverage=min((row.coverage for row in scored), default=0.0),
        blind_share=sum(row.blind_share for row in scored) / max(1, len(scored)),
        histogram=[sum(bins) for bins in zip_longest(*(row.histogram for row in rows.values()), fillvalue=0)],
        seconds=_longest(rows.values()),
        pack_check=_pooled([row.pack_check for row in rows.values() if row.pack_check]),
    )


def _pass_on(rows: Mapping[str, RunRow], messages: Callable[[RunRow], list[str]], tell: Callable[..., None]) -> None:
    """Each kind of message once, as its first member has it, with the names of those that have the like."""
    alike = defaultdict[str, dict[str, str]](dict)
    for name, row in rows.items():
        for message in messages(row):
            alike[row.codes.get(message, "")].setdefault(name, message)
    for code, own in sorted(alike.items(), key=lambda item: -len(item[1]))[:MAX_MESSAGES]:
        tell(code, f"{next(iter(own.values()))} ({some_of(list(own))})")
    if len(alike) > MAX_MESSAGES:
        tell("more", f"and {len(alike) - MAX_MESSAGES:,} more, in `runs`")
