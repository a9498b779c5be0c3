"""One tenant's part of the lake, opened under its settings."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.config import Config
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import catalog
from memory_lifecycle.lake.archive import Archive
from memory_lifecycle.lake.audit import Actions, Runs
from memory_lifecycle.lake.chain import Chain
from memory_lifecycle.lake.folder import Folder, OpenS3, default_s3
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.lease import leased
from memory_lifecycle.lake.memo import Memo, Remembered
from memory_lifecycle.lake.outbox import Outbox
from memory_lifecycle.lake.parquet import Row
from memory_lifecycle.lake.policies import Policies
from memory_lifecycle.lake.registers import Answer, Approval, Erasure, Hold, Register
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Action, Entry, Planned, Proposal, Question, Record, RunRow, Score
from memory_lifecycle.model.run import Run
from memory_lifecycle.model.scopes import Reach

# Every folder of a tenant under `private/`, and whether it can hold a user's data. Erasure purges those that can.
PRIVATE = {
    **dict.fromkeys(["archive", "catalog", "embeddings", "holds", "intents", "previews", "queue", "work"], True),
    "outbox": True,
    **dict.fromkeys(["answers", "approvals", "asked", "erasures", "finished", "policies"], False),
    **dict.fromkeys(["chain", "late", "marks", "measures", "totals"], False),
}
# A night that holds the tenant's lease has the first to itself. Anyone may write to the second.
LEASED = ("catalog", "marks", "measures", "queue", "runs", "totals", "work")
OPEN = ("actions", "answers", "chain", "holds", "intents", "late")


def open_registry(config: Config, open_s3: OpenS3 = default_s3) -> Registry:
    return Registry(Lake.open(Folder.at(config.lake, open_s3)), config)


def listing_lease(lake: Lake, fleet: str) -> AbstractContextManager[None]:
    return leased(lake.root, f"listing-fleet={fleet}")


class Tables:
    """With `remembers`, its folders can be told to keep what they have read."""

    def __init__(self, registry: Registry, name: str, remembers: bool = False) -> None:
        self.registry, self.lake, self.name = registry, registry.lake, name
        self._memos: dict[str, Memo] = {}
        self.settings = registry.settings(name)
        self._opened = self.registration
        self.scope = self._opened.scope
        self._leases: list[str] = []
        self._catalog: catalog.Catalog | None = None
        self._can_lack_catalog = False
        if remembers:
            self._memos = {n: Memo(self.private(n) if n in PRIVATE else self._named(n)[0]) for n in LEASED + OPEN}

        actions, runs = self._public("actions", Action), self._public("runs", RunRow)
        links = self.lake.root / f"chain/tenant={self._opened.id}"
        self.chain = Chain(self.lake.root, links, self.private("chain"), [actions, runs])
        self.actions, self.runs = Actions(actions, self.private("late"), self.chain), Runs(runs, self.chain)
        self.scores = self._public("scores", Score)
        self.receipts = self.lake.root / f"receipts/tenant={self._opened.id}"
        self.archive = Archive(self.lake, self.private("archive"))
        self.outbox = Outbox(self.private("outbox"))
        self.policies = Policies(self.private("policies"))
        self.holds = Register(self.private("holds"), Hold)
        self.answers = Register(self.private("answers"), Answer)
        self.approvals = Register(self.private("approvals"), Approval)
        self.erasures = Register(self.private("erasures"), Erasure)
        self.work = self.private("work")  # where a run keeps its working copy
        self.listings = Table(Record, self.private("work"), suffix="records.parquet")
        self.plans = Table(Planned, self.private("work"), suffix="plan.parquet")
        self.proposals = Table(Proposal, self.private("work"), suffix="verdicts.parquet", about="sources")
        self.previews = Table(Proposal, self.private("previews"), about="sources")
        self.queue = Table(Question, self.private("queue"))

    @classmethod
    def open(cls, config: Config, name: str, open_s3: OpenS3 = default_s3) -> "Tables":
        """Refuses a config that disagrees with the lake. It writes nothing."""
        return cls.agreed(open_registry(config, open_s3), name)

    @classmethod
    def agreed(cls, registry: Registry, name: str, remembers: bool = False) -> "Tables":
        registry.require_agreement(name)
        return cls(registry, name, remembers)

    @property
    def registration(self) -> Registration:
        return self.registry.tenants.get(self.name) or Registration.first(self.name, self.settings)

    @property
    def copy_days(self) -> int:
        """The recovery window. A shorter one in the settings counts only once it is accepted."""
        return max(self.settings.archive_days, self.registration.archive_days)

    def personal(self) -> list[Table[Any]]:
        """Each table above whose folder can hold a user's data."""
        folders = [self.private(name) for name, is_personal in PRIVATE.items() if is_personal]
        return [table for table in vars(self).values() if isinstance(table, Table) and table.folder in folders]

    def purge(self) -> None:
        """Destroys the old versions of all that can hold a user's data. The archive's go with each copy."""
        with self.erasing():
            for name in (name for name, is_personal in PRIVATE.items() if is_personal and name != "archive"):
                self.private(name).purge()

    def private(self, name: str) -> Folder:
        assert name in PRIVATE
        return self._remembered(name, self.lake.private(name, self._opened.id))

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Needs the tenant's lease. What others may write is read again after the wait for another lease."""
        with ExitStack() as stack:
            for memo in self._memos.values():
                stack.enter_context(memo.switched(is_on=True))
            yield

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """In the block, what others may write is read each time."""
        with ExitStack() as stack:
            for memo in (memo for name, memo in self._memos.items() if name in OPEN):
                stack.enter_context(memo.switched(is_on=False))
            yield

    def await_listing(self) -> None:
        """Before a search or a scrub. A fleet's listing that is under way may yet store what has just been deleted."""
        if self.registry.config.fleet_of(self.name):
            with listing_lease(self.lake, self.name.partition(".")[0]):
                pass

    def catalog(self) -> catalog.Catalog:
        """As it is now."""
        folder = self.private("catalog")
        if self._catalog is None or self._catalog.version != folder.version(catalog.FILE):
            found = catalog.Catalog(Table(Entry, folder))
            # Without it, copies could be neither restored nor lapsed.
            found.is_lost = not found.version and bool(self.archive.folder.paths())
            self._catalog = found
        if self._catalog.is_lost and not self._can_lack_catalog:
            self._catalog = None
            raise RefusedError(
                f"{folder.url(catalog.FILE)} is missing, so the copies in {self.archive.folder.url()} are lost to "
                "us. Restore it from a backup, or delete them"
            )
        return self._catalog

    @contextmanager
    def even_without_catalog(self) -> Iterator[None]:
        """For erasure and export, which search the archive itself. But only the catalog can follow a record's hold."""
        self._can_lack_catalog = not any(hold.record_id and hold.is_active(clock.now()) for hold in self.holds.all())
        try:
            yield
        finally:
            self._can_lack_catalog = False

    def all_holds(self) -> list[Hold]:
        """Its own, and those that were placed on its paths before a fleet had them."""
        holds = self._none_lost(self.holds, self.name)
        for ancestor, until in self.registry.ancestors(self.name):
            if ancestor.holds:
                register = Register(self.lake.private("holds", ancestor.id), Hold)
                holds += [hold for hold in self._none_lost(register, ancestor.names[-1]) if hold.at <= until]
        return holds

    def _none_lost(self, register: Register[Hold], name: str) -> list[Hold]:
        """Refuses to go on without one that the registry knows."""

        def known() -> set[str]:
            return set(found.holds) if (found := self.registry.tenants.get(name)) else set()

        holds = register.all()
        if lost := known() - {hold.id for hold in holds}:
            self.registry.reload()
            for hold_id in sorted(lost & known()):
                raise RefusedError(
                    f"{register.folder.url(hold_id)}.json is missing. Restore it, or place the hold again and run "
                    f"`memory-lifecycle hold release {hold_id} --tenant {name}`"
                )
        return holds

    def track_holds(self, placed: Collection[str] = (), ended: Collection[str] = ()) -> None:
        def tracked() -> Registration:
            self._require_unmoved()
            return replace(self.registration, holds=sorted({*self.registration.holds, *placed}.difference(ended)))

        self.enrol()
        if tracked() != self.registration:
            self.registry.update(lambda: {self.name: tracked()})

    def reaches(self) -> list[Reach]:
        """Its scope, and what no other tenant has taken of its former ones."""
        left = [former.reach for former in self.registration.former if former.owes(former.scope)]
        return [Reach(self.scope), *left] if self.scope else left

    def neighbours(self) -> list[str]:
        """The other tenants of the same memory."""
        scopes = self.registry.configured | {name: found.scope for name, found in self.registry.tenants.items()}
        sharing = [name for name, scope in scopes.items() if scope and scope.memory_id == self.settings.memory_id]
        return [name for name in sharing if name != self.name]

    def enrol(self, check: bool = True, **accepted: Any) -> None:
        """Before anything is written for the tenant: from now on the config is held to this name and scope."""

        def wanted() -> Registration:
            now = {"policy_version": self.settings.policy_version, "archive_days": self.copy_days, "is_resting": False}
            return replace(self.registration, **now | accepted)

        def checked() -> dict[str, Registration | None]:
            if check:
                self.registry.require_agreement(self.name)
            self._require_unmoved()
            return {self.name: wanted()}

        if self.registry.stored.get(self.name) != wanted():
            if self.name not in self.registry.stored:
                self._note_former_memories()
                self.actions.index()
            self.policies.keep(self.settings)
            self.registry.update(checked)

    def lease(self) -> AbstractContextManager[None]:
        return self.leased("tenant")

    @property
    def is_leased(self) -> bool:
        return "tenant" in self._leases

    def erasing(self) -> AbstractContextManager[None]:
        """Lets an erasure delete without waiting for the tenant's lease. Whoever needs both takes that one first."""
        return self.leased("erasing-tenant")

    @contextmanager
    def leased(self, name: str) -> Iterator[None]:
        """Taking it again inside the block is free."""
        with ExitStack() as stack:
            if name not in self._leases:
                stack.enter_context(leased(self.lake.root, f"{name}={self._opened.id}"))
                if not self.is_leased:  # which a rename or a move needs too
                    self.registry.reload()
                    self._require_unmoved()
                for memo in (memo for folder, memo in self._memos.items() if folder in OPEN):
                    memo.forget()
                self._leases.append(name)
                stack.callback(self._leases.remove, name)
            yield

    def action(
        self, run: Run, action: str, reason: str, record_id: str | None = None, status: str = "done", **more: Any
    ) -> Action:
        """An audit row, not yet written."""
        given: dict[str, Any] = {
            "run_id": run.id,
            "policy_version": self.settings.policy_version,
            "operator": run.operator,
        }
        return Action(record_id=record_id, action=action, status=status, reason=reason, at=clock.now(), **given | more)

    def _public(self, name: str, row: type[Row]) -> Table[Row]:
        present, *earlier = self._named(name)
        return Table(row, self._remembered(name, present), earlier)

    def _named(self, table: str) -> list[Folder]:
        """These files never move, so a row keeps the name that its tenant had when it was written."""
        return [self.lake.root / f"{table}/tenant={name}" for name in dict.fromkeys(reversed(self._opened.names))]

    def _remembered(self, name: str, folder: Folder) -> Folder:
        return Remembered.over(self._memos[name]) if name in self._memos else folder

    def _require_unmoved(self) -> None:
        alike = (found for found in self.registry.tenants.values() if found.id == self._opened.id)
        now = self.registry.tenants.get(self.name) or next(alike, self._opened)
        if (now.names, now.scope) != (self._opened.names, self._opened.scope):
            raise RefusedError(f"tenant {self.name} was renamed or moved after this run began")

    def _note_former_memories(self) -> None:
        """The first release did not say which memory a copy came from, but the policy of its removal does."""
        memories = {former.scope.memory_id for former in self._opened.former}
        if memories - {self.scope and self.scope.memory_id}:
            with self.lease():
                policies, removals = self.policies.all(), self.actions.where(pc.field("action") == "archive")
                known = (removal for removal in removals if removal.policy_version in policies)
                self.catalog().amend(
                    {str(row.record_id): {"memory_id": policies[row.policy_version].memory_id} for row in known}
                )
