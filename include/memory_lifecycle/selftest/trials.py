"""The trials of records, of short-term events, and of what the service extracts from them."""

import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.aws.events import actors_of, sessions_of
from memory_lifecycle.aws.memory import SYSTEM, Stored, when
from memory_lifecycle.errors import AwsError, LifecycleError
from memory_lifecycle.selftest.bench import LAG, MARK, PATIENCE, REFUSALS, Bench, Seen, wait_for
from memory_lifecycle.text.content import form

BACKDATED = timedelta(days=3)
MARGIN = timedelta(seconds=2)
EDITED = "A test record, edited."
CONVERSATION = [
    ("USER", "I keep bees in Tartu, and I always want my invoices as PDF files, never on paper."),
    ("ASSISTANT", "Noted: you keep bees in Tartu, and your invoices will come as PDF files."),
    ("USER", "Thank you, that is all."),
]
FORMS = {"fact": "plain sentences", "preference": "JSON", "episode": "JSON", "summary": "sibling <topic"}
PROMPT_KINDS = {"fact", "preference", "summary"}  # an episode comes only once the service judges that it has ended
SLOW_POLL = timedelta(seconds=20)


# The trials of the record calls. Each public method is named for the assumption that it tries.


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


class EventTrials:
    def __init__(self, bench: Bench, deadline: datetime) -> None:
        self._bench, self._strategies, self._deadline = bench, bench.memory.strategies, deadline
        self._staying, self._erased = f"{bench.name}-staying", f"{bench.name}-erased"
        self._is_erased = False
        # In a namespace that names neither actor nor session, a record could not be told from someone else's.
        named = ["{actorId}" in t.text or "{sessionId}" in t.text for t in self._strategies.templates]
        self.extracts = bool(named) and all(named)

    def write(self) -> None:
        for actor in (self._staying, self._erased):
            self._bench.say(actor, CONVERSATION, self.extracts)
        if not wait_for(lambda: self._bench.events_of(self._erased), clock.now() + LAG):
            raise LifecycleError("an event that the test wrote is not listed")
        self._early = {record.record_id for record in self._of(self._erased)}
        self._bench.delete_events(self._erased)
        self._is_erased = True

    def names_outlive(self) -> Seen:
        if not self._is_erased or self._bench.events_of(self._erased):
            return Seen(None, "no event could be written and deleted")
        memory = self._bench.memory
        return Seen(self._erased in actors_of(memory) and self._erased in sessions_of(memory, self._erased))

    def text_forms(self) -> Seen:
        if not self.extracts:
            return Seen(None, "it needs strategies whose templates all have `{actorId}` or `{sessionId}`")
        awaited = PROMPT_KINDS.intersection(strategy.kind for strategy in self._strategies)
        wait_for(lambda: awaited <= {kind for kind, _ in self._forms()}, self._deadline, SLOW_POLL)
        if not (found := self._forms()):
            return Seen(None, "the service extracted no such record in the time that `--wait` allows")
        holds = all(shape.startswith(FORMS[kind]) for kind, shape in found)
        return Seen(holds, "; ".join(f"{kind}: {shape}" for kind, shape in found))

    def late_extraction(self) -> Seen:
        if self._is_erased and {record.record_id for record in self._of(self._erased)} - self._early:
            return Seen(True)
        return Seen(None, "none came while the test ran")

    def _forms(self) -> list[tuple[str, str]]:
        plain = (record for record in self._of(self._staying) if record.record_type == "BASE")
        found = {(self._strategies.kind(record.strategy_id), form(record.text)) for record in plain}
        return sorted(pair for pair in found if pair[0] in FORMS)

    def _of(self, actor: str) -> list[Stored]:
        return [record for record in self._bench.ours() if actor in record.namespace]
