"""The scratch memory. Outside `commit`, only this writes to a store, and it touches nothing but what it wrote."""

import re
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.aws.events import actors_of, events_in
from memory_lifecycle.aws.memory import BATCH_SIZE, Memory, Stored, path_of
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.errors import AwsError, LifecycleError, RefusedError
from memory_lifecycle.model.run import Event
from memory_lifecycle.parallel import batched

LAG = Settings().list_lag
EITHER_WAY = "Nothing: the pipeline is right either way."
RAISE_LAG = "Set `list_lag_seconds` to twice the wait that was seen."
# It begins every name that the test makes up, so that a later run knows what a killed one left.
MARK = "memory-lifecycle-selftest"
RUN_NAME = re.compile(rf"{MARK}-[0-9a-f]{{8}}\b")
REFUSALS = (400, 404)  # any other error says nothing of what the service accepts
PATIENCE = timedelta(minutes=10)
POLL = timedelta(seconds=5)


class Assumption(NamedTuple):
    says: str
    otherwise: str = EITHER_WAY


ASSUMPTIONS = {
    "root_path": Assumption(
        "The path `/` lists a whole memory",
        "Give each tenant `namespaces`, with the first folder of each template. `scan` cannot see this memory.",
    ),
    "raw_prefix": Assumption("A path without a trailing slash also matches part of a segment"),
    "exact_namespace": Assumption("`namespace` is an exact name, and no prefix"),
    "created_filter": Assumption("A filter on `createdAt` finds what a full listing does"),
    "updated_filter": Assumption("A filter on `updatedAt` finds an edit, and nothing older"),
    "create_lag": Assumption(f"Listings and Get show a new record within {LAG.seconds} s", RAISE_LAG),
    "edit_lag": Assumption(f"Listings show an edit within {LAG.seconds} s", RAISE_LAG),
    "delete_lag": Assumption(f"Listings drop a deleted record within {LAG.seconds} s", RAISE_LAG),
    "gone_at_once": Assumption(
        "Get answers not-found at once after a delete",
        "Set `consolidation.enabled: false`: a night could remove a record in favour of one that has just gone.",
    ),
    "missing_delete": Assumption("Deleting a missing record gives a failed item with code 404"),
    "token": Assumption(
        "A repeated `clientToken` gets its first answer",
        "No setting helps. A write that is retried can leave an exact duplicate, which consolidation removes.",
    ),
    "timestamp": Assumption("A new record's `createdAt` is the time of the call, and not its `timestamp`"),
    "schema_metadata": Assumption("Metadata outside the strategy's schema is dropped silently"),
    "system_keys": Assumption("A record with an `x-amz-agentcore-memory-*` key is refused"),
    "no_strategy": Assumption("A record that is written without a strategy has no strategy id"),
    "unknown_strategy": Assumption("A record of a strategy that the memory lacks is refused"),
    "names_outlive": Assumption(
        "Actors and sessions stay listed when their events have gone",
        "Put `{actorId}` in each of the memory's templates: a session's id alone will not show whose a record is.",
    ),
    "eventless_actor": Assumption("An actor who has records and never had an event is not listed"),
    "text_forms": Assumption(
        "A fact is a sentence, a preference or an episode is JSON, and a summary is `<topic>` elements",
        "Try `run --preview-merges` in shadow mode before you let records of that kind be consolidated.",
    ),
    "late_extraction": Assumption("Extraction can add records after their event was deleted"),
    "pack_found": Assumption(
        "A search for a line finds its pack, if with a lower score",
        "Set `packing: null`: an agent would not find an absent user's records.",
    ),
    "pack_kept": Assumption(
        "A conversation that contradicts one line of a pack costs it no other",
        "Set `packing: null`: the other lines would leave the store until a person restores them.",
    ),
    "trail_calls": Assumption(
        "CloudTrail logs Get, List and Retrieve",
        "Check that the selector includes read events. If it does, leave `trails` empty: unseen reads would look idle.",
    ),
    "trail_scope": Assumption(
        "An event names its memory, and its record or namespace",
        "No setting helps. Such a call counts as a use of every record, so little will be pruned by score.",
    ),
    "trail_request_ids": Assumption(
        "An event has the request id that the caller got",
        "Leave `usage_logs` empty: their lines cannot be matched with the trail's events.",
    ),
    "trail_agent": Assumption(
        "An event has the caller's user agent",
        "Add the pipeline's role to `ignore_principals`, or its own listings count as use.",
    ),
    "unasked_changes": Assumption("Records change their id or their text, or vanish, unasked"),
    "deleted_strategy": Assumption("A deleted strategy leaves its records"),
    "quotas": Assumption("Each record call has a quota of its own, and List and Get may be billed"),
    "redelivery": Assumption("A redelivered trail file may get any day's folder"),
}
OUT_OF_REACH = {
    "unasked_changes": "it takes weeks of real conversations",
    "deleted_strategy": "the test does not alter the memory's strategies",
    "quotas": "it would throttle your live agents; your bill shows the rest",
    "redelivery": "it takes a failure of CloudTrail's",
}


class Seen(NamedTuple):
    """`holds` is None if the trial could not tell."""

    holds: bool | None
    detail: str = ""


class Result(Struct):
    name: str
    assumption: str
    status: Literal["confirmed", "different", "not reached"]
    seen: str
    change: str | None

    @classmethod
    def of(cls, name: str, seen: Seen) -> "Result":
        says, otherwise = ASSUMPTIONS[name]
        if seen.holds is None:
            return cls(name, says, "not reached", seen.detail, None)
        return cls(
            name, says, "confirmed" if seen.holds else "different", seen.detail, None if seen.holds else otherwise
        )

    @property
    def matters(self) -> bool:
        return self.change not in (None, EITHER_WAY)


def wait_for(condition: Callable[[], object], deadline: datetime, poll: timedelta = POLL) -> bool:
    while not condition():
        if clock.now() >= deadline:
            return False
        clock.sleep_until(clock.now() + poll)
    return True


class Bench:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.name = memory, f"{MARK}-{uuid.uuid4().hex[:8]}"
        self.created: set[str] = set()
        self._unseen: set[str] = set()  # of those, the ones that no listing has shown and that we have not deleted
        self.settled_at = clock.EPOCH  # until then, a record of ours may be in no listing
        self._talkers: set[str] = set()  # an earlier run's too

    def require_empty(self) -> None:
        if (status := self.memory.description["status"]) != "ACTIVE":
            raise RefusedError(f"{self.memory.settings.memory_id} is {status}; wait until it is ACTIVE")
        actors = set(actors_of(self.memory))  # they show a memory in use, even if its records escape our listings
        self._talkers.update(filter(RUN_NAME.match, actors))
        if not (all(map(_is_ours, self._listed())) and actors <= self._talkers):
            raise RefusedError(
                f"{self.memory.settings.memory_id} holds records or conversations. The test needs an unused memory"
            )

    def ours(self) -> list[Stored]:
        """Earlier runs' too."""
        listed = {found["memoryRecordId"]: Stored.parse(found) for found in self._listed() if _is_ours(found)}
        self._unseen -= listed.keys()
        return list(listed.values())

    def ids(self, **scope: Any) -> set[str]:
        """What a listing gives, with none of the checks that `Memory` adds."""
        pages = self.memory.pages("list_memory_records", "list", **scope)
        return {found["memoryRecordId"] for page in pages for found in page["memoryRecordSummaries"]}

    def create(self, namespace: str, token: str | None = None, **fields: Any) -> str | None:
        """The new record's id; None if the service refuses it."""
        item = {"requestIdentifier": "0", "namespaces": [namespace], "content": {"text": "A test record."}}
        self.settled_at = clock.now() + LAG
        try:
            made = self._batch(
                "create", item | {"timestamp": clock.now()} | fields, REFUSALS, clientToken=token or uuid.uuid4().hex
            )
        except AwsError as error:
            if error.status in REFUSALS or (token and error.status == 409):
                return None
            if error.status != 403:  # it may have been made all the same, and the service's lag is not known yet
                self.settled_at = clock.now() + PATIENCE
            raise
        if made["status"] != "SUCCEEDED":
            return None
        self.created.add(made["memoryRecordId"])
        self._unseen.add(made["memoryRecordId"])
        return str(made["memoryRecordId"])

    def edit(self, record_id: str, text: str) -> None:
        item = {"memoryRecordId": record_id, "timestamp": clock.now(), "content": {"text": text}}
        self._batch("update", item)

    def delete(self, record_id: str, answers: tuple[int, ...] = ()) -> int | None:
        """The item's error code, if it is one of `answers`."""
        return self._batch("delete", {"memoryRecordId": record_id}, answers).get("errorCode")

    def say(self, actor: str, lines: list[tuple[str, str]], extract: bool) -> None:
        """One event, in a session of the actor's own name."""
        self._talkers.add(actor)
        payload = [{"conversational": {"role": role, "content": {"text": text}}} for role, text in lines]
        how = {} if extract else {"extractionMode": "SKIP"}
        self.memory.call(
            "create_event", "events", actorId=actor, sessionId=actor, eventTimestamp=clock.now(), payload=payload, **how
        )

    def events_of(self, actor: str) -> list[Event]:
        return events_in(self.memory, [(actor, actor)])

    def delete_events(self, actor: str) -> None:
        for event in self.events_of(actor):
            self.memory.call("delete_event", "events", actorId=actor, sessionId=event.session, eventId=event.id)

    def clean_up(self) -> None:
        """Returns once listings show no record and no event of this run's or an earlier one's."""
        try:
            if not wait_for(lambda: not self._sweep_events(), clock.now() + PATIENCE):
                raise LifecycleError("some of its events are still listed")
        finally:
            clock.sleep_until(self.settled_at)
            if not wait_for(lambda: not self._sweep_records(), clock.now() + PATIENCE):
                raise LifecycleError("some of its records are still listed")

    def _sweep_events(self) -> bool:
        """Whether any is left."""
        for actor in self._talkers:
            self.delete_events(actor)
        return any(map(self.events_of, self._talkers))

    def _sweep_records(self) -> bool:
        """Whether any was left."""
        listed = {record.record_id for record in self.ours()}
        for batch in batched(sorted(listed | self._unseen), BATCH_SIZE):
            items = [{"memoryRecordId": name} for name in batch]
            reply = self.memory.call("batch_delete_memory_records", "records", records=items)
            self._unseen -= {item["memoryRecordId"] for item in reply["successfulRecords"]}
        return bool(listed | self._unseen)

    def _batch(self, verb: str, item: dict[str, Any], answers: tuple[int, ...] = (), **params: Any) -> dict[str, Any]:
        """Raises if the item fails with a code that is not one of `answers`."""
        reply = self.memory.call(f"batch_{verb}_memory_records", "records", records=[item], **params)
        answer = dict((reply["successfulRecords"] + reply["failedRecords"])[0])
        if (code := answer.get("errorCode")) and code not in answers:
            raise AwsError(f"Batch{verb.title()}MemoryRecords", f"an item's code is {code}", code)
        return answer

    def _listed(self) -> Iterator[dict[str, Any]]:
        """That `/` lists a whole memory is one of the things in question, so each known folder is listed too."""
        templates = self.memory.strategies.templates
        folders = {template.text.partition("{")[0].rpartition("/")[0] + "/" for template in templates}
        unfiled = [template for template in templates if "{" in template.text.split("/")[1]]  # their folder is `/`
        folders |= {t.fill(actorId=name, sessionId=name) or "/" for t in unfiled for name in self._talkers}
        for folder in sorted({"/", f"/{MARK}/", *folders}):
            yield from self.memory.summaries(folder)


def _is_ours(found: dict[str, Any]) -> bool:
    return bool(RUN_NAME.search(path_of(found)))
