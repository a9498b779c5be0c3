"""A run: its name, its date, and whether it may change anything."""

import hashlib
import re
import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError

ACTING_WINDOW = timedelta(hours=20)


@dataclass(frozen=True)
class Run:
    id: str
    date: date
    due: datetime
    operator: str
    backfill: bool = False
    approve: int | None = None
    preview_merges: bool = False
    allowance: int | None = None  # the removals that a member's fleet leaves it

    @classmethod
    def by_hand(cls, purpose: str, operator: str) -> "Run":
        now = clock.now()
        return cls(f"{purpose}__{now:%Y-%m-%dT%H%M%S}_{uuid.uuid4().hex[:6]}", now.date(), now, operator)

    @property
    def is_live(self) -> bool:
        """The past is read-only: a backfill, a run with an older date and a run that is long overdue only score."""
        return not self.backfill and self.date >= self.due.date() and clock.now() < self.due + ACTING_WINDOW

    def require_live(self) -> None:
        if not self.is_live:
            raise RefusedError("this run has a past date or was due over 20 hours ago, so it may not change the store")

    @property
    def slug(self) -> str:
        """The id as a file name."""
        return f"{re.sub(r'[^A-Za-z0-9_-]', '', self.id)[:60]}-{hashlib.sha256(self.id.encode()).hexdigest()[:8]}"
