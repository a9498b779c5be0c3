"""The rows of every table. Each Parquet schema is derived from its class here, field by field.

A column that is added needs a default, which is what older files read as.
Partition columns (`tenant`, `date`, `source`) live in the path alone, as Hive readers expect.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, field

UNSCREENED = "unscreened"
UNCHECKED = "the books could not be checked"
REMOVALS = ("archive", "delete", "erase")  # the actions that take a record out of the store
# Why a record is gone, where no rule of the policy says so.
VANISHED, MOVED, ERASED, UNMERGED = "vanished", "moved", "erased", "unmerged"
UNKNOWN = "unknown"  # a copy was found, and no audit row
REVIEWED, FORGOTTEN, CORRECTED = "reviewed", "forgotten", "corrected"  # a person chose that this very record goes
JUNK, OVER_BUDGET, HOLDOUT = "junk", "over_budget", "holdout"
RESTORED, UNREADABLE = "restored", "unreadable"
PACKED, UNPACKED = "packed", "unpacked"  # the reasons of packing's own audit rows, by which no record is lost
# What became of a packed record when someone else deleted or rewrote its pack.
PACK_DELETED, DROPPED, ABSORBED = "pack_deleted", "dropped", "absorbed"
NOT_BY_US = (VANISHED, MOVED, PACK_DELETED, DROPPED, ABSORBED)  # the ways to go that leave no audit row
SPARED = ("legal_hold", "grace", RESTORED, UNREADABLE, HOLDOUT)  # the reasons that keep it from consolidation too
PRUNED = ("low_score", JUNK, OVER_BUDGET)  # the reasons of the decision `prune`
USE = "use"  # the operation of a log line that names the records which an answer relied on
FROZEN = "frozen"  # why a copy was not destroyed: its file must first come back from Glacier
REASONS = {
    "legal_hold": "it is under a legal hold",
    "grace": "it was recently restored, or kept by a reviewer",
    "unreadable": "the service shows no text of it, so no copy could be made",
    "ttl": "it is older than its TTL",
    "sensitive_ttl": "it is sensitive and older than `sensitive_ttl_days`",
    "volatile_ttl": "it is volatile and older than `volatile_ttl_days`",
    "reviewed": "a reviewer chose removal",
    "sensitive": "it is sensitive, so a person decides",
    "restored": "it was restored by its id, so only a named TTL or a person removes it",
    "holdout": "its user is in the holdout",
    "junk": "it has nothing to remember",
    "over_budget": "its user has more than `max_records_per_user` records, and it is among the lowest-valued",
    "recent": "it was created or used recently",
    "usage_unknown": "its use is not known well enough to judge",
    "not_idle": "its score is low, but too few searches have passed it over",
    "low_score": "its score is low enough for removal",
    "low_value": "its score is low enough to consolidate, but it is not pruned",
    "useful": "its score is high enough",
    "duplicate": "a newer record says the same",
    "superseded": "a newer record contradicts it",
    "revised": "a newer record contradicts a part of it, so it was written again without that",
    "merged": "it was merged with others",
    "distilled": "it was distilled into a fact",
    "unmerged": "the merge that made it was undone",
    "packed": "its user was away, so it was joined word for word with others of theirs",
    "unpacked": "its pack was undone",
    "pack_deleted": "its pack was deleted, and not by this pipeline",
    "dropped": "its pack was rewritten without it, and not by this pipeline",
    "absorbed": "its pack was rewritten, and what took its place has its words",
    "vanished": "it vanished from the store, and not by this pipeline",
    "moved": "its memory or its path is no longer this tenant's",
    "forgotten": "a person asked for it to be forgotten",
    "corrected": "a person corrected it",
    "erased": "its user was erased",
    "unknown": "its copy was found without the audit row that says why it went",
}


def by_reason(decisions: Mapping[str, int]) -> dict[tuple[str, str], Counter[str]]:
    """A run's records by kind, for each decision and reason."""
    found: dict[tuple[str, str], Counter[str]] = {}
    for key, count in decisions.items():
        kind, decision, reason = key.split("/")
        found.setdefault((decision, reason), Counter())[kind] = count
    order = ["expire", "prune", "consolidate", "review", "keep"]
    return dict(sorted(found.items(), key=lambda item: (order.index(item[0][0]), -item[1].total())))


def record_key(record_id: str) -> int:
    """A record id as an integer, which joins in a tenth of the time and memory."""
    return int.from_bytes(hashlib.blake2b(record_id.encode(), digest_size=8).digest(), signed=True)


class Access(Struct, gc=False):
    """A read of one record, or a search of a scope."""

    event_id: str
    at: datetime
    memory_id: str
    operation: str  # get, list, retrieve or use
    evidence: str  # trail or log
    request_id: str | None = None
    record_id: str | None = None
    record_key: int | None = None
    scope: str | None = None  # keyed hash of a namespace, or of its first `scope_length` characters
    scope_length: int | None = None
    strategy_id: str | None = None
    principal: str | None = None
    caller: str | None = None  # keyed hash of the caller's whole ARN, whose session name can be a user's id
    rank: int | None = None  # of a logged search's hit, from 1
    score: float | None = None
    narrowed: bool = False  # a filter, a wildcard or hidden criteria may have kept it from part of its scope


class Entry(Struct, kw_only=True, frozen=True):
    """A record as the catalog knows it."""

    record_id: str
    key: int
    namespace: str
    strategy_id: str | None
    record_type: str
    kind: str
    actor: str | None  # its owner, if it has one
    created: datetime
    origin: datetime  # when the content first entered memory; TTLs count from here
    stated: datetime  # when the content was last asserted; says which of two records is newer
    first_seen: datetime
    content_hash: str  # keyed, of namespace and text
    fingerprint: str  # keyed, of all that a writer can change
    size: int  # characters of text
    legal_hold: bool = False
    flagged: bool = False
    risky: bool = False
    confidence: float | None = None
    labels: str = UNSCREENED  # what screening found, comma-separated
    retention_policy: str | None = None
    inherits_delete: bool = False  # one of its sources had the disposal `delete`
    restored: datetime | None = None  # when it came back from the archive
    gone: datetime | None = None  # when it left the store, which being packed is not
    gone_reason: str | None = None  # one of `REASONS`
    heir: str | None = None  # the record that replaces this one
    restored_as: str | None = None  # the id under which it came back
    archive: str | None = None  # the path of its copy
    erased: datetime | None = None  # from then on the row says only that there was a record
    inherits_metadata: bool = False  # the service reissued it, and what its metadata leaves out is as it was before
    memory_id: str | None = None  # set once its tenant has moved to another memory
    handed_over: bool = False  # it was gone when this tenant got it from another, so it is not in this one's books
    claimants: str = ""  # with `actor`, says who else it may belong to: see `catalog.ownership`
    corrected: datetime | None = None  # when a person wrote it, to put another record right
    restored_in_bulk: bool = False  # with all of a run, a user or a date, and not by its own id
    moved: datetime | None = None  # when the application was last seen to have given it another namespace
    former_owner: str | None = None  # before that, if the new one proves none
    lines: int = 0  # of a pack: how many records it was made from
    pack: str | None = None  # the pack that it is in, or was in when it went
    packed: datetime | None = None  # since when the store has it only there

    @property
    def stored_id(self) -> str:
        """Of the record in the store that has its words."""
        return str(self.pack) if self.packed else self.record_id

    @property
    def began(self) -> datetime:
        """A rewrite restarts `origin`, but the new text may keep what the old one said."""
        return min(self.origin, self.created)


class Record(Entry, kw_only=True, frozen=True):
    """A record whole, as working copies, intents and the archive hold it."""

    text: str
    metadata: str  # JSON, in the API's own form


class Planned(Record, kw_only=True, frozen=True):
    """A record with tonight's decision."""

    decision: str
    reason: str
    disposal: str
    sensitive: bool
    ttl_days: float | None = None  # the shortest that it is under
    bundle: int = 0  # if it is to be packed: a number that it shares with the records that it may be packed with
    unpack: str | None = None  # why its pack is to be undone


class Score(Struct):
    record_id: str
    kind: str
    score: float
    access_count: int
    last_accessed_at: datetime | None
    decision: str
    reason: str
    origin: datetime
    recent_accesses: int
    confidence: float
    flagged: bool
    density: float
    redundancy: float
    labels: str
    disposal: str
    size: int
    content_hash: str
    as_of: datetime
    reconstructed: bool
    run_id: str
    policy_version: str
    specificity: float | None = None
    junk: bool = False
    reads: int = 0
    uses: int = 0
    last_read_at: datetime | None = None
    activation: float = 0.0
    missed_days: int = 0
    would_prune: str | None = None  # the reason, had its user not been in the holdout
    packable: bool = False  # its user is away, and it is packed if they have another like it


class Action(Struct, kw_only=True, frozen=True):
    record_id: str | None
    action: str
    status: str  # done, failed or skipped
    reason: str
    run_id: str
    policy_version: str
    content_hash: str | None = None
    operator: str
    at: datetime
    consolidated_from: list[str] = field(default_factory=list)
    consolidated_into: str | None = None
    subject: str | None = None  # keyed hash of a user's id
    detail: str | None = None


class Telling:
    """Has messages for people, and for programs the kind of each: `code`, or of a step's failure `step/code`."""

    __slots__ = ()
    problems: list[str]  # these make a night red
    notes: list[str]
    codes: dict[str, str]  # by message

    def fail(self, code: str, *messages: str) -> None:
        self.problems.extend(messages)
        self.codes.update(dict.fromkeys(messages, code))

    def note(self, code: str, *messages: str) -> None:
        self.notes.extend(messages)
        self.codes.update(dict.fromkeys(messages, code))

    def told(self, code: str) -> list[str]:
        return [message for message, own in self.codes.items() if own == code]


class RunRow(Telling, Struct, kw_only=True):
    run_id: str
    outcome: str  # success or failed
    mode: str
    scorer: str
    policy_version: str
    started_at: datetime
    finished_at: datetime
    failed_steps: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    reconstructed: bool = False
    records_before: int = 0
    records_after: int = 0
    expired: int = 0
    pruned: int = 0
    consolidated: int = 0
    created: int = 0
    failed_records: int = 0
    failed_batches: int = 0
    overdue: int = 0
    waiting: int = 0
    pending_reviews: int = 0
    coverage: float = 0.0
    blind_share: float = 0.0
    threshold: float = 0.0
    consolidate_below: float = 0.0
    calls: int = 0
    throttles: int = 0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    embedding_tokens: int = 0
    opening: int = 0
    added: int = 0
    removed: int = 0
    vanished: int = 0
    closing: int = 0
    histogram: list[int] = field(default_factory=list)
    decisions: dict[str, int] = field(default_factory=dict)  # by kind/decision/reason
    accepted: dict[str, int] = field(default_factory=dict)  # consolidations, by outcome
    refused: dict[str, int] = field(default_factory=dict)  # consolidations, by the check that failed
    shielding: dict[str, int] = field(default_factory=dict)  # records in reach of blind searches, by principal
    seconds: dict[str, float] = field(default_factory=dict)  # by step
    holdout: dict[str, int] = field(default_factory=dict)  # records that were spared, and what became of them
    probes: dict[str, int] = field(default_factory=dict)  # by result
    restored: int = 0  # because a probe broke
    archived: int = 0
    deleted: int = 0
    shortfall: dict[str, int] = field(default_factory=dict)  # planned removals that were not made, by decision/why
    packed: int = 0
    unpacked: int = 0
    packs: int = 0  # at the end of the night
    in_packs: int = 0
    to_pack: int = 0  # the records that wait for it, or that shadow mode spares
    to_save: int = 0  # how many fewer the store would then have
    lost_from_packs: int = 0  # through someone else's delete or rewrite
    pack_check: dict[str, float] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.codes:  # as 0.2 stored it
            self.codes = {problem: "unchecked" for problem in self.problems if problem.startswith(UNCHECKED)}

    def planned(self, decision: str) -> int:
        return sum(count for key, count in self.decisions.items() if key.split("/")[1] == decision)

    @property
    def has_books(self) -> bool:
        return not self.told("unchecked")

    @property
    def balances(self) -> bool:
        return self.opening + self.added - self.removed - self.vanished == self.closing


class Proposal(Struct, kw_only=True, frozen=True):
    """A claim that passed every check: `sources` give way to the record `keep` or to a new `text`, or are junk."""

    outcome: str
    sources: list[str]
    keep: str | None = None
    text: str | None = None
    confidence: float = 1.0
    models: list[str] = field(default_factory=list)  # the one that claimed it, and the one that agreed
    newer: str | None = None  # the record that a revision was made for
    stamp: int = 0  # of the records and the models, so that a later night can tell whether it still holds

    @property
    def staying(self) -> str | None:
        """The record that was there before, and that it rests on."""
        return self.keep or self.newer


class Question(Struct, kw_only=True, frozen=True):
    """Something that waits for a person. It holds no text."""

    id: str
    topic: str  # sensitive, conflict or plan
    queued_at: datetime
    detail: str
    record_id: str | None = None
    content_hash: str | None = None
    newer_id: str | None = None
    ceiling: int | None = None
    policy_version: str | None = None
    early_copies: bool = False
    weight: float = 0.0  # of a conflict
    is_deferred: bool = False  # until weightier ones have been answered
