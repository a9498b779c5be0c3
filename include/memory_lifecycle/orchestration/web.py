"""All that the console reads from the lake, inside the web server. It gives plain values."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from memory_lifecycle.config import Config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.lake.layout import FORMAT_FILE
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.orchestration.context import connect_through
from memory_lifecycle.pages import lake
from memory_lifecycle.pages.blocks import as_data
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.reveal import reveal

MOST_TENANTS = 25


class TooLargeError(LifecycleError):
    code = "too_large"


class Web:
    def __init__(self, config: Config) -> None:
        """A person is waiting, so it takes the whole share of the quota, as a command does."""
        self._deployment = Deployment(config, connect_through)

    def has_lake(self) -> bool:
        return self._deployment.lake.root.exists(FORMAT_FILE)

    def page(self, name: str, query: Mapping[str, str]) -> dict[str, Any]:
        if name == "report" and len(self._deployment.covered_by(query.get("tenant"))) > MOST_TENANTS:
            raise TooLargeError(f"a report on over {MOST_TENANTS} tenants takes longer than a page may")
        with _tidily():
            return as_data(lake.page(self._deployment, name, Query.of(query)))

    def reveal(self, references: Iterable[str]) -> dict[str, dict[str, Any]]:
        with _tidily():
            return {name: shown._asdict() for name, shown in reveal(self._deployment, references).items()}

    def key_of(self, actor: str) -> str:
        return self._deployment.lake.keyed(checked_actor(actor))

    def file(self, tenant: str, path: str) -> bytes:
        folder = self._deployment.tables(self._deployment.registry.present_name(tenant)).outbox.folder
        if path.endswith(".key") or path not in folder.paths():
            raise UsageError("the file is over three days old, or an erasure has taken it. Run the job again")
        return folder.read(path)


@contextmanager
def _tidily() -> Iterator[None]:
    """Else each of the server's threads keeps the memory that its last request took."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()
