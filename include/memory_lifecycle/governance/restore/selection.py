"""Which removed records a person has asked for, and why some of them should stay out."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import chain

import pandas as pd
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.catalog.lineage import CONSOLIDATED, Lineage
from memory_lifecycle.catalog.overrides import Answers
from memory_lifecycle.catalog.ownership import Owner
from memory_lifecycle.catalog.packs import IS_PACK
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake import audit, parquet
from memory_lifecycle.lake.keys import NEVER
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.rows import (
    ABSORBED,
    CORRECTED,
    FORGOTTEN,
    MOVED,
    REMOVALS,
    REVIEWED,
    UNMERGED,
    UNPACKED,
    VANISHED,
    Entry,
)
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.scoring import Scoring, Texts, present_at
from memory_lifecycle.usage.totals import UsageCounter

REMOVED = audit.REMOVED & (pc.field("action") != "erase")
BY_A_PERSON = {REVIEWED: "removed by a reviewer", FORGOTTEN: "forgotten on request", CORRECTED: "corrected"}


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
    wanted &= ~IS_PACK
    if names := {name.strip() for name in selection.records}:
        entries = tables.catalog().entries(wanted & among("record_id", names))
        if unknown := len(names) - len(entries):
            which = "that record is not one" if len(names) == 1 else f"{unknown} of those records are not ones"
            raise UsageError(
                f"{which} that this tenant has removed; `memory-lifecycle explain` says what became of a record"
            )
        return entries
    wanted &= ~pc.field("gone_reason").isin([VANISHED, MOVED]) | pc.field("archive").is_valid()
    wanted &= ~pc.field("gone_reason").isin([UNPACKED, ABSORBED])  # their words are in the store
    if selection.actor is not None:
        wanted &= among("record_id", may_be_of(tables, checked_actor(selection.actor)))
    if selection.since:
        wanted &= pc.field("gone") >= clock.midnight(selection.since)
    if runs := {name.strip() for name in selection.runs}:
        removals = tables.actions.where(REMOVED & among("run_id", runs))
        if idle := runs - {row.run_id for row in removals}:
            raise UsageError(
                f"run {min(idle)!r} removed nothing; `memory-lifecycle restore --list-runs` shows those that did"
            )
        wanted &= among("record_id", [row.record_id for row in removals])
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


def by_people(tables: Tables, lineage: Lineage, entries: Sequence[Entry]) -> dict[str, str]:
    """By id: a person has removed the record, its text under another id, what it became or what it was made from."""
    if not entries:
        return {}
    removed = _still_out(tables)
    by_id = {name: reason for name, (reason, _) in removed.items()}
    by_content = {content: reason for reason, content in removed.values()}
    # A TTL can take a record before the reviewer's answer does.
    answered = Answers(tables, clock.now()).join(parquet.to_table(Entry, entries).to_pandas())
    by_id = dict.fromkeys(answered.record_id[answered.condemned], REVIEWED) | by_id
    unwanted = among("content_hash", [content for content, reason in by_content.items() if reason != CORRECTED])
    tainted = lineage.carriers(tables.catalog().columns("record_id", "content_hash", where=unwanted).record_id)
    found = {}
    for entry in entries:
        later = (by_id[name] for name in lineage.carriers([entry.record_id]) if name in by_id)
        if own := by_id.get(entry.record_id):
            found[entry.record_id] = f"it was {BY_A_PERSON[own]}"
        elif reason := by_content.get(entry.content_hash) or next(later, None):
            found[entry.record_id] = f"what it says was {BY_A_PERSON[reason]}, under another id"
        elif entry.record_id in tainted:
            found[entry.record_id] = "it was made from a record that a person has removed"
    return found


def _still_out(tables: Tables) -> dict[str, tuple[str, str | None]]:
    """By id, reason and content. `actions` outlasts a catalog from a backup, and the catalog follows a handover."""
    still_out = pc.field("gone_reason").isin(list(BY_A_PERSON)) & pc.field("restored_as").is_null()
    rows = tables.catalog().columns("record_id", "content_hash", "gone_reason", "restored_as", where=still_out)
    found = {row.record_id: (row.gone_reason, row.content_hash) for row in rows.itertuples()}
    removals = pc.field("action").isin(REMOVALS) & pc.field("reason").isin(list(BY_A_PERSON))
    deeds = (removals | pc.field("action").isin(["forget", "restore"])) & (pc.field("status") == "done")
    for row in tables.actions.where(deeds):
        if row.action == "restore":
            found.pop(row.consolidated_from[0], None)
        else:
            found[row.record_id] = FORGOTTEN if row.action == "forget" else row.reason, row.content_hash
    return found


def by_policy(tables: Tables, entries: Sequence[Entry]) -> dict[str, str]:
    """By id: today's settings would remove it again. Its time in the archive does not count as idle."""
    if not entries:
        return {}
    now, tenant, frame = clock.now(), tables.settings, parquet.to_table(Entry, entries).to_pandas()
    counter = UsageCounter(tables, tenant, tables.catalog())
    if counter.lost:
        raise counter.lost
    usage, rows = counter.usage(now, "replay"), counter.index.keys.find(frame.key)
    away = (now - frame.gone).dt.total_seconds().clip(lower=0).to_numpy("uint32")
    for tally in (usage.total.reads, usage.total.blind):
        tally.last[rows] += away * (tally.last[rows] != NEVER)
    days = sorted(set(frame.gone.dt.date)) if text_signals.are_wanted(tenant) else []
    measured = chain([text_signals.NO_SIGNALS], (text_signals.stored(tables, day) for day in days))
    signals = pd.concat(part[part.index.isin(frame.key)] for part in measured).groupby(level=0).last()
    scoring = Scoring(tables, now, usage, Texts(signals, worth.stored(tables)))
    scoring.weigh(chain([frame], (batch.to_pandas() for batch in present_at(tables.catalog(), now))))
    decided = scoring.decide(frame)
    going = decided[decided.decision.isin(["expire", "prune"])]
    found = {row.record_id: f"today's policy removes it too (`{row.reason}`)" for row in going.itertuples()}
    consolidated = [e.record_id for e in entries if e.gone_reason in CONSOLIDATED and tenant.consolidation.enabled]
    return dict.fromkeys(consolidated, "it was consolidated, and consolidation is still on") | found
