"""A statement of how a period went, and of what is overdue now. It holds no text, namespace or user id."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.analysis.audit import nights
from memory_lifecycle.analysis.audit.verify import Verification
from memory_lifecycle.catalog.overrides import Answers, Holds, all_holds
from memory_lifecycle.catalog.packs import IS_PACK, LIVE
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import REPAIR
from memory_lifecycle.lake.audit import OF_PACKING, REMOVED
from memory_lifecycle.lake.erasures import Erasure
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy.decisions import TTLS, Ttls, shortest
from memory_lifecycle.policy.scorers import days_since
from memory_lifecycle.policy.scoring import with_traits
from memory_lifecycle.rules import applying, plural

RESTORED = (pc.field("action") == "restore") & (pc.field("status") == "done") & ~OF_PACKING
STAYS = {
    "legal_hold": "under a legal hold",
    "grace": "recently restored, or kept by a reviewer",
    "shadow_mode": "shadow mode removes nothing",
    "not_removed": "no night has managed to remove them",
}


class Overdue(Struct, frozen=True):
    tenant: str
    record_id: str
    kind: str
    due: date
    days: int
    why: str  # one of `STAYS`


def overdue(tables: Tables) -> Iterator[Overdue]:
    """As of the last inventory's records, and today's date."""
    tenant, now = tables.settings, clock.now()
    holds, answers, ttls = Holds(tables, now), Answers(tables, now), Ttls(tables.catalog(), tenant)
    for batch in tables.catalog().batches():
        entries = with_traits(batch.filter(LIVE & ~IS_PACK).to_pandas(), tenant)
        late = days_since(entries.origin, now) - shortest(ttls.join(entries))
        entries = answers.join(entries.assign(late=late)[late > 0])
        why = np.select(
            [holds.cover(entries), days_since(entries.spared_at, now) < tenant.grace_days],
            ["legal_hold", "grace"],
            "shadow_mode" if tenant.mode == "shadow" else "not_removed",
        )
        for row in entries.assign(why=why).itertuples():
            due = (now - row.late * clock.DAY).date()
            yield Overdue(tables.name, row.record_id, row.kind, due, int(row.late), row.why)


class Lateness(Struct, frozen=True):
    record_id: str
    due: datetime
    removed: datetime
    days: float


class HoldTimes(Struct, frozen=True):
    id: str
    scope: str
    placed: datetime
    ended: datetime | None  # released or expired; None while it is in force


class ErasureTimes(Struct, frozen=True):
    id: str
    state: str  # completed, no_match, open, or lost from the register
    requested: datetime
    completed: datetime | None
    hours: float  # to its completion, or so far


class Attestation(Struct, frozen=True, kw_only=True):
    tenant: str
    first: date
    last: date
    issued_at: datetime
    nights_run: int
    nights_missed: list[date]
    nights_failed: list[date]  # the day's last run ended red
    modes: dict[str, int]  # runs, by mode
    policy_versions: list[str]
    removals: dict[str, int]  # by reason
    latest_removal: Lateness | None  # of those by a TTL, the one that came longest after it was due
    overdue: dict[str, int]  # now, by why they stay
    most_overdue_days: int
    holds: list[HoldTimes]
    erasures: list[ErasureTimes]
    chain: Verification
    exceptions: list[str]  # none: the period is clean
    restores: int
    first_night: date | None  # nothing is attested of the time before it
    retention: dict[str, dict[str, int | None]]  # by policy: the days of each kind, of labels, and of archive copies


def attest(tables: Tables, first: date, last: date, chain: Verification) -> Attestation:
    period = nights.period(tables, first, last)
    removals = tables.actions.during(first, last, REMOVED)
    packs = tables.catalog().columns("record_id", "lines", where=IS_PACK).record_id
    removals = removals.filter(~among("record_id", packs))
    failed = sorted(day for day, row in {n.date: n.row for n in period.nights}.items() if row.outcome == "failed")
    with tables.damage.tolerated():
        register = tables.erasures.all()
    erasures, late = list(_erasures(tables, register, first, last)), list(overdue(tables))
    is_current = tables.registry.has_nights(tables.name) and last >= clock.today() - clock.DAY
    staleness = nights.staleness(tables) if is_current else None
    flaws = {
        f"{plural(len(failed), 'night')} failed: {nights.spans(failed)}": failed,
        str(staleness): staleness,
    }
    flawed = [*_past_retention(tables, late, last), *_unfinished(erasures)]
    versions = list(dict.fromkeys(night.row.policy_version for night in period.nights))
    return Attestation(
        tenant=tables.name,
        first=first,
        last=last,
        issued_at=clock.now(),
        nights_run=len({night.date for night in period.nights if "inventory" not in night.row.failed_steps}),
        nights_missed=period.missed,
        nights_failed=failed,
        modes=dict(Counter(night.row.mode for night in period.nights)),
        policy_versions=versions,
        removals={count["values"]: count["counts"] for count in pc.value_counts(removals["reason"]).to_pylist()},
        latest_removal=max(_latest(tables, removals), key=lambda found: found.days, default=None),
        overdue=dict(Counter(record.why for record in late)),
        most_overdue_days=max((record.days for record in late), default=0),
        holds=list(_holds(tables, register, first, last)),
        erasures=erasures,
        chain=chain,
        exceptions=[*period.problems(), *applying(flaws), *flawed, *map(str, chain.findings)],
        first_night=tables.runs.first_day(),
        restores=len(tables.actions.during(first, last, RESTORED)),
        retention={version: _retention(tables.policies.get(version)) for version in versions},
    )


def _past_retention(tables: Tables, late: list[Overdue], last: date) -> Iterator[str]:
    """A hold outranks retention, and a record that has fallen due since the last night has had no chance to go."""
    listed = (tables.catalog().header.last_inventory or clock.now()).date()
    counts = Counter(own.why for own in late if own.why != "legal_hold" and own.due < listed and own.due <= last)
    for why, count in counts.items():
        yield f"{plural(count, 'record is', 'records are')} past retention, and still there: {STAYS[why]}"


def _unfinished(erasures: list[ErasureTimes]) -> Iterator[str]:
    states = {
        "open": "not complete",
        "no_match": "without effect, since the id matched nobody",
        "lost": f"missing from the register, so {REPAIR}",
    }
    for state, words in states.items():
        if names := [erasure.id for erasure in erasures if erasure.state == state]:
            yield f"{plural(len(names), 'erasure is', 'erasures are')} {words}: {', '.join(names)}"


def _retention(policy: Tenant) -> dict[str, int | None]:
    labels = {"sensitive": policy.sensitive_ttl_days, "volatile": policy.volatile_ttl_days}
    return {kind: own.ttl_days for kind, own in policy.kinds.items()} | labels | {"archive": policy.archive_days}


def _latest(tables: Tables, removals: pa.Table) -> Iterator[Lateness]:
    """For each policy and TTL. The time that a hold or a grace period kept the record counts."""
    rows = removals.filter(pc.field("reason").isin(TTLS)).select(["record_id", "reason", "policy_version", "at"])
    known = among("record_id", rows["record_id"].to_pylist())
    entries = tables.catalog().columns("record_id", "kind", "origin", "restored", "restored_in_bulk", where=known)
    frame = rows.to_pandas().merge(entries).assign(sensitive=True, volatile=True)
    for (version, reason), group in frame.groupby(["policy_version", "reason"]):
        days = Ttls(tables.catalog(), tables.policies.get(version)).join(group)[reason]
        late = ((group["at"] - group.origin) / clock.DAY - days).dropna()
        if len(late):
            row, removed = group.loc[late.idxmax()], group["at"][late.idxmax()].to_pydatetime()
            yield Lateness(row.record_id, removed - late.max() * clock.DAY, removed, round(float(late.max()), 1))


def _holds(tables: Tables, erasures: list[Erasure], first: date, last: date) -> Iterator[HoldTimes]:
    """Those in force at any time of the period. The register loses an ended one when its user is erased."""
    rows = tables.actions.where(pc.field("action").isin(["hold", "release"]))
    released = {row.detail: row.at for row in rows if row.action == "release"}
    found = {str(r.detail): (r.reason, r.at, released.get(r.detail)) for r in rows if r.action == "hold"}
    registered = {hold.id: hold for hold in all_holds(tables)}
    for hold in registered.values():
        ends = [end for end in (hold.released, hold.expires) if end and end <= clock.now()]
        found[hold.id] = hold.scope, hold.at, min(ends, default=None)
    erased = {e.subject: e.completed or e.at for e in erasures}
    for row in (row for row in rows if row.action == "hold" and row.detail not in {*registered, *released}):
        found[str(row.detail)] = row.reason, row.at, erased.get(row.subject or "", row.at)  # it had expired by then
    for name, (scope, placed, ended) in found.items():
        if placed.date() <= last and not (ended and ended.date() < first):
            yield HoldTimes(name, scope, placed, ended)


def _erasures(tables: Tables, register: list[Erasure], first: date, last: date) -> Iterator[ErasureTimes]:
    """Those requested, completed or open in the period. Nothing sweeps or enforces one that the register has lost."""
    complete = pa.array([erasure.id for erasure in register if erasure.completed], pa.string())
    erasure_id = pc.list_element(pc.split_pattern(pc.field("detail"), ":"), 0)
    rows = tables.actions.where((pc.field("action") == "erasure") & ~erasure_id.isin(complete))
    began, ended = (
        {str(row.detail).partition(":")[0]: row.at for row in rows if row.reason in stages}
        for stages in (["requested"], ["completed", "no_match"])
    )
    found = {name: ("lost", at, ended.get(name)) for name, at in began.items()}
    for erasure in register:
        end = erasure.completed or (ended.get(erasure.id) if erasure.finished else None)
        state = "open" if not end else "completed" if erasure.matched else "no_match"
        found[erasure.id] = state, erasure.first_requested, end
    for name, (state, requested, completed) in sorted(found.items(), key=lambda own: own[1][1]):
        if requested.date() <= last and not (completed and completed.date() < first):
            hours = ((completed or clock.now()) - requested).total_seconds() / 3600
            yield ErasureTimes(name, state, requested, completed, round(hours, 1))
