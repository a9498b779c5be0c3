"""What waits for a person's judgement: the review queue, and the merges that a shadow night would make."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.analysis.explain import last_scores
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import review as reviewing
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Proposal, Question
from memory_lifecycle.night.consolidate import previewed
from memory_lifecycle.pages import blocks, night
from memory_lifecycle.pages.blocks import Block, Choice, Choices, Listing, Notes, Offer, Page, Value, link
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.registers import gather
from memory_lifecycle.pages.reveal import proposal_name
from memory_lifecycle.pages.story import usage
from memory_lifecycle.policy.decisions import disposal_of
from memory_lifecycle.rules import plural

RECENT_RUNS = 30
HEADINGS = {"sensitive": "A sensitive record", "conflict": "Two records that may disagree"}
OUTCOMES = {
    "merge": "Merged into a new record",
    "distil": "Distilled into a fact",
    "duplicate": "Removed as a duplicate",
    "supersede": "Removed, since a newer record contradicts it",
    "revise": "Written again without what is outdated",
    "junk": "Removed as junk",
}


def review(tables: Tables, query: Query) -> Page:
    name, now = tables.name, clock.now().isoformat()
    offer = Offer("Send the answers", "answer", {"tenant": name, "terms": reviewing.terms(tables), "seen_at": now})
    if query.state == "answered":
        offer.params["changes"] = True
        return _answered(tables, query, offer)
    waiting = sorted(reviewing.pending(tables), key=lambda question: (bool(question.record_id), question.queued_at))
    asked = Choices("", choices(tables, query.part(waiting)), offer, len(waiting), query.offset)
    return Page(
        title=f"{plural(len(waiting), 'question')} to review",
        tenant=name,
        about="An answer takes effect in the next night, and is audited with your name. No answer changes nothing.",
        links=[link("Change an answer", "review", name, state="answered")],
        blocks=[asked if waiting else Notes("", ["Nothing waits for a person."]), *later(reviewing.deferred(tables))],
    )


def later(deferred: int) -> list[Block]:
    return [Notes("", [f"Later nights will bring {plural(deferred, 'lighter conflict')}."])] if deferred else []


def _answered(tables: Tables, query: Query, offer: Offer) -> Page:
    given, used = reviewing.answered(tables), {own.id for own in tables.approvals.all() if reviewing.is_used(own)}
    entries = tables.catalog().by_id(filter(None, (question.record_id for question in given)))
    gone = {name for name, entry in entries.items() if entry.gone}
    changeable = [question for question in given if question.id not in used and question.record_id not in gone]
    asked = choices(tables, shown := query.part(changeable))
    for choice, answer in zip(asked, map(given.__getitem__, shown), strict=True):
        choice.facts.insert(0, ("Answered", f"{answer.choice}, by {answer.operator} on {blocks.when(answer.at)}"))
        del choice.options[answer.choice]
    return Page(
        title="Answers that can be changed",
        tenant=tables.name,
        about="An answer can be changed until a night has acted on it.",
        blocks=[Choices("", asked, offer, len(changeable), query.offset) if asked else Notes("", ["There is none."])],
    )


def everywhere(deployment: Deployment, query: Query) -> Page:
    found, problems = gather(deployment, query, "queue", reviewing.pending)
    counts = Counter(tables.name for tables, _ in found).most_common()
    rows: list[list[Value]] = [[link(name, "review", name), count] for name, count in query.part(counts)]
    return Page(
        title="Review",
        about="What a night would not decide alone: sensitive records, doubtful conflicts and plans over their limit.",
        blocks=[
            *problems,
            Listing("", ["Tenant", "Waiting"], rows, len(counts), "Nothing waits.", query.offset),
        ],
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
            "keep": f"It stays, and is safe from the policy for {plural(settings.grace_days, 'day')}.",
            "remove": _removal(tables, entry, question.record_id in held),
        }
        return Choice(question.id, HEADINGS[question.topic], texts, blocks.facts("", facts).facts, options)

    def about_plan(question: Question) -> Choice:
        options = {
            "reject": "Nights go on stopping before any change.",
            "approve": f"The next night may remove {plural(question.ceiling or 0, 'record')} beyond its limit.",
        }
        facts: list[tuple[str, Value]] = [("Why", question.detail), ("Its plan", link("last runs", "tenant", name))]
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
    proposals = previewed(tables)
    listing = replace(changes(tables, query.part(proposals)), total=len(proposals), offset=query.offset)
    return Page(
        title="Previews of merges",
        tenant=tables.name,
        about="What the models have agreed on, in a preview or beyond a night's limit. Nothing has been changed. "
        "A night outside shadow mode does it without asking them again, while the records stay as they are.",
        offers=[Offer("Make a new preview", "night", {"preview_merges": True})],
        blocks=[blocks.facts("", {"The last run that asked them": _last_cost(tables) if proposals else None}), listing],
    )


def _last_cost(tables: Tables) -> str | None:
    paying = next((row for row in islice(tables.runs.backwards(), RECENT_RUNS) if row.model_calls), None)
    return night.model_cost(paying, tables.registry.config.prices) if paying else None


def changes(tables: Tables, proposals: Sequence[Proposal]) -> Listing:
    name, rows = tables.name, list[list[Value]]()

    def text(record_id: str | None) -> Value:
        return blocks.private("record", name, record_id, record_id) if record_id else ""

    for own in proposals:
        result = blocks.private("merge", name, proposal_name(tables, own)) if own.text else text(own.keep)
        first: list[Value] = [result, OUTCOMES[own.outcome]]
        for number, source in enumerate(own.sources):
            rows.append([blocks.record(name, source), text(source)])
            rows[-1] += first if not number else ["", "with the one above"]
        if own.newer:
            rows.append(
                [blocks.record(name, own.newer), "", text(own.newer), "Stays, and outdates a part of the one above"]
            )
    columns = ["Record", "Would go", "Would stand for it", "How"]
    return blocks.listing("", columns, rows, "No preview has been made, or nothing is left of it.")


def _age(entry: Entry) -> str:
    return plural((clock.now() - entry.origin).days, "day")


def _removal(tables: Tables, entry: Entry | None, is_held: bool) -> str:
    settings = tables.settings
    if not entry:
        return "Nothing happens, since the record is no longer known."
    [disposal] = disposal_of(parquet.to_table(Entry, [entry]).to_pandas(), settings)
    if settings.mode == "shadow":
        later = "deleted with no copy in live mode" if disposal == "delete" else "archived"
        return f"Nothing happens in shadow mode. Once the mode changes, it is {later}."
    night = "A hold keeps it for now. After that, a night" if is_held else "The next night"
    if disposal == "delete" and settings.mode == "live":
        return f"{night} deletes it for good, with no copy."
    return f"{night} archives it. It can be restored for {plural(tables.copy_days, 'day')}."
