"""What an erasure did, and what it could not do: a document to file. It holds no user id."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.governance.erase.register import Subject
from memory_lifecycle.governance.search.found import ELSEWHERE
from memory_lifecycle.lake.erasures import Erasure, Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural, some_of

PLACES = ("records", "events", "archive", "catalog", "working_copies", "embeddings", "queries", "queue", "holds")

ALWAYS_LEFT = [
    "The service goes on listing the actor's id and session names; it has no call that deletes them.",
    "The audit tables keep pseudonymous rows: record ids and keyed hashes, without text, namespace or user id.",
    "The source logs, such as CloudTrail's files, are not ours to change and can show the user's namespaces.",
]


class Receipt(Struct, frozen=True, kw_only=True):
    erasure: str
    subject: str  # the keyed id, as in `actions`; `everyone` if the tenant was offboarded
    status: str  # preview, erased, already_erased, no_match, incomplete, held or failed
    counts: dict[str, int]  # by place, over the request and all its sweeps; in a preview, what would go
    not_erased: list[str]
    sweep_after: datetime | None  # a sweep from then on closes the erasure
    tenant: str = ""
    memory_id: str = ""
    operator: str = ""  # who first asked
    requested_at: datetime | None = None
    completed_at: datetime | None = None
    issued_at: datetime | None = None
    leftovers: list[Leftover] = field(default_factory=list)  # each waits to be included or dismissed
    included: list[str] = field(default_factory=list)
    dismissed: list[str] = field(default_factory=list)
    follows: str | None = None  # the user's erasure before this one
    reference: str | None = None
    held: dict[str, int] = field(default_factory=dict)  # what a legal hold keeps, in a preview too

    @property
    def ok(self) -> bool:
        return self.status in ("preview", "erased", "already_erased")


def receipt(tables: Tables, memory: Memory, subject: Subject, is_preview: bool) -> Receipt:
    erasure, tenant = subject.erasure, tables.settings
    counts = dict(subject.counts) if is_preview else erasure.counts
    earlier = erasure
    while not (is_preview or counts) and earlier.follows and (before := tables.erasures.get(earlier.follows)):
        earlier, counts = before, before.counts  # nothing more was found, so the earlier totals stand
    return Receipt(
        erasure=erasure.id,
        subject=erasure.subject,
        status=_status(subject, is_preview),
        counts={place: counts.get(place, 0) for place in PLACES},
        not_erased=[
            *subject.survey.failures,
            *(f"Not all could be searched: {why}. A later follow-up finishes it." for why in subject.survey.unsearched),
            *_left(subject),
            *_not_searched(tables, memory, erasure),
            *_beyond_us(memory, subject),
            *ALWAYS_LEFT,
        ],
        sweep_after=None if is_preview or erasure.swept else erasure.at + tenant.extraction_lag + tenant.list_lag,
        tenant=tables.name,
        memory_id=tenant.memory_id,
        operator=erasure.operator,
        requested_at=erasure.first_requested,
        completed_at=None if is_preview or not erasure.matched else erasure.completed,
        issued_at=clock.now(),
        leftovers=subject.leftovers,
        included=erasure.included,
        dismissed=erasure.dismissed,
        follows=erasure.follows,
        reference=", ".join(erasure.references) or None,
        held=dict(subject.survey.held),
    )


def issue(tables: Tables, receipt: Receipt) -> Receipt:
    """The lake keeps each erasure's latest."""
    tables.receipts.save(f"{receipt.erasure}.json", receipt)
    return receipt


def issued(tables: Tables, erasures: list[str]) -> list[Receipt]:
    """An erasure that 0.1 closed has none."""

    def load(name: str) -> Receipt | None:
        with tables.damage.passable():
            return tables.receipts.load(f"{name}.json", Receipt)
        return None

    return list(filter(None, in_parallel(load, erasures)))


def on_file(tables: Tables, actors: Collection[str]) -> list[Receipt]:
    """Of these users, or with none of all; oldest first."""
    subjects = {tables.lake.keyed(checked_actor(actor)) for actor in actors}
    return issued(
        tables, [erasure.id for erasure in tables.erasures.all() if erasure.subject in subjects or not actors]
    )


def _status(subject: Subject, is_preview: bool) -> str:
    erasure, survey = subject.erasure, subject.survey
    if survey.failures:
        return "failed"
    if survey.unsearched and not is_preview:
        return "incomplete"
    if not (erasure.matched or survey.unsearched or survey.has_data or any(subject.counts.values())):
        return "no_match"
    if is_preview:
        return "preview"
    if survey.held or subject.leftovers:
        return "held" if survey.held else "incomplete"
    return "already_erased" if subject.is_repeat or (erasure.follows and not erasure.counts) else "erased"


def _left(subject: Subject) -> Iterator[str]:
    """What stays of the user's, or of what may be theirs."""
    erasure, survey = subject.erasure, subject.survey
    places = Counter(leftover.place for leftover in subject.leftovers)
    events = sum(leftover.count for leftover in subject.leftovers if leftover.place == "events")
    unproved = places.total() - places["events"] - places[ELSEWHERE]
    if survey.held:
        yield f"A legal hold keeps some ({_listed(survey.held)}). The first night after it ends erases that."
    counts = {
        "Records that an unanswered call may yet write, which follow-ups watch for two days": len(erasure.in_doubt),
        "Events that stay, since they may be another tenant's or another user's": events,
        "Records or searches that may be this user's, but lie where nothing proves it": unproved,
        "Records in a memory or path that is not the tenant's, to delete there and then dismiss": places[ELSEWHERE],
        "Leftovers that a person, whom the audit names, has dismissed": len(erasure.dismissed),
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    if survey.later:
        yield f"What has been added since the request stays, until there is a new one ({_listed(survey.later)})."


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{what}: {count:,}" for what, count in counts.items())


def _not_searched(tables: Tables, memory: Memory, erasure: Erasure) -> Iterator[str]:
    memory_id, paths = tables.settings.memory_id, tables.settings.paths
    if not (memory.exists or memory.trouble):
        yield f"Memory {memory_id} is gone, or no longer this tenant's. Only the lake was cleared."
    for name in sorted({former.scope.memory_id for former in tables.registration.former} - {memory_id}):
        yield f"Memory {name}, which the tenant had before, was not searched."
    if erasure.is_of_everyone:
        if paths != ("/",):
            yield f"Records outside {' and '.join(paths)} stay. Those with its name are listed."
            yield "Events belong to the memory. Those of a user who has no record here cannot be told from others'."
        yield "The memory itself stays, and so does the tenant's name in the audit tables."
    elif not all(template.is_personal for template in memory.strategies.templates):
        yield "Shared namespaces, such as strategy-level reflections, blend users and cannot be told apart."


def _beyond_us(memory: Memory, subject: Subject) -> Iterator[str]:
    """The copies that other services keep."""
    for outlet in memory.outlets:
        yield f"{outlet}. What it has sent there stays."
    if subject.failed_jobs is None:
        yield "Failed extraction jobs could not be listed; allow bedrock-agentcore:ListMemoryExtractionJobs."
    elif jobs := subject.failed_jobs:
        yield f"{plural(len(jobs), 'failed extraction job')} may write records if started again: {some_of(jobs, 10)}."
    if runs := subject.erasure.dag_runs:
        yield (
            f"Airflow keeps the user's id in the parameters of {', '.join(runs)}, of its preview and of any other run "
            "that was given it, and in its audit log. Delete those runs; `airflow db clean` trims the log."
        )
