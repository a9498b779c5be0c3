"""All that the console calls inside the web server. It only reads, and gives plain values."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
import pyarrow as pa

from memory_lifecycle.config import load_config
from memory_lifecycle.console import pages
from memory_lifecycle.console import reveal as revealing
from memory_lifecycle.console.query import Query
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError as LifecycleError
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.errors import describe as describe
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.orchestration.context import connect_through


def check() -> None:
    """A folder that this machine lacks would pass for an empty lake."""
    if not (root := _deployment().lake.root).exists("format.json"):
        raise RefusedError(f"it finds no lake at {root.url()}")


def page(name: str, query: Mapping[str, str]) -> Any:
    with _tidily():
        return json.loads(msgspec.json.encode(pages.page(_deployment(), name, Query.of(query))))


def reveal(references: Iterable[str]) -> dict[str, dict[str, Any]]:
    with _tidily():
        return {name: shown._asdict() for name, shown in revealing.reveal(_deployment(), references).items()}


def key_of(actor: str) -> str:
    return _deployment().lake.keyed(checked_actor(actor))


def file(tenant: str, path: str) -> bytes:
    folder = _deployment().tables(tenant).outbox.folder
    if path.endswith(".key") or path not in folder.paths():
        raise UsageError("the file has lapsed, or an erasure has taken it. Run the job again")
    return folder.read(path)


@contextmanager
def _tidily() -> Iterator[None]:
    """Else each of the server's threads keeps the memory that its last request took."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()


def _deployment() -> Deployment:
    """A person is waiting, so it takes the whole share of the quota, as a command does."""
    return Deployment(load_config(), connect_through)
