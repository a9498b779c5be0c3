"""The trials of the record calls. Each public method is named for the assumption that it tries."""

import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.aws.events import actors_of
from memory_lifecycle.aws.memory import SYSTEM, Stored, when
from memory_lifecycle.errors import AwsError, LifecycleError
from memory_lifecycle.selftest.assumptions import LAG, Seen
from memory_lifecycle.selftest.bench import MARK, PATIENCE, REFUSALS, Bench, wait_for

BACKDATED = timedelta(days=3)
MARGIN = timedelta(seconds=2)
EDITED = "A test record, edited."


class RecordTrials:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._memory = bench, bench.memory
        self.folder = f"/{MARK}/{bench.name}/"
        self.namespace, self._quiet_actor = f"{self.folder}ana/", f"{bench.name}-quiet"
        self._strategy = next(iter(self._memory.strategies), None)
        self._edited_at: datetime | None = None
        self._deleted_at: datetime | None = None

    def write(self) -> None:
        """All that the trials look at, so that the service's lag is waited out once."""
        create, token, backdated = self._bench.create, uuid.uuid4().hex, clock.now() - BACKDATED
        self._plain, self._repeat = (create(self.namespace, token, timestamp=backdated) or "" for _ in range(2))
        self._below = create(f"{self.namespace}notes/") or ""
        if not (self._plain and self._below):
            raise LifecycleError("the service refuses a plain record")
        self._with_system_key = create(self.folder, metadata={f"{SYSTEM}recordType": {"stringValue": "BASE"}})
        self._of_unknown_strategy = create(self.folder, memoryStrategyId="unknown-0123456789")
        home = self._quiet_home()
        odd = {"selftest_key": {"stringValue": "yes"}}
        self._with_odd_key = self._strategy and create(self.folder, memoryStrategyId=self._strategy.id, metadata=odd)
        self._of_quiet_actor = self._strategy and home and create(home, memoryStrategyId=self._strategy.id)
        self._written_at = clock.now()

    def create_lag(self) -> Seen:
        def is_shown() -> bool:
            listed = {record.record_id for record in self._bench.ours()}
            return self._bench.created <= listed and all(map(self._memory.get, self._bench.created))

        seen = _lag(is_shown, self._written_at)
        if is_shown():
            self._bench.settled_at = clock.now()
        return seen

    def token(self) -> Seen:
        if self._repeat == self._plain:
            return Seen(True, "when it is repeated at once")
        return Seen(False, "it made a second record" if self._repeat else "it was refused")

    def system_keys(self) -> Seen:
        return Seen(not self._with_system_key)

    def unknown_strategy(self) -> Seen:
        return Seen(not self._of_unknown_strategy)

    def root_path(self) -> Seen:
        self._get(self._plain)
        try:
            return Seen(self._bench.created <= self._bench.ids(namespacePath="/"))
        except AwsError as error:
            return _refusal(error)

    def raw_prefix(self) -> Seen:
        self._get(self._plain)
        return Seen(self._plain in self._bench.ids(namespacePath=f"{self.folder}an"))

    def exact_namespace(self) -> Seen:
        if self._plain not in (found := self._bench.ids(namespace=self.namespace)):
            return Seen(None, "the listing lacks the record of that very namespace")
        return Seen(self._below not in found)

    def timestamp(self) -> Seen:
        return Seen(self._get(self._plain).created > self._written_at - BACKDATED / 2)

    def no_strategy(self) -> Seen:
        return Seen(self._get(self._plain).strategy_id is None)

    def schema_metadata(self) -> Seen:
        if not self._strategy:
            return Seen(None, "the memory has no strategy")
        if not self._with_odd_key:
            return Seen(False, "the record was refused")
        return Seen("selftest_key" not in self._get(self._with_odd_key).metadata)

    def eventless_actor(self) -> Seen:
        if not self._of_quiet_actor:
            return Seen(None, "no record could be written under a template with `{actorId}`")
        self._get(self._of_quiet_actor)
        return Seen(self._quiet_actor not in actors_of(self._memory))

    def created_filter(self) -> Seen:
        created = self._get(self._below).created
        before, after = created - MARGIN, created + MARGIN
        return self._filters(
            finding=[when("createdAt", "AFTER", before), when("createdAt", "BEFORE", after)],
            hiding=[when("createdAt", "BEFORE", before), when("createdAt", "AFTER", after)],
            since=self._written_at,
        )

    def edit_lag(self) -> Seen:
        self._before_edit = self._get(self._below).updated
        clock.sleep_until(self._written_at + 2 * MARGIN)
        self._bench.edit(self._below, EDITED)
        self._edited_at = clock.now()
        return _lag(lambda: any(found.text == EDITED for found in self._memory.records(self.folder)), self._edited_at)

    def updated_filter(self) -> Seen:
        if not self._edited_at:
            return Seen(None, "no record could be edited")
        return self._filters(
            finding=[when("updatedAt", "AFTER", self._before_edit + MARGIN)],
            hiding=[when("updatedAt", "AFTER", clock.now() + PATIENCE + clock.SKEW)],
            since=self._edited_at,
        )

    def missing_delete(self) -> Seen:
        try:
            code = self._bench.delete(f"mem-{uuid.uuid4()}", REFUSALS)
        except AwsError as error:
            return _refusal(error, REFUSALS)
        return Seen(code == 404, "" if code == 404 else f"the code is {code}" if code else "it succeeds")

    def gone_at_once(self) -> Seen:
        self._get(self._plain)
        self._bench.delete(self._plain)
        self._deleted_at = clock.now()
        return Seen(not self._memory.get(self._plain))

    def delete_lag(self) -> Seen:
        if not self._deleted_at:
            return Seen(None, "no record could be deleted")
        return _lag(lambda: self._plain not in self._bench.ids(namespacePath=self.folder), self._deleted_at)

    def _filters(self, finding: list[dict[str, Any]], hiding: list[dict[str, Any]], since: datetime) -> Seen:
        """At `/`, as a night filters, unless that path lists nothing anyway."""
        path = "/" if self.root_path().holds else self.folder

        def finds(*filters: dict[str, Any]) -> bool:
            return self._below in self._bench.ids(namespacePath=path, metadataFilters=list(filters))

        try:
            if not wait_for(lambda: finds(*finding), since + LAG):
                return Seen(False, "it misses the record")
            return Seen(False, "it lets another time's record through") if any(map(finds, hiding)) else Seen(True)
        except AwsError as error:
            return _refusal(error)

    def _get(self, record_id: str) -> Stored:
        """Raises unless listings show it too: until then, its absence from one proves nothing."""
        record = self._memory.get(record_id)
        if not record or record_id not in self._bench.ids(namespacePath=record.namespace):
            raise LifecycleError("a record that the test wrote is not shown")
        return record

    def _quiet_home(self) -> str | None:
        if not self._strategy:
            return None
        personal = (template for template in self._strategy.templates if template.is_personal)
        return next((t.fill(actorId=self._quiet_actor, sessionId=self._quiet_actor) for t in personal), None)


def _lag(is_shown: Callable[[], bool], since: datetime) -> Seen:
    if not wait_for(is_shown, since + PATIENCE):
        return Seen(False, f"not after {PATIENCE.seconds} s")
    return Seen((waited := clock.now() - since) <= LAG, f"after {waited.total_seconds():.0f} s")


def _refusal(error: AwsError, statuses: tuple[int, ...] = (400,)) -> Seen:
    """That the service will not take a request is an answer. That it failed, or that we may not ask, is none."""
    if error.status not in statuses:
        raise error
    return Seen(False, str(error))
