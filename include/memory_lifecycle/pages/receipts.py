"""An erasure's preview, and its receipt. For several users, a row each and totals."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from memory_lifecycle.governance.erase.receipt import PLACES, Receipt
from memory_lifecycle.governance.search.found import ELSEWHERE
from memory_lifecycle.lake.erasures import EVERYONE, Leftover
from memory_lifecycle.model.namespaces import RECORD_ID
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Block, Cell, Choice, Choices, Listing, Notes, Offer, Page, Value, link, when

# A receipt's status, or what a preview comes to: its words, its tone and what it means.
STATUSES = {
    "preview": ("would be erased", "", "Nothing has been erased yet."),
    "would_be_held": ("a hold would keep it", "check", "A legal hold keeps it for now. It is erased once that ends."),
    "would_be_partly_held": ("a hold would keep some", "check", "What a legal hold keeps is erased once that ends."),
    "would_be_incomplete": ("would be erased, with leftovers", "check", "Some that may be theirs waits for your word."),
    "erased": ("erased", "ok", "All that the request covers is erased. What stays is listed under “Not erased”."),
    "already_erased": ("erased earlier", "ok", "Nothing more was found."),
    "no_match": ("no match", "failed", "Nothing bears this id, so nothing is erased. Check the id and the tenant."),
    "incomplete": ("incomplete", "failed", "Some of what is left may be theirs. Decide about each leftover."),
    "held": ("kept by a hold", "check", "A legal hold keeps some or all of it. That is erased once the hold ends."),
    "failed": ("failed", "failed", "Part of it failed. Each night tries again."),
}
NAMES = {
    "records": "Records in the store",
    "events": "Conversation events",
    "archive": "Archive copies",
    "catalog": "Entries in our list of records",
    "working_copies": "Rows in a night's working files",
    "embeddings": "Embeddings (texts as numbers)",
    "queries": "Logged searches",
    "queue": "Review questions",
    "holds": "Ended holds",
}
DECISIONS = {"include": "It is theirs: erase it.", "dismiss": "It stays."}


def standing(receipt: Receipt) -> str:
    if receipt.status != "preview":
        return receipt.status
    if receipt.held:
        return "would_be_partly_held" if any(receipt.counts.values()) else "would_be_held"
    return "would_be_incomplete" if receipt.leftovers else "preview"


def status(receipt: Receipt) -> Cell:
    words, tone, _ = STATUSES[standing(receipt)]
    return Cell(
        f"{words}, follow-up to come" if receipt.status == "erased" and receipt.sweep_after else words, tone=tone
    )


def page(
    tenant: str,
    receipts: Sequence[Receipt],
    is_preview: bool,
    users: Mapping[str, Cell] = {},
    similar: Mapping[str, Cell] = {},
    again: Offer | None = None,
) -> Page:
    """`users` and `similar` are by key. `again` asks for the erasure once more, with a person's word on leftovers."""
    made = Page(title="What would be erased" if is_preview else "Receipt of erasure", tenant=tenant)
    made.is_document = not is_preview
    if len(receipts) == 1:
        [receipt] = receipts
        made.who, made.status, made.about = users.get(receipt.subject), status(receipt), STATUSES[standing(receipt)][2]
        made.blocks += [*blocks.suggestion(similar.get(receipt.subject)), *_whole(receipt, is_preview)]
    elif receipts:
        counts = Counter(STATUSES[standing(receipt)][0] for receipt in receipts)
        made.status = Cell(blocks.counted(counts), tone=blocks.worst(status(receipt).tone for receipt in receipts))
        made.blocks += _many(tenant, receipts, is_preview, users, similar)
    else:
        made.about = "No erasure matches."
    leftovers = list({left.id: left for receipt in receipts for left in receipt.leftovers}.values())
    if leftovers and again:
        made.blocks.append(decide(tenant, leftovers, again, DECISIONS))
    elif leftovers:
        rows: list[list[Value]] = [[own.id, blocks.words(own.place), own.shape or "", own.count] for own in leftovers]
        made.blocks.append(blocks.listing("Leftovers, which may be theirs", ["Id", "In", "Namespace", "Count"], rows))
    return made


def decide(tenant: str, leftovers: Sequence[Leftover], again: Offer, options: dict[str, str]) -> Choices:
    def choice(left: Leftover) -> Choice:
        is_record, is_out_of_reach = RECORD_ID.fullmatch(left.id), left.place == ELSEWHERE
        texts: list[tuple[str, Value]] = [("Text", blocks.private("record", tenant, left.id))] if is_record else []
        facts = blocks.facts("", {"Id": left.id, "Namespace": left.shape}).facts
        own = {name: what for name, what in options.items() if not (is_out_of_reach and name == "include")}
        return Choice(left.id, f"{left.count:,} in {blocks.words(left.place)}", texts, facts, own)

    title = "Leftovers: these may be theirs, but lie where nothing proves it"
    return Choices(title, list(map(choice, leftovers)), again, len(leftovers))


def _whole(receipt: Receipt, is_preview: bool) -> Iterator[Block]:
    if not is_preview:
        yield blocks.facts(
            "The request",
            {
                "Receipt": receipt.erasure + (f", after {receipt.follows}" if receipt.follows else ""),
                "Reference": receipt.reference,
                "Tenant": f"{receipt.tenant}, in memory {receipt.memory_id}",
                "User's key": "the whole tenant" if receipt.subject == EVERYONE else receipt.subject,
                "Asked by": receipt.operator,
                "Requested": when(receipt.requested_at),
                "Completed": when(receipt.completed_at),
                "Issued": when(receipt.issued_at),
                "Included": ", ".join(receipt.included),
                "Dismissed": ", ".join(receipt.dismissed),
            },
            _follow_up([receipt]),
        )
    if receipt.status != "no_match":
        yield _totals([receipt], is_preview)
        yield Notes("Not erased", [*receipt.not_erased])


def _many(
    tenant: str, receipts: Sequence[Receipt], is_preview: bool, users: Mapping[str, Cell], similar: Mapping[str, Cell]
) -> Iterator[Block]:
    matched = [receipt for receipt in receipts if receipt.status != "no_match"] or receipts
    shared = [line for line in matched[0].not_erased if all(line in receipt.not_erased for receipt in matched)]
    rows: list[list[Value]] = [
        [
            number,
            users.get(receipt.subject) or blocks.user(tenant, receipt.subject),
            status(receipt),
            receipt.counts["records"],
            receipt.counts["events"],
            receipt.counts["archive"],
            "" if is_preview else link(receipt.erasure, "receipt", tenant, receipt=receipt.erasure),
            receipt.reference or "",
            similar.get(receipt.subject, ""),
            " ".join(line for line in receipt.not_erased if line not in shared and receipt.status != "no_match"),
        ]
        for number, receipt in enumerate(receipts, 1)
    ]
    columns = ["No.", "User", "Status", "Records", "Events", "Copies", "Receipt", "Reference", "Did you mean", "Note"]
    yield Listing("", columns, rows, len(rows), is_whole=True)
    yield _totals(receipts, is_preview, _follow_up(receipts))
    yield Notes("Not erased, for any of them", [*shared])


def _totals(receipts: Sequence[Receipt], is_preview: bool, about: str = "") -> Block:
    """An erasure that found nothing more repeats the counts of the one before."""
    earlier = {receipt.erasure: receipt.counts for receipt in receipts}
    once = [r for r in receipts if not (r.status == "already_erased" and earlier.get(r.follows or "") == r.counts)]
    counts = {NAMES[place]: sum(receipt.counts[place] for receipt in once) for place in PLACES}
    return blocks.facts("To erase" if is_preview else "Erased in all", counts, about)


def _follow_up(receipts: Sequence[Receipt]) -> str:
    if not (times := [receipt.sweep_after for receipt in receipts if receipt.sweep_after and receipt.ok]):
        return ""
    return (
        f"The service can still make records from recent conversations. A night after {when(max(times))}, or "
        f"`memory-lifecycle erase --tenant {receipts[0].tenant} --sweep --yes`, removes those and issues the final "
        "receipt."
    )
