"""Which records are packed, with which others, and which packs are undone."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.packs import IS_PACK
from memory_lifecycle.clock import DAY
from memory_lifecycle.config import Tenant
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.consolidation.groups import LASTING_KINDS, Lexicon
from memory_lifecycle.consolidation.marks import is_eligible
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.model.rows import Planned, record_key
from memory_lifecycle.text.packs import joinable_form
from memory_lifecycle.text.words import subject
from memory_lifecycle.usage.totals import UsageCounter

MAX_CHARACTERS = 4000  # of a pack; a search matches a long text less well
SOON = 30  # days: a record that expires by then would only have its pack undone
BLOCK = 600  # records of one user that are compared with each other, so that the cost is linear
RETURNED, UNFIT, SWITCHED_OFF = "its user is back", "a record may not stay in it", "packing is off"


def present_users(catalog: Catalog, usage: UsageCounter, packing: Packing, as_of: datetime) -> set[str]:
    """As far as the lake shows. Only the service knows of sessions."""
    since = away_since(packing, as_of)
    return writers(catalog, since, as_of) | usage.visitors(since, as_of)


def writers(catalog: Catalog, since: datetime, until: datetime) -> set[str]:
    """The users who have had a record written. One of ours is `stated` when its sources were."""
    theirs = pc.field("actor").is_valid() & pc.field("corrected").is_null() & ~IS_PACK
    recent = (pc.field("stated") > since) & (pc.field("origin") <= until)
    return set(catalog.columns("actor", "corrected", "lines", "stated", "origin", where=theirs & recent).actor)


def are_due(decided: pd.DataFrame, tenant: Tenant, present: Collection[str]) -> pd.Series:
    """As far as the catalog can tell, which has no text or metadata."""
    is_away = decided.actor.notna() & ~decided.actor.isin({*present, *tenant.screening.shared_actors})
    stays = (decided.decision != "prune") & ~(decided.ttl_days - decided.age_days < SOON)
    is_plain = decided.kind.isin(LASTING_KINDS) & (decided.record_type == "BASE") & ~decided.inherits_metadata
    is_loose = is_eligible(decided) & decided.heir.isna()
    return is_away & stays & is_plain & is_loose & (decided["size"] <= MAX_CHARACTERS // 2)


class Forecast(NamedTuple):
    records: int = 0
    saved: int = 0  # how many fewer the store would have

    @classmethod
    def of(cls, sizes: Iterable[int], packing: Packing) -> "Forecast":
        """From the number of records in each bundle."""
        sizes = [size for size in sizes if size > 1]
        return cls(sum(sizes), sum(size - _packs_for(size, packing.lines) for size in sizes))


class Packer:
    """Adds `bundle` and `unpack` to a night's decisions. Without `packing`, every pack is to be undone."""

    def __init__(self, memory: Memory, packing: Packing | None, present: Collection[str]) -> None:
        self._memory, self._packing, self._present = memory, packing, present
        self._bundles, self.unpacking = Counter[int](), 0

    @property
    def forecast(self) -> Forecast:
        return Forecast.of(self._bundles.values(), self._packing) if self._packing else Forecast()

    def decide(self, decided: pd.DataFrame) -> pd.DataFrame:
        bundles, unpack = pd.Series(0, decided.index, "int64"), pd.Series(None, decided.index, "str")
        if self._packing:
            due = decided[are_due(decided, self._memory.settings, self._present)]
            columns = (due[name].tolist() for name in ("actor", "namespace", "strategy_id", "metadata", "text"))
            bundles[due.index] = np.fromiter(map(self._bundle, *columns), np.int64)
            self._bundles.update(bundles[bundles != 0].tolist())
        if (lines := decided[decided.packed.notna()]).size:
            reasons = self._reasons(lines)
            unpack[lines.index] = unpack[lines.index].case_when([(applies, why) for why, applies in reasons.items()])
            self.unpacking += int(unpack.notna().sum())
        return decided.assign(bundle=bundles, unpack=unpack)

    def _reasons(self, lines: pd.DataFrame) -> Mapping[str, pd.Series]:
        """The first that applies counts. A line that expires or is pruned has its pack undone by that step."""
        is_going = lines.decision.isin(["expire", "prune"])
        return {
            RETURNED: lines.actor.isin(self._present),
            UNFIT: ~is_going & ~is_eligible(lines.assign(packed=None)),
            SWITCHED_OFF: pd.Series(not self._packing, lines.index),
        }

    def _bundle(self, actor: str, namespace: str, strategy_id: str, metadata: str, text: str) -> int:
        """0 if the service would not keep a new record as it keeps this one."""
        strategies, form = self._memory.strategies, joinable_form(text)
        is_kept = strategies.has(strategy_id) and strategies.keeps(strategy_id, metadata)
        if not (form and is_kept) or strategy_id in self._memory.expiring:
            return 0
        return record_key(repr((actor, namespace, strategy_id, metadata, form)))


def away_since(packing: Packing, as_of: datetime) -> datetime:
    return as_of - packing.after_days * DAY


def arrange(bundle: Sequence[Planned], lines: int) -> Iterator[list[Planned]]:
    """Into packs of at least two records, oldest first."""
    ordered = sorted(bundle, key=_age)
    for block in np.array_split(np.arange(len(ordered)), math.ceil(len(ordered) / BLOCK)):
        packs = _alike([ordered[position] for position in block], lines)
        yield from (sorted(pack, key=_age) for pack in packs if len(pack) > 1)


def _alike(records: list[Planned], lines: int) -> Iterator[list[Planned]]:
    """Each pack begins with the closest pair that is left, and takes those that share most rare words with it."""
    lexicon = Lexicon(subject(record.text) for record in records)
    likeness = np.array([lexicon.row(position) for position in range(len(records))])
    np.fill_diagonal(likeness, -1)
    sizes, left = np.array([record.size for record in records]), np.arange(len(records))
    while len(left):
        wanted = math.ceil(len(left) / _packs_for(len(left), lines))
        members = [left[likeness[np.ix_(left, left)].max(axis=1).argmax()]]
        left = left[left != members[0]]
        while len(members) < wanted and len(fitting := left[sizes[left] <= MAX_CHARACTERS - sizes[members].sum()]):
            members.append(fitting[likeness[members].sum(axis=0)[fitting].argmax()])
            left = left[left != members[-1]]
        yield [records[position] for position in members]


def _packs_for(records: int, lines: int) -> int:
    return max(1, min(round(records / lines), records // 2))


def _age(record: Planned) -> tuple[datetime, str]:
    return record.stated, record.content_hash
