"""What consolidation remembers between nights: what it compared, what was agreed or turned down, and what is junk."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.doubts import is_taste
from memory_lifecycle.consolidation.groups import LOW_VALUE, Group
from memory_lifecycle.consolidation.prompt import OUTDATING, VERSION, Claim
from memory_lifecycle.lake.keys import Ints, Keys, digests
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import JUNK, SPARED, UNSCREENED, Planned, Proposal, record_key

MARKS = "marks.parquet"
COLUMNS = ["key", "fingerprint", "decision", "reason", "sensitive", "labels", "corrected", "packed"]
DISPUTES = "disputes.parquet"
JUNK_FILE = "junk.parquet"


def is_eligible(plan: pd.DataFrame) -> pd.Series:
    """Never what is held, restored, exempt, junk, expiring, packed or a correction, nor what may be sensitive."""
    settled = plan.reason.isin([*SPARED, JUNK]) | plan.decision.isin(["expire", "review"]) | plan.packed.notna()
    return ~(settled | plan.corrected.notna() | plan.sensitive | plan.labels.str.contains(UNSCREENED))


def salt(tenant: Tenant, *more: object) -> int:
    """Of the models, and whatever else could give another answer about the same records."""
    settings = tenant.consolidation
    models = settings.model_id, settings.verify_model_id, settings.embedding_model_id
    return record_key(repr((models, tenant.models_name_junk, *more)))


class Mark(Struct):
    key: int
    stamp: int  # of the record's content and the models
    band: int
    spared_in: int  # the key of a run's id


class ComparisonCache:
    def __init__(self, tables: Tables) -> None:
        settings = tables.settings.consolidation
        thresholds = settings.min_confidence, settings.merge_similarity, settings.lexical_merge_similarity
        self._table, self._salt = Table(Mark, tables.private("marks")), salt(tables.settings, VERSION, thresholds)
        marks = self._table.derived(MARKS).to_pandas()
        self._marks = marks.set_axis(pd.Index(marks.pop("key")))  # `set_index` overflows on two distant keys

    def is_fresh(self, plan: pd.DataFrame) -> pd.Series:
        """Eligible, and new, changed or newly in a low-value band."""
        now, then = self._state(plan), self._of(plan.key)
        differs = (now.stamp != then.stamp) | ((now.band != then.band) & (now.band > 0))
        return is_eligible(plan) & differs.to_numpy()

    def forget(self) -> None:
        self._table.save(MARKS, [])

    def is_cleared(self, plan: pd.DataFrame, run_id: str) -> pd.Series:
        """Has had its chance at consolidation, and was not part of a claim in this very run."""
        return ~self.is_fresh(plan) & (self._of(plan.key).spared_in != record_key(run_id)).to_numpy()

    def save(self, plan: Iterable[pd.DataFrame], unfinished: Keys, spared: Keys, run_id: str) -> None:
        with self._table.writing(MARKS) as append:
            for batch in plan:
                marks = self._state(batch[is_eligible(batch)])
                keys = marks.index
                marks["spared_in"] = self._of(keys).spared_in.mask(spared.find(keys) >= 0, record_key(run_id))
                marks.loc[unfinished.find(keys) >= 0, "stamp"] = 0
                append(marks.reset_index())

    def _state(self, plan: pd.DataFrame) -> pd.DataFrame:
        stamps = digests(plan.fingerprint) ^ self._salt
        bands = pd.Index(LOW_VALUE).get_indexer(plan.decision) + 1
        return pd.DataFrame({"stamp": stamps, "band": bands}, pd.Index(plan.key, name="key"))

    def _of(self, keys: Any) -> pd.DataFrame:
        return self._marks.reindex(pd.Index(keys, name="key"), fill_value=0)


class Agreed:
    """Proposals that a preview, or a night that reached its limit, has paid for. They hold while nothing changes."""

    def __init__(self, tenant: Tenant, known: Iterable[Proposal] = ()) -> None:
        self._salt = salt(tenant, VERSION, tenant.consolidation.verify)
        self._by_source = defaultdict[str, list[Proposal]](list)
        for proposal in known:
            self._by_source[proposal.sources[0]].append(proposal)

    def stamp(self, claim: Claim) -> int:
        records = [(record.record_id, record.fingerprint) for record in claim.records]
        return record_key(repr((claim.outcome, records, claim.text))) ^ self._salt

    def about(self, group: Group) -> list[Claim]:
        positions, claims = {record.record_id: place for place, record in enumerate(group.records)}, []
        for proposal in (own for name in positions for own in self._by_source.get(name, ())):
            named = [positions[name] for name in proposal.sources if name in positions]
            keep = positions.get(proposal.staying or "")
            claim = Claim.of(proposal.outcome, group, named, keep, proposal.text or "", proposal.confidence)
            if self.stamp(claim) == proposal.stamp and (claim.outcome == "distil") == bool(group.target):
                claims.append(claim)
        return claims


class Dispute(Struct):
    stamp: int
    key: int  # of its oldest record, which it does not outlive


class Disputes:
    """Claims that the second opinion has turned down. Asked often enough, any model says yes, so none is again."""

    def __init__(self, tenant: Tenant, known: Iterable[Dispute] = ()) -> None:
        self._salt, self._known = salt(tenant, VERSION), {dispute.stamp: dispute for dispute in known}

    def stamp(self, claim: Claim) -> int:
        """Of the outcome, the records' texts and the models. Not of a new text, which differs with every try."""
        return record_key(" ".join([claim.outcome, *(record.content_hash for record in claim.records)])) ^ self._salt

    def find(self, claim: Claim) -> Dispute | None:
        return self._known.get(self.stamp(claim))

    def add(self, claim: Claim) -> None:
        self._known[self.stamp(claim)] = Dispute(self.stamp(claim), claim.records[0].key)

    def leave_open(self, claim: Claim) -> None:
        """The older record stays, so the newer must too: else nothing would be left to cast doubt on the older."""
        if claim.outcome in OUTDATING and claim.sources and not is_taste(claim.sources[0], claim.records[-1]):
            stamp = _as_witness(claim.records[-1])
            self._known[stamp] = Dispute(stamp, claim.sources[0].key)

    def need(self, record: Planned) -> bool:
        return _as_witness(record) in self._known

    def save(self, table: Table[Dispute], plan: Iterable[pa.Table]) -> None:
        if self._known:
            keys = {dispute.key for dispute in self._known.values()}
            present = {key for batch in plan for key in keys.intersection(batch["key"].to_pylist())}
            table.save(DISPUTES, [dispute for dispute in self._known.values() if dispute.key in present])


def _as_witness(record: Planned) -> int:
    return record_key(f"witness {record.content_hash}")


class Named(Struct):
    stamp: int  # of the text, its namespace and the models: a change of any withdraws the finding


class NamedJunk:
    """Texts that both models took for junk. Scoring reads this, so they go by the same rules as any other."""

    def __init__(self, tables: Tables) -> None:
        self._table, self._salt = Table(Named, tables.private("marks")), salt(tables.settings)
        self._known = Keys.of(
            self._table.derived(JUNK_FILE)["stamp"].to_pylist() if tables.settings.models_name_junk else []
        )

    def covers(self, content_hashes: pd.Series) -> NDArray[np.bool_]:
        return self._known.find(self._stamps(content_hashes)) >= 0

    def save(self, plan: Iterable[pa.Table], found: list[Planned]) -> None:
        """Keeps only what the plan still has."""
        if found or len(self._known):
            new = {record.content_hash for record in found}
            with self._table.writing(JUNK_FILE) as append:
                for hashes in (batch["content_hash"].to_pandas() for batch in plan):
                    is_junk = self.covers(hashes) | hashes.isin(new)
                    append(pa.table({"stamp": self._stamps(hashes[is_junk])}))

    def withdraw(self) -> None:
        self._table.save(JUNK_FILE, [])

    def _stamps(self, content_hashes: pd.Series) -> Ints:
        return digests(content_hashes) ^ self._salt
