"""What people have decided: holds, answers, approvals and settings. A file each, written with no lease."""

from collections.abc import Iterable
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.parallel import in_parallel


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
    content_hash: str | None = None  # to follow the record if it is reissued while the catalog does not know it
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
            raise DamagedError(
                self._folder.url(f"{version}.json"), "put it back from a backup", "missing or damaged"
            ) from None

    def all(self) -> dict[str, Tenant]:
        versions = [path.removesuffix(".json") for path in self._folder.paths() if path.endswith(".json")]
        return {version: self.get(version) for version in versions}
