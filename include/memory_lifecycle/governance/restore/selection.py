"""Which removed records a person has asked for, and the runs that they can choose from."""

from collections.abc import Sequence
from datetime import date, datetime

import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.catalog.ownership import Owner
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.rows import MOVED, UNMERGED, VANISHED, Entry

REMOVED = (pc.field("status") == "done") & pc.field("action").isin(["archive", "delete"])


class Selection(Struct, frozen=True, kw_only=True):
    """Either `records`, or all that meets each of `actor`, `runs` and `since`."""

    records: Sequence[str] = ()
    actor: str | None = None
    runs: Sequence[str] = ()
    since: date | None = None
    only_kept: bool = False  # by today's policy
    by_probe: bool = False  # no person asks, so what a person has removed stays out


class RemovingRun(Struct, frozen=True):
    run_id: str
    at: datetime
    policy_version: str
    archived: int
    deleted: int
    reasons: dict[str, int]


def selected(tables: Tables, selection: Selection) -> list[Entry]:
    if bool(selection.records) == (selection.actor is not None or bool(selection.runs or selection.since)):
        raise UsageError("name records; or else an actor, runs or a date")
    wanted = pc.field("gone").is_valid() & pc.field("erased").is_null() & (pc.field("gone_reason") != UNMERGED)
    if names := {name.strip() for name in selection.records}:
        entries = tables.catalog().entries(wanted & among("record_id", names))
        if unknown := len(names) - len(entries):
            which = "that record is not one" if len(names) == 1 else f"{unknown} of those records are not ones"
            raise UsageError(f"{which} that this tenant has removed; `explain` says what became of a record")
        return entries
    wanted &= ~pc.field("gone_reason").isin([VANISHED, MOVED]) | pc.field("archive").is_valid()
    if selection.actor is not None:
        wanted &= among("record_id", may_be_of(tables, checked_actor(selection.actor)))
    if selection.since:
        wanted &= pc.field("gone") >= clock.midnight(selection.since)
    if runs := {name.strip() for name in selection.runs}:
        removals = tables.actions.during(where=REMOVED & among("run_id", runs))
        if idle := runs.difference(pc.unique(removals["run_id"]).to_pylist()):
            raise UsageError(f"run {min(idle)!r} removed nothing; `restore --list-runs` shows those that did")
        wanted &= among("record_id", removals["record_id"].to_pylist())
    if not (entries := tables.catalog().entries(wanted)):
        raise UsageError("no archived record matches")
    return entries


def may_be_of(tables: Tables, actor: str) -> list[str]:
    named = pc.match_substring(pc.field("namespace"), actor) | pc.match_substring(pc.field("claimants"), actor)
    where = (pc.field("actor") == actor) | named
    batches = tables.catalog().batches(["record_id", "namespace", "actor", "claimants"])
    rows = (row for batch in batches for row in batch.filter(where).to_pandas().fillna("").itertuples())
    return [r.record_id for r in rows if actor in {r.actor, *Owner(r.actor or None, r.claimants).possible(r.namespace)}]


def removing_runs(tables: Tables, since: date) -> list[RemovingRun]:
    """Oldest first."""
    rows = tables.actions.during(since, where=REMOVED).select(["run_id", "at", "policy_version", "action", "reason"])
    return [
        RemovingRun(
            run_id,
            own["at"].iloc[0].to_pydatetime(),
            own.policy_version.iloc[-1],
            int((own.action == "archive").sum()),
            int((own.action == "delete").sum()),
            own.reason.value_counts().to_dict(),
        )
        for run_id, own in rows.to_pandas().groupby("run_id", sort=False)
    ]
