"""What a period saved and cost. It holds no text, namespace or user id.

A record is *spared* while the bill would have it but for the nights: a rule removed it, or it is in a pack. A restore
ends that, and so does its user's erasure. What a person asks to have removed is no saving of ours.
Nor is anything counted in a memory that the nights no longer see, since it may have been deleted.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from memory_lifecycle import clock
from memory_lifecycle.analysis.audit.nights import staleness
from memory_lifecycle.catalog.lineage import CONSOLIDATED
from memory_lifecycle.config.settings import Prices
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.audit import OF_PACKING, REMOVED
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import (
    CORRECTED,
    FORGOTTEN,
    PACKED,
    PRUNED,
    REMOVALS,
    REVIEWED,
    UNMERGED,
    UNPACKED,
    Action,
)
from memory_lifecycle.policy.decisions import TTLS
from memory_lifecycle.rules import applying, plural, some_of

MONTH, SECONDS = 30, 86_400  # days; and those of a day
Times = NDArray[np.float64]  # in seconds since the epoch
NEVER = np.inf
TOKENS = ("input_tokens", "output_tokens", "embedding_tokens")
RULES = (*TTLS, REVIEWED, *PRUNED, *CONSOLIDATED, UNMERGED)
# The causes of a change in the number of records, beside the catalog's reasons for going.
FOUND, NEW, WRITTEN, BACK, PACKS = "found", "new", "written", "came_back", "packs"
BIRTHS = {"create": WRITTEN, "restore": BACK, "correct": CORRECTED}  # by action
REQUESTS = {  # by action, and reason if that matters
    ("erasure", "requested"): "erasures requested",
    ("erasure", "completed"): "erasures completed",
    ("export", "exported"): "exports",
    ("archive", FORGOTTEN): "records forgotten",
    ("delete", FORGOTTEN): "records forgotten",
    ("forget", None): "records forgotten",
    ("correct", None): "records corrected",
    ("restore", "requested"): "records restored",
    ("hold", None): "holds placed",
    ("review", None): "questions answered",
}


class Money(Struct, frozen=True):
    """US dollars."""

    storage_saved: float
    models: float
    searches: float  # by which packing checks that packs are found
    net: float

    @classmethod
    def of(cls, storage_saved: float, models: float, searches: float) -> "Money":
        amounts = storage_saved, models, searches, storage_saved - models - searches
        return cls(*(round(amount, 8) for amount in amounts))


class Day(Struct, frozen=True):
    """The records at its end, and the money of that day alone."""

    date: date
    records: int
    spared: int
    money: Money


class Figures(Struct, frozen=True):
    records_at_start: int
    changes: dict[str, int]  # by cause; they lead from the start to the end
    records_at_end: int
    spared_at_start: int
    spared_at_end: int
    monthly_saving_usd: float  # of those at the end
    requests: dict[str, int]
    money: Money


class Report(Struct, frozen=True):
    first: date
    last: date
    total: Figures
    days: list[Day]
    tenants: dict[str, Figures]
    prices: dict[str, float]
    notes: list[str]
    left_out: list[str]  # the tenants that could not be read, each with why


@dataclass
class Flows:
    """Amounts by what they count, and by day. Those of several tenants add up."""

    changes: Counter[tuple[str, date]] = field(default_factory=Counter)  # to the records that are billed
    requests: Counter[tuple[str, date]] = field(default_factory=Counter)
    spared: Counter[date] = field(default_factory=Counter)
    late: Counter[date] = field(default_factory=Counter)  # for each of those, the seconds since midnight
    tokens: Counter[tuple[str, date]] = field(default_factory=Counter)
    searches: Counter[date] = field(default_factory=Counter)
    caveats: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Flows") -> None:
        for name, amounts in vars(self).items():
            amounts.update(getattr(other, name))

    def change(self, by: int, cause: str, times: Times) -> None:
        for day, count, _ in _by_day(times):
            self.changes[cause, day] += by * count

    def spare(self, by: int, starts: Times, ends: Times) -> None:
        for sign, times in [(by, starts), (-by, np.maximum(starts, ends))]:
            for day, count, seconds in _by_day(times):
                self.spared[day] += sign * count
                self.late[day] += sign * seconds

    def days(self, first: date, last: date, prices: Prices) -> Iterator[Day]:
        by_day = Counter[date]()
        for (_, day), count in self.changes.items():
            by_day[day] += count
        records, spared = (sum(own[day] for day in own if day < first) for own in (by_day, self.spared))
        for day in clock.days_between(first, last):
            records, spared = records + by_day[day], spared + self.spared[day]
            length = min(1, (clock.now() - clock.midnight(day)) / clock.DAY)
            saved = prices.of_records(spared * length - self.late[day] / SECONDS) / MONTH
            models = prices.of_tokens(*(self.tokens[kind, day] for kind in TOKENS))
            yield Day(day, records, spared, Money.of(saved, models, prices.of_searches(self.searches[day])))

    def figures(self, first: date, last: date, prices: Prices) -> Figures:
        """What a first night finds on the first day was there at the start."""
        days, changes = list(self.days(first, last, prices)), _during(self.changes, first, last)
        changes[FOUND] -= self.changes[FOUND, first]
        return Figures(
            records_at_start=days[-1].records - changes.total(),
            changes={cause: count for cause, count in changes.items() if count},
            records_at_end=days[-1].records,
            spared_at_start=days[0].spared - self.spared[first],
            spared_at_end=days[-1].spared,
            monthly_saving_usd=round(prices.of_records(days[-1].spared), 4),
            requests=dict(_during(self.requests, first, last)),
            money=Money.of(
                sum(day.money.storage_saved for day in days),
                sum(day.money.models for day in days),
                sum(day.money.searches for day in days),
            ),
        )


def _during(amounts: Counter[tuple[str, date]], first: date, last: date) -> Counter[str]:
    found = Counter[str]()
    for (name, day), count in amounts.items():
        if first <= day <= last:
            found[name] += count
    return found


def report(deployment: Deployment, tenant: str | None, first: date, last: date) -> Report:
    """Of a tenant, a fleet or all. It begins no earlier than their first night, and ends no later than now."""
    if first > clock.today():
        raise UsageError(f"the first day, {first}, is in the future")
    prices, last, total = deployment.config.prices, min(last, clock.today()), Flows()
    flows, left_out = deployment.each(tenant, lambda tables: _flows(tables, first, last))
    for own in flows.values():
        total.add(own)
    began = min((day for _, day in [*total.changes, *total.requests]), default=last)
    first = min(max(first, began), last)
    return Report(
        first=first,
        last=last,
        total=total.figures(first, last, prices),
        days=list(total.days(first, last, prices)),
        tenants={name: own.figures(first, last, prices) for name, own in flows.items()},
        prices=prices.model_dump(),
        notes=[f"{some_of([name for name in flows if why in flows[name].caveats])}: {why}" for why in total.caveats],
        left_out=left_out,
    )


def _flows(tables: Tables, first: date, last: date) -> Flows:
    flows, nights = Flows(), tables.runs.in_brief(first, last, "mode", "outcome", "pack_check", *TOKENS)
    asked = pc.field("action").isin([action for action, _ in REQUESTS if action not in REMOVALS])
    wanted = asked | (pc.field("action") == "create") | (pc.field("reason") == FORGOTTEN)
    actions = tables.actions.where(wanted & (pc.field("status") == "done") & ~OF_PACKING)
    for row in actions:
        if name := REQUESTS.get((row.action, row.reason)) or REQUESTS.get((row.action, None)):
            flows.requests[name, row.at.date()] += 1
    for day, night in nights:
        flows.tokens.update({(kind, day): night[kind] for kind in TOKENS})
        flows.searches[day] += int(night["pack_check"].get("searches", 0))
    unseen_since = tables.catalog().header.last_inventory if staleness(tables) else None
    _count_records(flows, tables, actions, unseen_since)
    failed = [day for day, night in dict(nights).items() if night["outcome"] == "failed"]
    caveats = {
        "no night ran in this period": not nights,
        "its last night was in shadow mode, which removes nothing": nights and nights[-1][1]["mode"] == "shadow",
        f"{plural(len(failed), 'night')} failed": failed,
        "an erasure is not complete": any(e.matched and not e.completed for e in tables.erasures.all()),
    }
    if unseen_since and unseen_since.date() < last:
        caveats[f"no night has listed its records since {unseen_since.date()}, so no saving is counted after"] = True
    flows.caveats.update(applying(caveats))
    return flows


def _count_records(flows: Flows, tables: Tables, actions: list[Action], unseen_since: datetime | None) -> None:
    catalog, times = tables.catalog(), ["first_seen", "gone", "erased", "packed"]
    names = ["record_id", "gone_reason", "lines", "memory_id", "handed_over", *times]
    rows = catalog.columns(*names, where=~pc.field("handed_over"))
    born, gone, erased, packed = (_times(rows[name]) for name in times)
    is_pack, is_line = rows.lines.to_numpy() > 0, packed < NEVER
    packed = np.maximum(packed, born)  # a tenant can be handed records that are in packs

    def moments(column: str, known: Mapping[Any, datetime]) -> Times:
        return _looked_up(rows[column], {key: at.timestamp() for key, at in known.items()}, NEVER).astype(float)

    births = {row.record_id: BIRTHS[row.action] for row in actions if row.action in BIRTHS}
    born_as = _looked_up(rows.record_id, births, NEW)
    born_as[born <= (catalog.header.first_inventory or clock.EPOCH).timestamp()] = FOUND
    forgotten = {row.record_id: row.at for row in actions if row.action == "forget"}  # when they had gone already
    went_as = _first_reasons(tables, rows, forgotten)
    for cause in set(born_as):
        flows.change(+1, cause, born[~is_pack & (born_as == cause)])
    for cause in set(went_as):  # a record that is unpacked gets a new id, but is no new record
        flows.change(-1, NEW if cause == UNPACKED else cause, gone[~is_pack & (went_as == cause)])
    flows.change(-1, PACKED, packed)
    flows.change(+1, UNPACKED, gone[is_line])
    flows.change(+1, PACKS, born[is_pack])
    flows.change(-1, PACKS, gone[is_pack])

    left = {own.scope.memory_id: own.until for own in tables.registration.former}
    left.pop(tables.settings.memory_id, None)
    until = np.minimum.reduce([erased, moments("record_id", forgotten), moments("memory_id", left)])
    until = np.minimum(until, unseen_since.timestamp() if unseen_since else NEVER)
    back = moments("record_id", {row.consolidated_from[0]: row.at for row in actions if row.action == "restore"})
    spans = [
        (+1, is_line, packed, np.minimum(gone, until)),
        (-1, is_pack, born, np.minimum(gone, until)),
        (+1, ~is_pack & np.isin(went_as, RULES), gone, np.minimum(back, until)),
        (-1, born_as == WRITTEN, born, until),
    ]
    for by, which, starts, ends in spans:
        flows.spare(by, starts[which], ends[which])


def _first_reasons(tables: Tables, rows: pd.DataFrame, forgotten: Collection[str | None]) -> NDArray[Any]:
    """Why each left the store. To forget one that is in the archive replaces that in the catalog."""
    reasons = rows.gone_reason.to_numpy(object, na_value="")
    removals = tables.actions.where(REMOVED & among("record_id", forgotten)) if forgotten else []
    earlier = _looked_up(rows.record_id, {row.record_id: row.reason for row in removals}, "")
    return np.where(earlier == "", reasons, earlier)


def _looked_up(keys: pd.Series, known: Mapping[Any, object], otherwise: object) -> NDArray[Any]:
    places: NDArray[np.intp] = pd.Index(list(known), dtype="str").get_indexer(keys)  # -1 for an unknown one
    return np.array([*known.values(), otherwise], object)[places]


def _times(column: pd.Series) -> Times:
    moments = column.to_numpy("M8[us]")
    return np.where(np.isnat(moments), NEVER, moments.astype(np.int64) / 1e6)


def _by_day(times: Times) -> Iterator[tuple[date, int, int]]:
    """How many fall on each day, and the sum of their seconds since its midnight."""
    days, seconds = np.divmod(times[times < NEVER], SECONDS)
    found, places, counts = np.unique(days, return_inverse=True, return_counts=True)
    for day, count, passed in zip(found, counts, np.bincount(places, seconds), strict=True):
        yield clock.EPOCH.date() + int(day) * clock.DAY, int(count), round(passed)
