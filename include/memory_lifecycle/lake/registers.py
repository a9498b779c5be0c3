"""What people have decided: holds, answers, approvals, erasures and settings. A file each, written with no lease."""

from collections.abc import Iterable
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct, field

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.model.scopes import Reach, Scope
from memory_lifecycle.parallel import in_parallel

EVERYONE = "everyone"  # the subject of an erasure that offboards a tenant


class Item(Struct, frozen=True, kw_only=True):
    id: str
    at: datetime
    operator: str


class Hold(Item, frozen=True, kw_only=True):
    """On a record, on a user, or with neither on the whole tenant."""

    reason: str
    owner: str
    actor: str | None = None
    record_id: str | None = None
    content_hash: str | None = None  # of a record that no inventory had seen, to follow it if it is reissued first
    expires: datetime | None = None
    released: datetime | None = None

    @property
    def scope(self) -> str:
        return "record" if self.record_id else "user" if self.actor else "tenant"

    def is_active(self, moment: datetime) -> bool:
        return self.at <= moment and all(end is None or moment < end for end in (self.expires, self.released))


class Answer(Item, frozen=True, kw_only=True):
    """Binds to the content that was asked about. The first has its question's id; a changed one adds `~2` and so on."""

    content_hash: str | None
    choice: str
    topic: str = "sensitive"

    @property
    def question(self) -> str:
        return self.id.partition("~")[0]


class Approval(Item, frozen=True, kw_only=True):
    ceiling: int
    policy_version: str
    used_by: str | None = None  # a run's id, or `withdrawn`
    early_copies: bool = False  # whoever gave it knew that copies would be destroyed early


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


T = TypeVar("T", bound=Item)


class Register(Generic[T]):
    def __init__(self, folder: Folder, kind: type[T]) -> None:
        self.folder, self._kind = folder, kind
        self._known: dict[File, T | None] = {}

    def all(self) -> list[T]:
        """As they stand now, oldest first. Only the files that changed are read again."""
        files = self.folder.files()
        fresh = [file for file in files if file not in self._known]
        loaded = in_parallel(lambda file: self.folder.load(file.path, self._kind), fresh)
        self._known.update(zip(fresh, loaded, strict=True))
        return sorted(filter(None, map(self._known.get, files)), key=lambda item: item.at)

    def get(self, name: str) -> T | None:
        return self.folder.load(f"{name}.json", self._kind)

    def put(self, item: T) -> None:
        self.folder.save(f"{item.id}.json", item)

    def discard(self, items: Iterable[T]) -> None:
        self.folder.delete([f"{item.id}.json" for item in items])


class Policies:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def keep(self, settings: Tenant) -> None:
        self._folder.create(f"{settings.policy_version}.json", settings.model_dump_json().encode())

    def get(self, version: str) -> Tenant:
        try:
            return Tenant.model_validate_json(self._folder.read(f"{version}.json"), extra="ignore")
        except (ValueError, FileNotFoundError):
            raise DamagedError(self._folder.url(f"{version}.json")) from None

    def all(self) -> dict[str, Tenant]:
        versions = [path.removesuffix(".json") for path in self._folder.paths() if path.endswith(".json")]
        return {version: self.get(version) for version in versions}
