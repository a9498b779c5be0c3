"""The last look before each batch."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import when
from memory_lifecycle.lake.rows import Entry
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.describe import fingerprint
from memory_lifecycle.steps.records.standing import Erased, Holds

CLOCK_SKEW = timedelta(seconds=2)


class Guard:
    """`since` is when the records were read from the store."""

    def __init__(self, workspace: Workspace, run: Run, since: datetime, check_lease: Callable[[], None]) -> None:
        self._workspace, self._run, self._since, self._check_lease = workspace, run, since, check_lease
        self._current: dict[str, str] = {}

    def require_authority(self) -> None:
        self._check_lease()
        self._run.require_live()

    def objections(self, entries: Sequence[Entry]) -> dict[str, str]:
        """Why some of these records must now be left alone, by record id."""
        workspace, now = self._workspace, clock.now()
        # The service has no conditional delete; one listing finds all that changed since the last look.
        for stored in workspace.memory.records(
            "/", when("updatedAt", "AFTER", self._since - workspace.tenant.list_lag - CLOCK_SKEW)
        ):
            self._current[stored.record_id] = fingerprint(workspace.lake, stored)
        self._since = now
        erased = Erased(workspace)
        return (
            {e.record_id: "changed" for e in entries if self._current.get(e.record_id, e.fingerprint) != e.fingerprint}
            | dict.fromkeys(Holds(workspace, clock.now()).held_ids(entries), "legal_hold")
            | {entry.record_id: "erased" for entry in entries if erased.covers(entry)}
        )
