"""What an erasure did, and what it could not do. A receipt holds no user id."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.governance.erase.survey import Subject

PLACES = ("records", "events", "archive", "catalog", "working_copies", "embeddings", "queries", "queue", "holds")

ALWAYS_LEFT = [
    "The service goes on listing the actor's id and session names; it has no call that deletes them.",
    "The audit tables keep pseudonymous rows: record ids and keyed hashes, without text, namespace or user id.",
    "The source logs, such as CloudTrail's files, are not ours to change and can show the user's namespaces.",
]


class Receipt(Struct, frozen=True, kw_only=True):
    erasure: str
    subject: str  # the keyed id, as in `actions`
    status: str  # preview, erased, already_erased, no_match, held or failed
    counts: dict[str, int]  # by place
    not_erased: list[str]
    sweep_after: datetime | None  # a sweep from then on closes the erasure

    @property
    def ok(self) -> bool:
        return self.status in ("preview", "erased", "already_erased")


def receipt(memory: Memory, subject: Subject, is_preview: bool) -> Receipt:
    erasure, tenant = subject.erasure, memory.settings
    is_open = not (is_preview or erasure.swept)
    return Receipt(
        erasure=erasure.id,
        subject=erasure.subject,
        status=_status(subject, is_preview),
        counts={place: subject.counts[place] for place in PLACES},
        not_erased=[*subject.failures, *_left(memory, subject), *ALWAYS_LEFT],
        sweep_after=erasure.at + tenant.extraction_lag + tenant.list_lag if is_open else None,
    )


def _status(subject: Subject, is_preview: bool) -> str:
    found = any(subject.counts.values())
    if subject.failures:
        return "failed"
    if not (found or subject.has_data or subject.erasure.matched):
        return "no_match"
    if is_preview:
        return "preview"
    return "held" if subject.held else "erased" if found else "already_erased"


def _left(memory: Memory, subject: Subject) -> Iterator[str]:
    if not memory.exists:
        yield f"Memory {memory.settings.memory_id} is gone, or no longer this tenant's. Only the lake was cleared."
    if count := len(subject.erasure.in_doubt):
        yield f"{count} records may yet be written by a call that went unanswered. Sweeps watch for them for two days."
    for what, count in subject.held.items():
        yield f"{count} {what} are under a legal hold. The first sweep after it ends erases them."
    if count := subject.left["events"]:
        yield f"{count} events stay, since another tenant of this memory uses or holds the same actor id."
    if count := subject.left["unproven"]:
        yield (
            f"{count} records have the id in their namespace, but no template proves them this user's. "
            "If they are, declare theirs in `namespace_templates` and erase again."
        )
    if count := subject.left["moved"]:
        yield f"{count} records were left in a memory or a path that the tenant no longer has. They may still be there."
    if count := subject.left["doubtful"]:
        yield f"{count} records appeared soon after the request, but after the user's next event, so they count as new."
    if not all(template.is_personal for template in memory.strategies.templates):
        yield "Shared namespaces, such as strategy-level reflections, blend users and cannot be told apart."
