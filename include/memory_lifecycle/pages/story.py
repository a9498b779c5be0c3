"""One record: what it says, how it was scored, what was done to it, and what comes next."""

from collections.abc import Iterator

from memory_lifecycle.analysis.explain import Life, departure, explain, outlook, way_back
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import REASONS, Entry, Score
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.audit import action_list
from memory_lifecycle.pages.blocks import Bars, Block, Notes, Offer, Page, Value, when, words
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.records import state
from memory_lifecycle.pages.registers import hold_list
from memory_lifecycle.policy.scorers import PUBLISHED
from memory_lifecycle.rules import plural


def page(tables: Tables, query: Query) -> Page:
    return story(tables, explain(tables, query.record))


def story(tables: Tables, life: Life) -> Page:
    name, entry = tables.name, life.record
    has_text = not entry.erased and (entry.archive or not entry.gone)
    parts: list[Block] = [Notes("Text", [blocks.private("record", name, entry.record_id)], "text")] if has_text else []
    parts += [_origin(tables, entry), Notes("What comes next" if not entry.gone else "How it left", list(_now(life)))]
    parts += _score(life)
    if lineage := list(_lineage(name, life)):
        parts.append(blocks.listing("Lineage", ["Record", "Text", "What it is to this one"], lineage))
    if life.holds:
        parts.append(hold_list([(tables, hold) for hold in life.holds]))
    parts.append(action_list(tables, "What was done", life.actions[::-1], len(life.actions)))
    return Page(
        title=f"{entry.kind.capitalize()} record",
        tenant=name,
        status=state(entry),
        about=entry.record_id,
        offers=list(_offers(name, entry)),
        blocks=parts,
    )


def usage(score: Score | None) -> str:
    if not score:
        return "not scored yet"
    if not score.last_accessed_at:
        return "no access was seen"
    return (
        f"{plural(score.access_count, 'access', 'accesses')}, {score.recent_accesses:,} in the last 30 days; "
        f"the last on {score.last_accessed_at.date()}"
    )


def _offers(tenant: str, entry: Entry) -> Iterator[Offer]:
    one, several = {"tenant": tenant, "record": entry.record_id}, {"tenant": tenant, "records": [entry.record_id]}
    if entry.lines:  # a request names the lines that it means
        return
    if not entry.gone:
        yield Offer("Correct", "correct", several)
    elif entry.archive and not entry.restored_as:
        yield Offer("Restore", "restore", one)
    if entry.archive or not entry.gone:
        yield Offer("Hold", "hold", one)
        yield Offer("Forget", "forget", several)


def _origin(tables: Tables, entry: Entry) -> Block:
    return blocks.facts(
        "Origin",
        {
            "User": None if entry.erased else blocks.user(tables.name, entry.actor and tables.lake.keyed(entry.actor)),
            "Namespace": entry.namespace and blocks.private("namespace", tables.name, entry.record_id),
            "In memory since": when(entry.origin),
            "Under this id since": when(entry.created) if entry.created != entry.origin else None,
            "Restored": when(entry.restored),
            "Written by a person": when(entry.corrected),
            "Size": plural(entry.size, "character"),
            "Labels": words(entry.labels.replace(",", ", ")),
        },
    )


def _now(life: Life) -> Iterator[Value]:
    entry = life.record
    if entry.legal_hold:
        yield "Its `legal_hold` metadata holds it."
    if not entry.gone:
        yield from outlook(life)
        return
    yield f"{departure(entry)} on {when(entry.gone)}, because {REASONS[str(entry.gone_reason)]}."
    if entry.heir:
        yield f"{entry.heir} took its place."
    if entry.restored_as:
        yield f"It was {way_back(entry)} as {entry.restored_as}."
    if entry.erased:
        yield f"This tenant's copies of it were all erased on {when(entry.erased)}."
    else:
        kept = f"Its archive copy is kept until {life.recoverable_until}, in {life.archive}"
        yield kept if life.archive else "It has no archive copy."


def _score(life: Life) -> Iterator[Block]:
    if not (score := life.score):
        dropped = "The scores that nights gave it are no longer kept: see `retention.scores_days`."
        yield Notes("Score", [dropped if life.scores_dropped else "It has not been scored."])
        return
    is_overtaken = life.record.gone and score.decision not in ("expire", "prune")
    yield blocks.facts(
        "How it was last scored" if is_overtaken else "Last decision",
        {
            "Decision": None if is_overtaken else f"{score.decision}, because {REASONS[score.reason]}",
            "By its score": f"it would have stayed, because {REASONS[score.reason]}" if is_overtaken else None,
            "Otherwise": score.would_prune and f"it would have gone, because {REASONS[score.would_prune]}",
            "Rule": f"`{score.reason}` of policy `{score.policy_version}`",
            "As of": when(score.as_of),
            "Use": usage(score),
            "Read by name": f"{plural(score.reads, 'time')}, and {plural(score.uses, 'answer')} relied on it",
            "Days that searches passed it over": score.missed_days if life.scorer not in PUBLISHED else None,
        },
        "An access includes a search that logged no results and could have returned it.",
    )
    about = f"The terms of `{life.scorer}`, which add up to the score. It removes below {life.threshold}."
    terms: list[tuple[Value, float]] = [(words(term), round(value + 0, 3)) for term, value in life.terms.items()]
    yield Bars(f"Score {score.score:.3f}", terms, about if terms else f"By `{life.scorer}`.")


def _lineage(tenant: str, life: Life) -> Iterator[list[Value]]:
    entry = life.record
    related = {
        source.record_id: f"It was {way_back(source)} from this"
        if source.restored_as == entry.record_id
        else f"It replaces this ({source.gone_reason or 'merged'})"
        for source in life.replaces
    }
    related |= dict.fromkeys(life.lines, "One of its lines")
    later = {
        "This took its place": entry.heir,
        f"It was {way_back(entry)} as this": entry.restored_as,
        "It is a line of this": None if entry.gone else entry.pack,
    }
    related |= {name: what for what, name in later.items() if name}
    for name, what in related.items():
        yield [blocks.record(tenant, name), blocks.private("record", tenant, name), what]
