"""What this project assumes, and what to do where the service differs. docs/sandbox.md has the same table."""

from typing import Literal, NamedTuple

from msgspec import Struct

from memory_lifecycle.config.tenant import Settings

LAG = Settings().list_lag
EITHER_WAY = "Nothing: the pipeline is right either way."
RAISE_LAG = "Set `list_lag_seconds` to twice the wait that was seen."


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
