"""One tenant's part of the lake, opened under its settings."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from memory_lifecycle.errors import REPAIR, DamagedError
from memory_lifecycle.lake import upgrade
from memory_lifecycle.lake.audit import Actions, Runs
from memory_lifecycle.lake.catalog import FILE, Archive, Catalog
from memory_lifecycle.lake.chain import Chain
from memory_lifecycle.lake.damage import PUT_BACK, Damage, dispensable
from memory_lifecycle.lake.enrolment import Enrolment, Leases
from memory_lifecycle.lake.erasures import Erasures
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.memo import Memos
from memory_lifecycle.lake.outbox import Outbox
from memory_lifecycle.lake.parquet import Row
from memory_lifecycle.lake.registers import Answer, Approval, Hold, Policies, Register
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Action, Entry, Planned, Proposal, Question, Record, RunRow, Score
from memory_lifecycle.model.scopes import Reach

# Every folder of a tenant under `private/`, and whether it can hold a user's data. Erasure purges those that can.
PRIVATE = {
    **dict.fromkeys(["archive", "catalog", "embeddings", "holds", "intents", "previews", "queue", "work"], True),
    "outbox": True,
    **dict.fromkeys(["answers", "approvals", "asked", "erasures", "finished", "policies"], False),
    **dict.fromkeys(["chain", "digest", "late", "marks", "measures", "totals", "written-off"], False),
}


# Where `repair` is no remedy for a damaged file.
REMEDIES = dict.fromkeys(["archive", "receipts", "scores"], PUT_BACK) | {
    "queue": "the next night makes it anew",
    "work": "start a new run",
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
        self._catalog: Catalog | None = None
        self._witness = f"witness/tenant={self._id}"
        self.damage = Damage(self.lake.root, self.private("written-off"))
        actions, runs = self._public("actions", Action), self._public("runs", RunRow)
        links = self.lake.root / f"chain/tenant={self._id}"
        self.chain = Chain(self.lake.root, links, self.private("chain"), [actions, runs])
        self.actions, self.runs = (
            Actions(actions, self.private("late"), self.private("digest"), self.chain, self.damage, self.settings),
            Runs(runs, self.chain, self.damage),
        )
        self.scores = self._public("scores", Score)
        self.receipts = _with_remedy("receipts", self.lake.root / f"receipts/tenant={self._id}")
        self.archive = Archive(self.lake, self.private("archive"))
        self.outbox = Outbox(self.private("outbox"))
        self.policies = Policies(self.private("policies"))
        self.holds = Register(self.private("holds"), Hold)
        self.answers = Register(self.private("answers"), Answer)
        self.approvals = Register(self.private("approvals"), Approval)
        self.erasures = Erasures(self.private("erasures"), self.damage)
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
        return self.memos.over(name, _with_remedy(name, self.lake.private(name, self._id)))

    def catalog(self) -> Catalog:
        """As it is now. One that is lost, or older than the lake, is refused unless damage is tolerated."""
        found = self.any_catalog()
        if found.loss and not self.damage.is_tolerated:
            raise found.loss
        if found.behind and not self.damage.is_tolerated:
            url = self.private("catalog").url(FILE)
            raise DamagedError(url, f"wait for the next night, or {REPAIR}", "older than the rest of the lake")
        return found

    def any_catalog(self) -> Catalog:
        folder = self.private("catalog")
        if self._catalog is None or self._catalog.version != folder.version(FILE):
            witnessed = self._witnessed  # first, since a writer notes it last
            found = Catalog(Table(Entry, folder), partial(self.lake.root.save, self._witness))
            if not found.version and (witnessed or self.archive.folder.paths()):
                found.loss = folder.damaged(FILE, "missing")
            found.behind = max(0, witnessed - found.header.revision)
            self._catalog = found
        return self._catalog

    @cached_property
    def _witnessed(self) -> int:
        """The catalog's last revision, which is noted apart from it."""
        with dispensable():
            return self.lake.root.load(self._witness, int) or 0
        return 0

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
        present, *earlier = (_with_remedy(name, self.lake.root / f"{name}/tenant={tenant}") for tenant in names)
        return Table(row, self.memos.over(name, present), earlier)


def _with_remedy(name: str, folder: Folder) -> Folder:
    return replace(folder, remedy=REMEDIES.get(name, REPAIR))
