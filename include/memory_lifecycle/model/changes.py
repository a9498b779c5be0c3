"""Changes as data: what is to be done, what must still be true by then, and who asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from memory_lifecycle.model.rows import Action, Entry, Record
from memory_lifecycle.model.run import Run


@dataclass(frozen=True)
class Remove:
    """`action` is the audit row that success will earn. An `archive` needs the whole `Record`, to copy it."""

    action: Action
    record: Entry
    partners: Sequence[Entry] = ()  # what stands for it, and what goes with it: each must still say what it said
    passes_on_delete: bool = False


@dataclass(frozen=True)
class Create:
    action: Action
    record: Record
    partners: Sequence[Entry] = ()  # its sources, which must be there, unchanged and not held


@dataclass(frozen=True)
class DestroyCopy:
    action: Action
    record: Entry
    partners = ()


class Event(NamedTuple):
    actor: str
    session: str
    id: str
    at: datetime  # as its writer gave it
    content: dict[str, Any] | None = None  # where it was asked for


@dataclass(frozen=True)
class DeleteEvents:
    actor: str  # the user whose they are
    events: Sequence[Event]


Change = Remove | Create | DestroyCopy


@dataclass(frozen=True)
class Authority:
    """A night is held to a number of removals, and a lapse to the recovery window. A person's request names its own."""

    asker: Literal["night", "lapse", "restore", "request", "erasure", "move"]
    run: Run
    read_at: datetime  # when the records were read from the store
    removals: int | None = None
    until: datetime | None = None  # no batch begins later; the rest wait for another night
    trusts_listing: bool = False  # an erasure has just listed more records than it has time to ask about
