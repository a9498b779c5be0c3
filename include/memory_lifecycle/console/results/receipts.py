"""An erasure's preview, and its receipt."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import (
    MAX_ROWS,
    Block,
    Cell,
    Choice,
    Choices,
    Notes,
    Offer,
    Page,
    Value,
    link,
    when,
)
from memory_lifecycle.governance.erase.receipt import Receipt
from memory_lifecycle.governance.search.found import ELSEWHERE
from memory_lifecycle.lake.erasures import EVERYONE, Leftover
from memory_lifecycle.model.namespaces import RECORD_ID

IN_FULL = 10
TONES = {"erased": "ok", "already_erased": "ok", "failed": "failed", "incomplete": "failed"}
MEANINGS = {
    "preview": "Nothing has been erased yet.",
    "erased": "All that the request covers is erased. What stays is listed under “Not erased”.",
    "already_erased": "It was erased earlier, and nothing more was found.",
    "no_match": "Nothing bears this id, so nothing is erased. Check the id, its letter case and the tenant.",
    "incomplete": "Some of what is left may be theirs. Ask for the erasure again, and decide each leftover.",
    "held": "A legal hold keeps some or all of it. The first sweep after the hold ends erases that.",
    "failed": "Part of it failed. Each night tries again.",
}
PLACES = {
    "records": "Records in the store",
    "events": "Conversation events",
    "archive": "Archive copies",
    "catalog": "Catalog entries",
    "working_copies": "Rows in working copies",
    "embeddings": "Embeddings",
    "queries": "Logged searches",
    "queue": "Review questions",
    "holds": "Ended holds",
}


def status(receipt: Receipt) -> Cell:
    if receipt.status == "erased" and receipt.sweep_after:
        return Cell("erased, sweep to come", tone="ok")
    return blocks.status(receipt.status, TONES)


def page(tenant: str, receipts: Sequence[Receipt], is_preview: bool, again: Offer | None = None) -> Page:
    """`again` asks for the same erasure once more, with a person's word on its leftovers."""
    parts: list[Block] = []
    if len(receipts) != 1:
        rows: list[list[Value]] = [
            [
                number,
                "" if is_preview else link(receipt.erasure, "receipt", tenant, receipt=receipt.erasure),
                status(receipt),
                blocks.counted({place: count for place, count in receipt.counts.items() if count}),
            ]
            for number, receipt in enumerate(receipts, 1)
        ]
        parts.append(blocks.listing("", ["User", "Receipt", "Status", "What"], rows, "No erasure is open."))
    for number, receipt in enumerate(receipts[:IN_FULL], 1):
        parts += _whole(receipt, f"User {number}: " if len(receipts) > 1 else "", is_preview)
    leftovers = list({left.id: left for receipt in receipts for left in receipt.leftovers}.values())
    if leftovers and again:
        parts.append(decide(tenant, leftovers, again, {"include": "It is theirs: erase it.", "dismiss": "It stays."}))
    elif leftovers:
        lines: list[list[Value]] = [[left.id, left.place, left.shape or "", left.count] for left in leftovers]
        parts.append(blocks.listing("Leftovers", ["Id", "Place", "Namespace", "Count"], lines))
    worst = min(receipts, key=lambda receipt: (receipt.ok, TONES.get(receipt.status) != "failed"), default=None)
    counts = blocks.counted(Counter(receipt.status for receipt in receipts))
    return Page(
        title="What would be erased" if is_preview else "Receipt of erasure",
        tenant=tenant,
        status=None if not worst else Cell(counts, tone=status(worst).tone) if receipts[1:] else status(worst),
        about=MEANINGS[worst.status] if worst and not receipts[1:] else "",
        blocks=parts,
        is_document=not is_preview,
    )


def decide(tenant: str, leftovers: Sequence[Leftover], again: Offer, options: dict[str, str]) -> Choices:
    def choice(left: Leftover) -> Choice:
        is_record, is_out_of_reach = RECORD_ID.fullmatch(left.id), left.place == ELSEWHERE
        texts: list[tuple[str, Value]] = [("Text", blocks.private("record", tenant, left.id))] if is_record else []
        facts = blocks.facts("", {"Id": left.id, "Namespace": left.shape}).facts
        own = {name: what for name, what in options.items() if not (is_out_of_reach and name == "include")}
        return Choice(left.id, f"{left.count:,} in {left.place}", texts, facts, own)

    title = "Possibly theirs: no template proves whose these are"
    return Choices(title, [choice(left) for left in leftovers[:MAX_ROWS]], again, len(leftovers))


def _whole(receipt: Receipt, heading: str, is_preview: bool) -> Iterator[Block]:
    if not is_preview:
        yield blocks.facts(
            f"{heading}The request",
            {
                "Receipt": receipt.erasure + (f", after {receipt.follows}" if receipt.follows else ""),
                "Tenant": f"{receipt.tenant}, in memory {receipt.memory_id}",
                "User's key": "the whole tenant" if receipt.subject == EVERYONE else receipt.subject,
                "Asked by": receipt.operator,
                "Requested": when(receipt.requested_at),
                "Completed": when(receipt.completed_at),
                "Issued": when(receipt.issued_at),
                "Included": ", ".join(receipt.included),
                "Dismissed": ", ".join(receipt.dismissed),
            },
            f"The service can still extract records. A sweep after {when(receipt.sweep_after)} removes those, and "
            "issues the final receipt."
            if receipt.sweep_after and receipt.ok
            else "",
        )
    if receipt.status != "no_match":
        counts = {PLACES[place]: count for place, count in receipt.counts.items()}
        yield blocks.facts(heading + ("To erase" if is_preview else "Erased in all"), counts)
        yield Notes(f"{heading}Not erased", [*receipt.not_erased], "" if receipt.ok else "failed")
