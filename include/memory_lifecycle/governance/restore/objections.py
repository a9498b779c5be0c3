"""Why a record that was asked for along with others should stay where it is."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.overrides import Answers
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.keys import NEVER
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import CORRECTED, FORGOTTEN, REMOVALS, REVIEWED, Entry
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.scoring import Scoring, Texts, present_at
from memory_lifecycle.usage.totals import UsageCounter

BY_A_PERSON = {REVIEWED: "removed by a reviewer", FORGOTTEN: "forgotten on request", CORRECTED: "corrected"}
CONSOLIDATED = ("duplicate", "superseded", "merged", "distilled")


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
    usage, rows = counter.usage(now, "replay"), counter.index.keys.get_indexer(frame.key)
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
