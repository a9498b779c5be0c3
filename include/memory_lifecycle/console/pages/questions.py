"""What waits for a person's judgement: the review queue, and the merges that a shadow night would make."""

from collections.abc import Sequence

from memory_lifecycle import clock
from memory_lifecycle.analysis.explain import last_scores
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import Choice, Choices, Notes, Offer, Page, Value, link
from memory_lifecycle.console.pages.story import usage
from memory_lifecycle.console.query import Query
from memory_lifecycle.console.reveal import proposal_name
from memory_lifecycle.governance import review as reviewing
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Question
from memory_lifecycle.night.consolidate import previewed
from memory_lifecycle.policy.decisions import disposal_of

HEADINGS = {"sensitive": "A sensitive record", "conflict": "Two records that may disagree"}
OUTCOMES = {
    "merge": "Merged into a new record",
    "distil": "Distilled into a fact",
    "duplicate": "Removed as a duplicate",
    "supersede": "Removed, since a newer record contradicts it",
    "junk": "Removed as junk",
}


def review(tables: Tables, query: Query) -> Page:
    waiting = sorted(reviewing.pending(tables), key=lambda question: (bool(question.record_id), question.queued_at))
    offer = Offer("Send the answers", "answer", {"tenant": tables.name, "terms": reviewing.terms(tables)})
    asked = Choices("", choices(tables, query.part(waiting)), offer, len(waiting), query.offset)
    return Page(
        title=f"{blocks.plural(len(waiting), 'question')} to review",
        tenant=tables.name,
        about="An answer takes effect in the next night, and is audited with your name. No answer changes nothing.",
        blocks=[asked if waiting else Notes("", ["Nothing waits for a person."])],
    )


def choices(tables: Tables, questions: Sequence[Question]) -> list[Choice]:
    name, settings = tables.name, tables.settings
    entries = tables.catalog().by_id(filter(None, (n for q in questions for n in (q.record_id, q.newer_id))))
    scores, held = last_scores(tables, entries), Holds(tables, clock.now()).held_ids(list(entries.values()))

    def about_record(question: Question) -> Choice:
        entry, newer = entries.get(question.record_id or ""), entries.get(question.newer_id or "")
        texts: list[tuple[str, Value]] = [("In question", blocks.private("question", name, question.id))]
        if question.newer_id:
            texts.append(("Newer, and stays", blocks.private("record", name, question.newer_id)))
        facts = {
            "Why": question.detail,
            "Age": _age(entry) + (f"; the newer one {_age(newer)}" if newer else "") if entry else None,
            "Use": usage(scores.get(question.record_id or "")),
            "User": blocks.user(name, entry.actor and tables.lake.keyed(entry.actor)) if entry else None,
            "Record": blocks.record(name, question.record_id),
        }
        options = {
            "keep": f"It stays, and is safe from the policy for {settings.grace_days} days.",
            "remove": _removal(tables, entry, question.record_id in held),
        }
        return Choice(question.id, HEADINGS[question.topic], texts, blocks.facts("", facts).facts, options)

    def about_plan(question: Question) -> Choice:
        options = {
            "reject": "Nights go on stopping before any change.",
            "approve": f"The next night may remove {question.ceiling:,} records beyond its limit.",
        }
        facts: list[tuple[str, Value]] = [("Why", question.detail), ("Its plan", link("last nights", "tenant", name))]
        return Choice(question.id, "A plan over its limit", [], facts, options)

    def about_models(question: Question) -> Choice:
        options = {
            "reject": "They stay stopped until a model is changed.",
            "approve": "The next night asks them again.",
        }
        return Choice(question.id, "Models that were stopped", [], [("Why", question.detail)], options)

    about = {"plan": about_plan, "models": about_models}
    return [about.get(question.topic, about_record)(question) for question in questions]


def merges(tables: Tables, query: Query) -> Page:
    name, proposals = tables.name, previewed(tables)
    rows: list[list[Value]] = []
    for proposal in query.part(proposals):
        result: Value = blocks.private("merge", name, proposal_name(tables, proposal)) if proposal.text else ""
        result = blocks.private("record", name, proposal.keep) if proposal.keep else result
        for number, source in enumerate(proposal.sources):
            first: list[Value] = [result, OUTCOMES.get(proposal.outcome, proposal.outcome)]
            rows.append([blocks.record(name, source), blocks.private("record", name, source)])
            rows[-1] += first if not number else ["", "with the one above"]
    columns, empty = ["Record", "Would go", "Would stand for it", "How"], "No preview has been made."
    return Page(
        title="Previews of merges",
        tenant=name,
        about="What the last night with `preview_merges` would have done outside shadow mode. Nothing was changed.",
        offers=[Offer("Make a new preview", "night", {"preview_merges": True})],
        blocks=[blocks.Listing("", columns, rows, len(proposals), empty, query.offset)],
    )


def _age(entry: Entry) -> str:
    return blocks.plural((clock.now() - entry.origin).days, "day")


def _removal(tables: Tables, entry: Entry | None, is_held: bool) -> str:
    settings = tables.settings
    if not entry:
        return "Nothing happens, since the catalog no longer has the record."
    [disposal] = disposal_of(parquet.to_table(Entry, [entry]).to_pandas(), settings)
    if settings.mode == "shadow":
        later = "deleted with no copy in live mode" if disposal == "delete" else "archived"
        return f"Nothing happens in shadow mode. Once the mode changes, it is {later}."
    night = "A hold keeps it for now. After that, a night" if is_held else "The next night"
    if disposal == "delete" and settings.mode == "live":
        return f"{night} deletes it for good, with no copy."
    return f"{night} archives it. It can be restored for {tables.copy_days} days."
