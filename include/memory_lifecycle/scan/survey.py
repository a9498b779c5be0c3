"""From a rehearsed night's plan to a scan's findings. Texts pass through a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle.analysis.report import MONTH, Money
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.shards import owners_of, shards
from memory_lifecycle.config import Config
from memory_lifecycle.config.settings import Prices
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.consolidation.groups import LASTING_KINDS, across_sessions, exact_duplicates, peers
from memory_lifecycle.consolidation.marks import COLUMNS, is_eligible
from memory_lifecycle.consolidation.requests import MAX_RECORDS
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.keys import Keys, digests
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.local import Scratch
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.inventory import inventory
from memory_lifecycle.night.pack_check import SEARCHES
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.score import score
from memory_lifecycle.policy import worth
from memory_lifecycle.policy.packing import Forecast, away_since, writers
from memory_lifecycle.scan.findings import (
    AGES,
    BUDGET,
    TROUBLES,
    Absence,
    Example,
    Month,
    NativeTtl,
    Scan,
    Trouble,
    User,
)
from memory_lifecycle.text.screen import SENSITIVE, VOLATILE

CUSTOM_PRICE = 0.25  # US dollars a month for 1,000 records of an override or a self-managed strategy
LARGEST, SHAPES, MONTHS, EXAMPLES, EXCERPT = 10, 10, 36, 5, 200
# As `benchmarks.memora` finds them: the records that a new one brings along, and how often a first night sends each.
NEIGHBOURS, SENDINGS = 10, 1.8
CALL_TOKENS, RECORD_TOKENS, REPLY_TOKENS = 900, 45, 19  # beside the texts, with a share of the second opinions
Progress = Callable[[str, int], None]  # what is being done, and the records listed so far


def scan(memory: Memory, reveal: bool, progress: Progress) -> Scan:
    memory = replace(memory, settings=memory.settings.model_copy(update={"packing": Packing()}))
    plan, notes = rehearse(memory, progress)
    progress("Summing up", plan.counts.records)
    records, as_of = _records(plan, memory), plan.snapshot.as_of
    removed, sizes = records[records.leaves_as.notna()], records.actor.value_counts()
    if records.empty:
        notes.append("the listing is empty. If the memory has records, `selftest` shows whether `/` lists them")
    if plan.needed:
        notes.append(
            f"one night may remove {plan.limit:,} records, so the first outside shadow mode will stop and ask you to "
            f"approve {plan.backlog:,}"
        )
    elif len(removed) > plan.limit:
        notes.append(f"one night may remove {plan.limit:,} records, so the duplicates will take several")
    absence, expiring = _absence(plan, records), records[records.leaves_as == "ttl"]
    is_new = as_of - records.created < pd.Timedelta(days=MONTH)
    saved = float(removed.price.sum()) + absence.monthly_saving_usd
    checks = min(int((is_new & records.kind.isin(LASTING_KINDS)).sum()), MONTH * SEARCHES)
    has_models = bool(memory.settings.consolidation.model_ids(memory.region))
    compared = records[is_eligible(records) & records.leaves_as.isna() & has_models]
    return Scan(
        memory_id=memory.settings.memory_id,
        region=memory.region,
        scanned_at=as_of,
        is_revealing=reveal,
        records=len(records),
        users=len(sizes),
        monthly_usd=round(float(records.price.sum()), 2),
        kinds=_by_kind_and_age(records, as_of),
        growth=_growth(records, as_of),
        new_in_30_days=int(is_new.sum()),
        largest_users=[
            User(actor if reveal else f"#{place}", size)
            for place, (actor, size) in enumerate(sizes.head(LARGEST).items(), 1)
        ],
        users_over_budget=int((sizes > BUDGET).sum()),
        records_over_budget=int((sizes - BUDGET).clip(lower=0).sum()),
        troubles=_troubles(plan, memory, records, reveal),
        would_remove=removed.leaves_as.value_counts().to_dict(),
        would_review=int((records.decision == "review").sum()),
        monthly_saving_usd=round(float(removed.price.sum()), 2),
        packing=absence,
        money=Money.of(
            saved, model_cost(compared, compared.created.dt.floor("D")[is_new]), Prices().of_searches(checks)
        ),
        first_night_usd=round(model_cost(compared, pd.Series(as_of, compared.index)), 4),
        native_ttl=NativeTtl(len(expiring), round(float(expiring.price.sum()), 2)),
        record_price=round(1000 * float(records.price.mean()), 3) if len(records) else Prices().records,
        strategies_without_kind=[strategy.id for strategy in memory.strategies if strategy.kind == "other"],
        notes=notes,
    )


def _records(plan: Plan, memory: Memory) -> pd.DataFrame:
    """A row for each, without its text, and a column for each of `TROUBLES`."""
    names = [*COLUMNS, "kind", "actor", "namespace", "strategy_id", "created", "origin", "content_hash"]
    names += ["bundle", "size"]
    records = plan.file.read([name for name in names if name != "fingerprint"]).to_pandas()
    content, measured = pd.Series(digests(records.pop("content_hash"))), worth.stored(plan.tables)
    sayings = pd.Series(np.fromiter(_sayings(plan), np.int64))
    repeated = Keys(records.key[sayings.duplicated(keep=False) & is_eligible(records)].to_numpy())
    is_copy = records.key.isin(list(_copies(plan, memory, repeated)))
    custom = [found["strategyId"] for found in memory.description.get("strategies", []) if found["type"] == "CUSTOM"]
    leaves_as = records.reason.where(records.decision.isin(["expire", "prune"]))
    return records.assign(
        leaves_as=leaves_as.mask(is_copy, "duplicate"),
        price=np.where(records.strategy_id.isin(custom), CUSTOM_PRICE, Prices().records) / 1000,
        duplicate=content.duplicated() | is_copy,
        junk=records.key.isin(measured.index[measured.junk]),
        volatile=records.labels.str.contains(VOLATILE),
        **{"no owner": records.actor.isna()},
    )


def model_cost(records: pd.DataFrame, nights: pd.Series) -> float:
    """An estimate. `nights` has, for those of the records that are new, the night on which each is compared."""
    peers = records.groupby("namespace")["size"].agg(records="count", characters="mean")
    visits = records.assign(night=nights).groupby(["namespace", "night"]).size().to_frame("new").join(peers)
    visits = visits[visits.records > 1]
    sent = visits.records.clip(upper=NEIGHBOURS * visits.new)
    sent = sent.mask(visits.records > MAX_RECORDS, sent.clip(lower=SENDINGS * visits.new))
    read = np.ceil(sent / MAX_RECORDS) * CALL_TOKENS + sent * (RECORD_TOKENS + visits.characters / 4)
    return Prices().of_tokens(float(read.sum()), REPLY_TOKENS * float(visits.new.sum()))


def _absence(plan: Plan, records: pd.DataFrame) -> Absence:
    packing, as_of = Packing(), plan.snapshot.as_of
    present = writers(plan.tables.catalog(), away_since(packing, as_of), as_of)
    absent = records.actor[~records.actor.isin(present)].dropna()
    due = records[(records.bundle != 0) & records.leaves_as.isna()]
    by_price = {price: Forecast.of(own.value_counts(), packing) for price, own in due.groupby("price").bundle}
    return Absence(
        days=packing.after_days,
        users=absent.nunique(),
        records=len(absent),
        would_pack=sum(own.records for own in by_price.values()),
        records_saved=sum(own.saved for own in by_price.values()),
        monthly_saving_usd=round(sum(price * own.saved for price, own in by_price.items()), 4),
    )


def _sayings(plan: Plan) -> Iterator[int]:
    """A number for each record, which those with the same owner and text share."""
    for batch in plan.batches(["actor", "namespace", "text"]):
        yield from map(hash, zip(owners_of(batch).to_pylist(), batch["text"].to_pylist(), strict=True))


def _copies(plan: Plan, memory: Memory, repeated: Keys) -> Iterator[int]:
    """The keys of those that consolidation removes without asking a model."""
    for _, parts in shards(_among(plan, repeated), by=itemgetter("text")):
        records = parquet.to_rows(Planned, pa.concat_tables(parts))
        for group in chain(peers(records, memory.strategies), across_sessions(records, memory.strategies)):
            yield from (group.records[older].key for same in exact_duplicates(group) for older in same[:-1])


def _among(plan: Plan, keys: Keys) -> Iterator[pa.Table]:
    return (batch.filter(keys.find(batch["key"].to_numpy()) >= 0) for batch in plan.batches())


def _by_kind_and_age(records: pd.DataFrame, as_of: datetime) -> dict[str, dict[str, int]]:
    bands = np.digitize((as_of - records.origin).dt.days, list(filter(None, AGES.values())))
    return {
        kind: dict(zip(AGES, np.bincount(bands[records.kind == kind], minlength=len(AGES)).tolist(), strict=True))
        for kind in records.kind.value_counts().index
    }


def _growth(records: pd.DataFrame, as_of: datetime) -> list[Month]:
    now = as_of.year * 12 + as_of.month - 1
    months = (records.created.dt.year * 12 + records.created.dt.month - 1).clip(upper=now)
    return [
        Month(f"{month // 12}-{month % 12 + 1:02}", int((months == month).sum()), total)
        for month in range(now - MONTHS + 1, now + 1)
        if (total := int((months <= month).sum()))
    ]


def _troubles(plan: Plan, memory: Memory, records: pd.DataFrame, reveal: bool) -> dict[str, Trouble]:
    troubles = {name: Trouble(int(records[name].sum())) for name in TROUBLES}
    labels = (SENSITIVE.intersection(own.split(",")) or ["marked risky"] for own in records.labels[records.sensitive])
    troubles["sensitive"].parts = dict(Counter(chain.from_iterable(labels)).most_common())
    shapes = Counter(map(memory.shape, records.namespace[records["no owner"]]))
    troubles["no owner"].parts = dict(shapes.most_common(SHAPES))
    if not reveal:
        return troubles
    for name, trouble in troubles.items():
        batches = _among(plan, Keys(records.key[records[name]].head(EXAMPLES).to_numpy()))
        trouble.examples = [_example(record) for batch in batches for record in parquet.to_rows(Planned, batch)]
    return troubles


def _example(record: Planned) -> Example:
    return Example(record.record_id, record.namespace, " ".join(record.text.split())[:EXCERPT])


class Rehearsal(NamedTuple):
    plan: Plan
    notes: list[str]


def rehearse(memory: Memory, progress: Progress) -> Rehearsal:
    """The first steps of a shadow night, on a lake that is gone with the process. So a scan says what a night would."""
    settings = memory.settings
    watched, run = _Watched(memory.aws, settings, progress=progress), Run.by_hand("scan", "scan")
    tables = Tables(Registry(Lake(Scratch("scan")), Config(lake="scan", tenants={"scan": settings})), "scan")
    taken = inventory(tables, watched, run)
    progress("Scoring", watched.listed)
    score(tables, watched, run)
    if not (plan := Plan.of(tables, run)):
        raise RefusedError("the listing took so long that it is out of date")
    return Rehearsal(plan, taken.notes)


@dataclass
class _Watched(Memory):
    progress: Progress = lambda *_: None
    listed: int = 0

    def records(self, path: str = "/", *filters: dict[str, Any]) -> Iterator[Stored]:
        for self.listed, stored in enumerate(super().records(path, *filters), 1):
            self.progress("Listing", self.listed)
            yield stored
        self.progress("Screening", self.listed)
