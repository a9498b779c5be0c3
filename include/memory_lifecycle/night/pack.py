"""The two steps of packing: `unpack` gives users their own records back, and `pack` joins those of absent ones."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.events import has_session_since
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.packs import IS_PACK, LIVE, unsound
from memory_lifecycle.catalog.shards import by_owner
from memory_lifecycle.changes.commit import Outcomes, commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.changes.preconditions import PARTNER_CHANGED
from memory_lifecycle.changes.unpacking import removal_of
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.consolidation.marks import COLUMNS, ComparisonCache
from memory_lifecycle.governance import review
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.keys import Ints, Keys
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACKED, UNPACKED, Entry, Planned, Record
from memory_lifecycle.model.run import Authority, Create, Remove, Run
from memory_lifecycle.night import pack_check
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.probe import take_baseline
from memory_lifecycle.night.run_folder import Summary
from memory_lifecycle.parallel import batched, batched_by, in_parallel
from memory_lifecycle.policy.packing import SWITCHED_OFF, Forecast, arrange, away_since
from memory_lifecycle.rules import plural
from memory_lifecycle.text.packs import join

ROUND = 5000  # records that are packed at a time; each round waits once for the listings
UNSOUND = "it is unfinished, or has been moved or found sensitive"


def unpack(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    if not (plan and plan.acts and plan.counts.unpack):
        return None
    with plan.folder.step("unpack", memory.aws) as summary, writing(tables, memory):
        reasons: dict[str, str] = {}
        for batch in plan.batches(["pack", "unpack"]):
            for name, why in zip(*batch.filter(pc.field("unpack").is_valid()).to_pydict().values(), strict=True):
                if reasons.get(name, SWITCHED_OFF) == SWITCHED_OFF:
                    reasons[name] = why
        reasons |= dict.fromkeys(unsound(tables.catalog()), UNSOUND)
        due = [pack for pack in tables.catalog().by_id(reasons).values() if pack.lines and not pack.legal_hold]
        packs = _within_limit(plan, due, reasons)
        removals = [removal_of(tables, run, pack, reasons[pack.record_id]) for pack in packs]
        outcomes = commit(tables, memory, removals, plan.authority("unpack"))
        summary.line, summary.is_paused = f"{len(packs)} packs to undo: {outcomes}", "paused" in outcomes.statuses
        if waiting := len(due) - len(packs):
            summary.note(
                "unpack_waits",
                f"{plural(waiting, 'pack waits', 'packs wait')} to be undone: the night's limit allows no more",
            )
        summary.put_off(outcomes.statuses["waiting"])
        outcomes.raise_failures()
    return summary


def _within_limit(plan: Plan, packs: Iterable[Entry], reasons: Mapping[str, str]) -> list[Entry]:
    """The limit binds only the unpacking of everyone. It lets one pack through, however large."""
    back = (pc.field("action") == "restore") & (pc.field("reason") == UNPACKED) & (pc.field("status") == "done")
    spent = len(plan.tables.actions.of_run(plan.run.id, plan.run.date, back, ["at"]))
    allowed, chosen = plan.authority().removals or 0, []
    for pack in sorted(packs, key=lambda pack: (str(pack.actor), pack.record_id)):
        if reasons[pack.record_id] != SWITCHED_OFF:
            chosen.append(pack)
        elif spent + pack.lines <= allowed or (allowed and not spent):
            chosen.append(pack)
            spent += pack.lines
    return chosen


def pack(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    """It takes what the other steps have left of the night's limit."""
    plan, packing = Plan.of(tables, run), tables.settings.packing
    if not (plan and plan.acts and plan.counts.pack and packing):
        return None
    with plan.folder.step("pack", memory.aws) as summary, writing(tables, memory):
        packer = _Packer(plan, memory, packing, summary)
        if not pack_check.in_force(tables):
            packer.pack()
        outcomes = packer.outcomes if summary.is_paused else packer.outcomes + _take_back(plan, memory)
        stopped = pack_check.in_force(tables)
        waiting = Forecast() if stopped else Forecast.of(packer.waiting.values(), packing)
        summary.figures |= {"to_pack": waiting.records, "to_save": waiting.saved}
        if stopped:
            summary.fail("packing_stopped", str(stopped))
        summary.line = f"{packer.packed} records packed, {waiting.records} wait"
        outcomes.raise_failures()
    return summary


def _take_back(plan: Plan, memory: Memory) -> Outcomes:
    """A pack that has not replaced all of its sources must not go on repeating them."""
    tables, run = plan.tables, plan.run
    packs = tables.catalog().by_id(unsound(tables.catalog())).values()
    removals = [removal_of(tables, run, pack, UNSOUND) for pack in packs]
    return commit(tables, memory, removals, Authority("night", run, plan.snapshot.as_of))


class _Packer:
    """Needs the lease. Safe to repeat: it uses the packs that an earlier attempt has made."""

    def __init__(self, plan: Plan, memory: Memory, packing: Packing, summary: Summary) -> None:
        self._plan, self._tables, self._memory = plan, plan.tables, memory
        self._packing, self._summary = packing, summary
        self.outcomes, self.packed = Outcomes(), 0
        self.waiting = Counter[int]()  # records, by bundle
        self._authority, self._row = plan.authority(), partial(plan.tables.actions.row, plan.run)
        self._left = self._authority.removals or 0

    def pack(self) -> None:
        keys = self._chosen(self._candidates()).key.to_numpy()
        for groups in batched_by(self._groups(keys), len, ROUND):
            if clock.now() > self._plan.deadline:
                return
            pa.default_memory_pool().release_unused()  # or the gaps that each round leaves add up
            made = self._create(groups)
            self._summary.is_paused = bool(made) and not self.outcomes.errors and self._plan.may_pause("pack")
            if self._summary.is_paused or (made and not self._are_found(made, keys)):
                return
            self._archive(made)
            if pack_check.in_force(self._tables):
                return

    def _archive(self, made: list[tuple[Entry, list[Planned]]]) -> None:
        authority = dataclasses.replace(self._authority, removals=(self._authority.removals or 0) - self.packed)
        removals = (self._removal(source, pack, group) for pack, group in made for source in group)
        outcomes = commit(self._tables, self._memory, removals, authority)
        self.outcomes += outcomes
        self.packed += outcomes.statuses["done"]
        left = {row.record_id for row in outcomes.undone}
        sources = [source for _, group in made for source in group if source.record_id not in left]
        self.waiting.subtract(source.bundle for source in sources[: outcomes.statuses["done"]])
        if (
            len(made) >= pack_check.MANY_LEAST
            and not sources
            and {r.detail for r in outcomes.undone} == {PARTNER_CHANGED}
        ):
            pack_check.stop(self._tables, "no new pack was in the store as it had been written")

    def _candidates(self) -> pd.DataFrame:
        """Of the plan's, those that are still there, and that no reviewer or probe needs as they are."""
        plan, tables = self._plan, self._tables
        asked = (name for question in review.pending(tables) for name in (question.record_id, question.newer_id))
        taken = tables.catalog().columns("record_id", "heir", "gone", where=pc.field("heir").is_valid() & LIVE)
        spared = {*plan.dealt_with(), *asked, *taken.record_id, *take_baseline(plan, self._memory)}
        wanted, cache, parts = (pc.field("bundle") != 0) & ~among("record_id", spared), ComparisonCache(tables), []
        columns = [*COLUMNS, "record_id", "actor", "stated", "bundle"]
        nothing = parquet.concat(Planned, []).select(columns)  # an erasure can empty the plan
        for batch in chain([nothing], plan.batches(columns)):
            rows = batch.filter(wanted).to_pandas()
            is_seen = ~cache.is_fresh(rows) | (not tables.settings.consolidation.enabled)
            parts.append(rows[["key", "actor", "stated", "bundle"]].assign(is_seen=is_seen))
        candidates = pd.concat(parts, ignore_index=True)
        self.waiting.update(candidates.bundle.value_counts().to_dict())
        seen = candidates[candidates.is_seen]
        return seen[seen.duplicated("bundle", keep=False)]

    def _chosen(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """Whoever has been away longest comes first. Sessions are asked about only as far as the limit reaches."""
        users = candidates.groupby("actor").stated.agg(["max", "size"]).sort_values("max", kind="stable")
        since, away, present, records = away_since(self._packing, self._plan.snapshot.as_of), [], [], 0
        for some in batched(users.index, 8):
            if records >= self._left:
                break
            answers = in_parallel(lambda actor: has_session_since(self._memory, actor, since), some)
            for actor, is_present in zip(some, answers, strict=True):
                if is_present:
                    present.append(actor)
                elif records < self._left:
                    away.append(actor)
                    records += users["size"][actor]
        for bundle in candidates.bundle[candidates.actor.isin(present)].unique().tolist():
            del self.waiting[bundle]
        return candidates[candidates.actor.isin(away)]

    def _groups(self, keys: Ints) -> Iterator[list[Planned]]:
        wanted = pc.field("key").isin(keys)
        for _, records in by_owner(Planned, (batch.filter(wanted) for batch in self._plan.batches())):
            bundles = defaultdict[int, list[Planned]](list)
            for record in records:
                bundles[record.bundle].append(record)
            for group in chain.from_iterable(arrange(bundle, self._packing.lines) for bundle in bundles.values()):
                if len(group) <= self._left:
                    self._left -= len(group)
                    yield group

    def _create(self, groups: list[list[Planned]]) -> list[tuple[Entry, list[Planned]]]:
        """Its sources are looked at only before they go. If one has changed, the pack is taken back."""
        drafts = [self._draft(group) for group in groups]
        ready = self._unused(drafts)
        creations = (
            self._creation(draft, group)
            for draft, group in zip(drafts, groups, strict=True)
            if not ready[draft.fingerprint]
        )
        halfway = clock.now() + (self._plan.deadline - clock.now()) / 2  # the rest of the time is for their sources
        authority = dataclasses.replace(self._authority, until=halfway)
        self.outcomes += commit(self._tables, self._memory, creations, authority)
        ready = self._unused(drafts)
        pairs = zip((ready[draft.fingerprint] for draft in drafts), groups, strict=True)
        return [(packs.pop(), group) for packs, group in pairs if packs]

    def _unused(self, drafts: list[Record]) -> defaultdict[str, list[Entry]]:
        """By fingerprint, the packs that are like these and have never had a record in them."""
        catalog, found = self._tables.catalog(), defaultdict[str, list[Entry]](list)
        packs = catalog.entries(IS_PACK & LIVE & among("fingerprint", [draft.fingerprint for draft in drafts]))
        used = set(catalog.columns("pack", where=among("pack", [pack.record_id for pack in packs]))["pack"])
        for pack in packs:
            if pack.record_id not in used:
                found[pack.fingerprint].append(pack)
        return found

    def _are_found(self, made: list[tuple[Entry, list[Planned]]], keys: Ints) -> bool:
        """Waits until searches can show them. The first round of a night is the sample for all."""
        clock.sleep_until(max(pack.created for pack, _ in made) + self._tables.settings.list_lag)
        if "pack_check" in self._summary.figures:
            return True
        pairs = [(source, pack) for pack, group in made for source in group]
        check = pack_check.search(self._memory, pairs, Keys(keys))
        self._summary.figures["pack_check"] = check.figures
        if why := check.failure(self._tables.settings.min_read_score):
            pack_check.stop(self._tables, why)
        return not why

    def _draft(self, group: list[Planned]) -> Record:
        newest, now = group[-1], clock.now()
        text = join([source.text for source in group])
        stored = Stored("", text, newest.namespace, newest.strategy_id, "BASE", now, newest.stated, newest.metadata)
        return replace(
            describe_record(self._tables.lake, self._memory.strategies, stored, now),
            actor=newest.actor,
            claimants=newest.claimants,
            origin=min(source.origin for source in group),
            labels="",  # its lines have been screened
            lines=len(group),
        )

    def _creation(self, draft: Record, group: list[Planned]) -> Create:
        sources = [source.record_id for source in group]
        row = self._row("create", PACKED, content_hash=draft.content_hash, consolidated_from=sources)
        return Create(row, draft)

    def _removal(self, source: Planned, pack: Entry, group: list[Planned]) -> Remove:
        row = self._row(
            "archive", PACKED, source.record_id, content_hash=source.content_hash, consolidated_into=pack.record_id
        )
        return Remove(row, replace(source, pack=pack.record_id), [pack, *group])
