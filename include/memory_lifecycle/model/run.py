"""A run, and the changes that it asks for: what is to be done, what must still be true by then, and who asks."""

import hashlib
import re
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.model.rows import Action, Entry, Record

ACTING_WINDOW = timedelta(hours=20)
# How long a task may run, and how much of that is left for the batch that is under way and for the books.
STEP_TIME, SHARD_TIME, MARGIN = timedelta(hours=4), timedelta(hours=11), timedelta(hours=1)


class Spend(NamedTuple):
    """On models."""

    calls: int = 0
    tokens: int = 0
    embeddings: int = 0

    @classmethod
    def of(cls, counts: Counter[str]) -> "Spend":
        """From the counts of an `Aws`."""
        return cls(counts["model_calls"], counts["input_tokens"] + counts["output_tokens"], counts["embeddings"])

    def less(self, other: "Spend") -> "Spend":
        return Spend(*(max(0, own - spent) for own, spent in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Run:
    id: str
    date: date
    due: datetime
    operator: str
    backfill: bool = False
    approve: int | None = None
    preview_merges: bool = False
    is_in_airflow: bool = False
    # What a member's fleet leaves it: removals, a budget, and time.
    allowance: int | None = None
    budget: Spend | None = None
    until: datetime | None = None

    @classmethod
    def by_hand(cls, purpose: str, operator: str) -> "Run":
        now = clock.now()
        return cls(f"{purpose}__{now:%Y-%m-%dT%H%M%S}_{uuid.uuid4().hex[:6]}", now.date(), now, operator)

    @property
    def is_live(self) -> bool:
        """The past is read-only: a backfill, a run with an older date and a run that is long overdue only score."""
        return not self.backfill and self.date >= self.due.date() and clock.now() < self.due + ACTING_WINDOW

    @property
    def source(self) -> str:
        return "live" if self.is_live else "replay"

    def deadline(self) -> datetime:
        """Of a step that begins now. The quota allows a few removals a second, so a backlog can outlast a night."""
        return min(
            self.due + ACTING_WINDOW - MARGIN, clock.now() + STEP_TIME - MARGIN, self.until or self.due + ACTING_WINDOW
        )

    def require_live(self) -> None:
        if not self.is_live:
            raise RefusedError("this run has a past date or was due over 20 hours ago, so it may not change the store")

    @property
    def slug(self) -> str:
        """The id as a file name."""
        return f"{re.sub(r'[^A-Za-z0-9_-]', '', self.id)[:60]}-{hashlib.sha256(self.id.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Remove:
    """`action` is the audit row that success will earn. An `archive` needs the whole `Record`, to copy it."""

    action: Action
    record: Entry
    partners: Sequence[Entry] = ()  # what stands for it, and what goes with it: each must still say what it said
    passes_on_delete: bool = False
    is_needed: bool = False  # a pack with a line that has not come back


@dataclass(frozen=True)
class Create:
    action: Action
    record: Record
    partners: Sequence[Entry] = ()  # its sources, which must be there, unchanged and not held
    source: Entry | None = None  # the packed record that it gives back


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
    may_pause: bool = False  # rather than wait for new records to show, it ends, and is asked again
    trusts_listing: bool = False  # an erasure has just listed more records than it has time to ask about
