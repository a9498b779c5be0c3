"""One record's life, gathered from the lake alone."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta

import pandas as pd
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import Answers, Holds, all_holds
from memory_lifecycle.catalog.packs import lines_of
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import is_live, partition
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import OVER_BUDGET, PRUNED, REASONS, UNPACKED, Action, Entry, Score
from memory_lifecycle.policy import scorers
from memory_lifecycle.policy.decisions import Removal, Ttls, forecast
from memory_lifecycle.policy.scoring import with_holdout, with_traits


class Life(Struct, frozen=True, kw_only=True):
    record: Entry
    mode: str
    score: Score | None  # the last one
    scores_dropped: bool  # a night scored it, and `scores` no longer has that day
    scorer: str | None
    threshold: float | None
    terms: dict[str, float]
    actions: list[Action]
    holds: list[Hold]
    replaces: list[Entry]
    lines: list[str]  # of a pack: the records that are in it
    archive: str | None
    recoverable_until: date | None
    forecast: list[Removal]


def explain(tables: Tables, record_id: str) -> Life:
    tenant, catalog = tables.settings, tables.catalog()
    if not (found := catalog.entries(pc.field("record_id") == record_id)):
        raise UsageError(f"tenant {tables.name} has no record {record_id!r}; a new one is known after the next night")
    entry, frame = found[0], parquet.to_table(Entry, found).to_pandas()
    score, is_live = _last_score(tables, entry)
    policy = score and tables.policies.get(score.policy_version)
    signals = parquet.to_table(Score, [score] if score else []).to_pandas()
    terms = (
        scorers.terms(scorers.with_ages(signals, score.as_of), policy) if score and policy and policy.weights else {}
    )
    holds = [h for h in all_holds(tables) if Holds(tables, clock.now(), h).cover_by_register(frame).any()]
    replaces = catalog.entries((pc.field("heir") == record_id) | (pc.field("restored_as") == record_id))
    copy = entry.archive and entry.gone
    return Life(
        record=entry,
        mode=tenant.mode,
        score=score,
        scores_dropped=not is_live and _had_live_score(tables, entry),
        scorer=policy.scorer if policy else None,
        threshold=policy.threshold if policy else None,
        terms={name: float(term.iloc[0]) for name, term in terms.items()},
        actions=tables.actions.where(pc.field("record_id") == record_id),
        holds=holds,
        replaces=replaces,
        lines=[line.record_id for line in lines_of(catalog, [record_id])[record_id]] if entry.lines else [],
        archive=entry.archive and tables.archive.folder.url(entry.archive),
        recoverable_until=(copy + timedelta(days=tables.copy_days)).date() if copy else None,
        forecast=[] if entry.gone or entry.lines else _forecast(tables, frame, signals, holds),
    )


def outlook(life: Life) -> Iterator[str]:
    """What will become of a record that is in the store."""
    record = life.record
    if record.lines:
        yield f"It is a pack, which stands word for word for these records: {', '.join(life.lines) or 'none yet'}."
        return
    if record.packed:
        yield f"Its user is away, so since {record.packed:%Y-%m-%d} it is a line of the pack {record.pack}."
    yield "It is in the store." + (" Shadow mode removes nothing; in another mode:" if life.mode == "shadow" else "")
    for removal in life.forecast:
        when = "Unless it is read" if removal.reason in PRUNED else "However it is used"
        when = "If it is not used again and usage stays known" if removal.reason == "low_score" else when
        yield f"{when}, it is due for removal on {removal.date}: {REASONS[removal.reason]} by then."
    if not life.forecast:
        yield "If nothing changes, it is not removed." if life.score else "No TTL applies to it."
    if life.scorer == "value":
        yield "Time alone does not lower its score; its user's searches can, by passing it over."


def departure(entry: Entry) -> str:
    return "It got a new id" if entry.gone_reason == UNPACKED and not entry.lines else "It left the store"


def way_back(entry: Entry) -> str:
    """Of a record that has `restored_as`."""
    return UNPACKED if entry.gone_reason == UNPACKED else "restored"


def last_scores(tables: Tables, record_ids: Collection[str]) -> dict[str, Score]:
    """From the last live night's scores."""
    paths = filter(is_live, tables.scores.newest_first())
    batches = tables.scores.open(path).batches() if record_ids and (path := next(paths, None)) else ()
    wanted = among("record_id", record_ids)
    return {score.record_id: score for batch in batches for score in parquet.to_rows(Score, batch.filter(wanted))}


def _last_score(tables: Tables, entry: Entry) -> tuple[Score | None, bool]:
    """A live night's if there is one, and whether it is. Only its life's days are read, the last first."""
    table = tables.scores
    first, last = entry.created.date() - clock.DAY, (entry.gone or clock.now()).date()
    for source in ("live", "replay"):
        for path in (path for path in table.newest_first(first, last) if f"/source={source}/" in path):
            for batch in table.open(path).batches():
                if rows := parquet.to_rows(Score, batch.filter(pc.field("record_id") == entry.record_id)):
                    return rows[0], source == "live"
    return None, False


def _had_live_score(tables: Tables, entry: Entry) -> bool:
    runs = tables.runs
    for day in runs.table.days(entry.first_seen.date(), (entry.gone or clock.now()).date()):
        has_scored = any(row.decisions and row.finished_at >= entry.first_seen for _, row in runs.by_day(day, day))
        if has_scored and not tables.scores.paths(partition(day, "live")):
            return True
    return False


def _forecast(tables: Tables, entry: pd.DataFrame, signals: pd.DataFrame, holds: list[Hold]) -> list[Removal]:
    now, tenant = clock.now(), tables.settings
    unread = {
        "access_count": 0,
        "recent_accesses": 0,
        "last_accessed_at": entry.gone,
        "density": 0.0,
        "redundancy": 0.0,
        "last_read_at": entry.gone,
        "specificity": 1.0,
        "junk": False,
        **dict.fromkeys(["reads", "uses", "activation", "missed_days"], 0),
    }
    usage = {name: signals[name] for name in unread} if len(signals) else unread
    over_budget = bool(tenant.max_records_per_user) and (signals.reason == OVER_BUDGET).any()
    record = with_holdout(with_traits(entry, tenant), tenant).assign(**usage, over_budget=over_budget, would_prune=None)
    record["maybe_read_at"] = record.last_accessed_at if tables.registry.config.usage_logs else record.last_read_at
    record = Answers(tables, now).join(Ttls(tables.catalog(), tenant).join(record))
    ends: list[datetime | None] = [hold.expires for hold in holds]

    def held(moments: pd.Series) -> pd.Series:
        return (moments < max(filter(None, ends), default=now)) | (None in ends) | bool(entry.legal_hold.iloc[0])

    # Until it is scored, the usage that it has inherited is not known.
    return [removal for removal in forecast(record, tenant, now, held) if len(signals) or removal.reason != "low_score"]
