"""The register of erasures. A file each, which moves to `closed/` once nothing more can appear.

`index` has all the closed ones again, so that years of them take one request, and the ids of the rest, so that a lost
file shows.
"""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct, field

from memory_lifecycle.lake.damage import Damage, dispensable
from memory_lifecycle.lake.folder import File, Folder, visible
from memory_lifecycle.lake.registers import Item
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.model.scopes import Reach, Scope
from memory_lifecycle.parallel import in_parallel

EVERYONE = "everyone"  # the subject of an erasure that offboards a tenant
INDEX, CLOSED = "index", "closed"


class Leftover(Struct, frozen=True):
    """What may be a user's, or is theirs and out of reach."""

    id: str  # a record's, or a name for events or a scope's queries
    place: str  # records, archive, catalog, events, queries or elsewhere
    shape: str | None  # of its namespace
    count: int = 1


class Erasure(Item, frozen=True, kw_only=True):
    """Covers what the user had in memory at `at`, and what the service extracted from that afterwards."""

    subject: str  # keyed hash of the user's id, or `EVERYONE`
    first_requested: datetime  # `at` moves when the request is repeated
    last_event: datetime  # the latest time that an event or query then claimed, if after `at`: clocks can be hours off
    matched: bool = False
    finished: bool = False  # nothing that it covers was left, by a hold, a failure or a doubt
    swept: bool = False  # and nothing more can appear
    in_doubt: list[str] = field(default_factory=list)  # content hashes of records that a lost call may yet create
    contents: list[str] = field(default_factory=list)  # and of those still to go, which the service may reissue
    within: list[Reach] = field(default_factory=list)  # set by a move: it is not about a namesake anywhere else
    follows: str | None = None  # the same user's erasure before this one
    included: list[str] = field(default_factory=list)  # the ids of leftovers that a person says are the user's
    dismissed: list[str] = field(default_factory=list)  # and of those that are not, or have been seen to
    stranded: list[Leftover] = field(default_factory=list)  # their records in a memory or path that the tenant has left
    counts: dict[str, int] = field(default_factory=dict)  # erased so far, by place
    counted_until: datetime | None = None  # `counts` has its rows in `actions` up to then
    completed: datetime | None = None
    keepers: list[str] = field(default_factory=list)  # keyed: actors that may be made up, and each with its session
    searched_until: datetime | None = None  # the last search saw what was written until then
    dag_runs: list[str] = field(default_factory=list)  # that were given the user's id
    users: list[str] = field(default_factory=list)  # of a whole tenant: the keyed ids of those whose events are to go
    references: list[str] = field(default_factory=list)  # the requester's own, such as a ticket's number

    @property
    def is_of_everyone(self) -> bool:
        return self.subject == EVERYONE

    def reaches(self, entry: Entry, memory_id: str) -> bool:
        """`memory_id` is the tenant's present one."""
        return self.reaches_path(entry.memory_id or memory_id, entry.namespace)

    def reaches_path(self, memory_id: str, namespace: str) -> bool:
        return not self.within or any(reach.holds(memory_id, namespace) for reach in self.within)

    def reaches_into(self, scope: Scope | None) -> bool:
        return not self.within or any(reach.overlaps(scope) for reach in self.within)


class Index(Struct, frozen=True):
    closed: dict[str, Erasure] = field(default_factory=dict)
    open: set[str] = field(default_factory=set)


class Erasures:
    """Writing needs the lease `erasing`. An open file outranks a closed one of its id."""

    def __init__(self, folder: Folder, damage: Damage) -> None:
        self.folder, self._damage = folder, damage
        self._known: dict[File, Erasure] = {}
        self._index: tuple[File | None, Index] = None, Index()

    def all(self) -> list[Erasure]:
        """As they stand now, oldest first. Only the files that changed are read again."""
        found, missing = self._read()
        if missing:  # it may have been closed under us
            found, missing = self._read()
        for name in sorted(missing):
            with self._damage.passable():
                raise self.folder.damaged(f"{name}.json", "missing")
        return sorted(found.values(), key=lambda erasure: erasure.at)

    def get(self, name: str) -> Erasure | None:
        return self.folder.load(f"{name}.json", Erasure) or self._indexed(self.folder.children()).closed.get(name)

    def closed(self, name: str) -> Erasure | None:
        """From its own file, whatever the index says."""
        return self._load(File(f"{CLOSED}/{name}.json", 0, ""))

    def put(self, *erasures: Erasure) -> None:
        index = self._indexed(self.folder.children())
        closed = {erasure.id: erasure for erasure in erasures if erasure.swept}
        for erasure in erasures:
            self.folder.save(f"{CLOSED}/{erasure.id}.json" if erasure.swept else f"{erasure.id}.json", erasure)
        still_open = index.open.union(erasure.id for erasure in erasures) - closed.keys()
        if closed or still_open != index.open:
            self.folder.save(INDEX, Index(index.closed | closed, still_open))
        if closed:
            self.folder.delete(f"{name}.json" for name in closed)

    @property
    def is_untidy(self) -> bool:
        """As last read: the index is lost, or an earlier release has left closed ones among the open."""
        file, index = self._index
        return bool(index.closed and not file) or any(erasure.swept for erasure in self._known.values())

    def tidy(self, giving_up: Collection[str] = ()) -> None:
        """Writes the index anew."""
        self.folder.delete(f"{folder}{name}.json" for name in giving_up for folder in ("", f"{CLOSED}/"))
        found, missing = self._read()
        unswept = {name for name, erasure in found.items() if not erasure.swept}
        self.folder.save(INDEX, Index(self._index[1].closed, unswept | missing.difference(giving_up)))
        self.put(*(erasure for erasure in self._known.values() if erasure.swept))

    def _read(self) -> tuple[dict[str, Erasure], set[str]]:
        """By id; and the ids of those that should have a file, and have none."""
        children = visible(self.folder.children())
        files, index = [file for file in children if file.path.endswith(".json")], self._indexed(children)
        fresh = [file for file in files if file not in self._known]
        loaded = self._known | dict(zip(fresh, in_parallel(self._load, fresh), strict=True))
        self._known = {file: erasure for file in files if (erasure := loaded[file])}
        found = index.closed | {erasure.id: erasure for erasure in self._known.values()}
        expected = index.open.union(file.path.removesuffix(".json") for file in files) - found.keys()
        return found, {name for name in expected if self.folder.url(f"{name}.json") not in self._damage.met}

    def _indexed(self, children: list[File]) -> Index:
        file = next((child for child in children if child.path == INDEX), None)
        if not file or file != self._index[0]:
            self._index = None, Index()
            with dispensable():
                if file and (index := self.folder.load(INDEX, Index)):
                    self._index = file, index
            if not self._index[0] and any(child.path == CLOSED for child in children):
                closed = filter(None, in_parallel(self._load, self.folder.files(CLOSED)))
                self._index = None, Index({erasure.id: erasure for erasure in closed})
        return self._index[1]

    def _load(self, file: File) -> Erasure | None:
        with self._damage.passable():
            return self.folder.load(file.path, Erasure)
        return None
