"""One tenant's part of the lake, opened under its settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import catalog, upgrade
from memory_lifecycle.lake.audit import Actions, Runs
from memory_lifecycle.lake.catalog import Archive
from memory_lifecycle.lake.chain import Chain
from memory_lifecycle.lake.enrolment import Enrolment, Leases
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.memo import Memos
from memory_lifecycle.lake.outbox import Outbox
from memory_lifecycle.lake.parquet import Row
from memory_lifecycle.lake.registers import Answer, Approval, Erasure, Hold, Policies, Register
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Action, Entry, Planned, Proposal, Question, Record, RunRow, Score
from memory_lifecycle.model.scopes import Reach

# Every folder of a tenant under `private/`, and whether it can hold a user's data. Erasure purges those that can.
PRIVATE = {
    **dict.fromkeys(["archive", "catalog", "embeddings", "holds", "intents", "previews", "queue", "work"], True),
    "outbox": True,
    **dict.fromkeys(["answers", "approvals", "asked", "erasures", "finished", "policies"], False),
    **dict.fromkeys(["chain", "late", "marks", "measures", "totals"], False),
}


class Tables:
    """With `remembers`, its folders can be told to keep what they have read."""

    def __init__(self, registry: Registry, name: str, remembers: bool = False) -> None:
        self.registry, self.lake, self.name = registry, registry.lake, name
        self.settings = registry.settings(name)
        self.enrolment = Enrolment(registry, name, self.settings)
        self.scope, self._id = self.enrolment.opened.scope, self.enrolment.opened.id
        self.memos = Memos(remembers)
        self.leases = Leases(self.enrolment, self.memos)
        self._catalog: catalog.Catalog | None = None
        self._can_lack_catalog = False

        actions, runs = self._public("actions", Action), self._public("runs", RunRow)
        links = self.lake.root / f"chain/tenant={self._id}"
        self.chain = Chain(self.lake.root, links, self.private("chain"), [actions, runs])
        self.actions, self.runs = (
            Actions(actions, self.private("late"), self.chain, self.settings),
            Runs(runs, self.chain),
        )
        self.scores = self._public("scores", Score)
        self.receipts = self.lake.root / f"receipts/tenant={self._id}"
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

    @property
    def registration(self) -> Registration:
        return self.enrolment.registration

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
        with self.leases.erasing():
            for name in (name for name, is_personal in PRIVATE.items() if is_personal and name != "archive"):
                self.private(name).purge()

    def private(self, name: str) -> Folder:
        assert name in PRIVATE
        return self.memos.over(name, self.lake.private(name, self._id))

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

    def reaches(self) -> list[Reach]:
        """Its scope, and what no other tenant has taken of its former ones."""
        left = [former.reach for former in self.registration.former if former.owes(former.scope)]
        return [Reach(self.scope), *left] if self.scope else left

    def enrol(self, check: bool = True, **accepted: Any) -> None:
        """Before anything is written for the tenant: from now on the config is held to this name and scope."""
        if self.name not in self.registry.stored:
            if any(former.scope.memory_id != self.settings.memory_id for former in self.registration.former):
                with self.leases.tenant():
                    upgrade.note_former_memories(self.catalog(), self.actions, self.policies)
            self.actions.index()
        self.enrolment.update(check, **accepted)

    def _public(self, name: str, row: type[Row]) -> Table[Row]:
        """These files never move, so a row keeps the name that its tenant had when it was written."""
        names = dict.fromkeys(reversed(self.enrolment.opened.names))
        present, *earlier = (self.lake.root / f"{name}/tenant={tenant}" for tenant in names)
        return Table(row, self.memos.over(name, present), earlier)
