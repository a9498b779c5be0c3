"""Code checks: a claim becomes a proposal only if nothing here objects."""

from collections import defaultdict
from datetime import timedelta
from itertools import combinations

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.candidates import MIN_COSINE
from memory_lifecycle.consolidation.groups import Group
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.text import facts
from memory_lifecycle.text.amounts import amounts
from memory_lifecycle.text.content import form, prose
from memory_lifecycle.text.fidelity import INTERCHANGEABLE, duplicate_flaw, rewrite_flaw
from memory_lifecycle.text.words import words

MAX_GROUP = 10
MAX_SUPERSEDED = 3
MAX_TEXT = 16_000
MAX_TTL_COST = timedelta(days=30)
DOUBTFUL = "doubtful_conflict"


def overreaching(claims: list[Claim]) -> set[str | None]:
    """The labels of records that one reply lets supersede too many others, in however many claims."""
    superseded: defaultdict[str | None, set[str]] = defaultdict(set)
    for claim in claims:
        if claim.outcome == "supersede":
            superseded[claim.keep].update(label for label in claim.records if label != claim.keep)
    return {newer for newer, older in superseded.items() if len(older) > MAX_SUPERSEDED}


def objection(
    claim: Claim, group: Group, positions: list[int], keep: int | None, tenant: Tenant, suspects: set[str | None]
) -> str | None:
    """The first check that fails. `positions` are the claim's records in the group, oldest first."""
    records = [group.records[position] for position in positions]
    if (claim.outcome == "distil") != (group.target is not None):
        return "wrong_outcome"
    if not 2 <= len(records) <= MAX_GROUP:
        return "group_size"
    if claim.outcome in ("duplicate", "supersede") and keep != positions[-1]:
        return "keeps_an_older_record"
    if claim.outcome == "supersede":
        return _supersede(claim, group, positions, tenant) or (DOUBTFUL if claim.keep in suspects else None)
    if claim.confidence < tenant.consolidation.min_confidence:
        return "low_confidence"
    if _are_separate_events(records, claim.outcome):
        return "separate_events"
    if claim.outcome == "duplicate":
        return duplicate_flaw([record.text for record in records[:-1]], records[-1].text)
    if not 0 < len(claim.text) <= MAX_TEXT or not words(prose(claim.text)):
        return "no_summary"
    flaw = _distil(claim, records, tenant) if group.target else _merge(claim, group, positions, tenant)
    return flaw or rewrite_flaw([record.text for record in records], claim.text)


def _supersede(claim: Claim, group: Group, positions: list[int], tenant: Tenant) -> str | None:
    newer = group.records[positions[-1]]
    saying = prose(newer.text)
    for position in positions[:-1]:
        said = prose(group.records[position].text)
        alike = group.vectors is not None and group.similarity(position, positions[-1]) >= MIN_COSINE
        if not alike and not (words(said) & words(saying)):
            return "unrelated"
        if amounts(said) and (not amounts(said) <= facts.numbers(saying) or amounts(said) == amounts(saying)):
            return "separate_events"
    simultaneous = group.records[positions[-2]].stated == newer.stated
    unsure = claim.confidence < tenant.consolidation.min_confidence
    # A record that repeats an amount may correct it, or may report another event that cost the same.
    loses_an_amount = any(amounts(prose(group.records[position].text)) for position in positions[:-1])
    return DOUBTFUL if unsure or simultaneous or loses_an_amount else None


def _merge(claim: Claim, group: Group, positions: list[int], tenant: Tenant) -> str | None:
    records, settings = [group.records[position] for position in positions], tenant.consolidation
    if records[0].record_type != "BASE":  # the service would store the result as a BASE record
        return "not_rewritable"
    needed = settings.lexical_merge_similarity if group.vectors is None else settings.merge_similarity
    if any(group.similarity(*pair) < needed for pair in combinations(positions, 2)):
        return "not_close"
    expiring = {kind for kind, policy in tenant.kinds.items() if policy.ttl_days}
    # `stated` is a merged record's newest source, so the cost cannot creep up over several merges.
    if records[0].kind in expiring and records[-1].stated - min(r.origin for r in records) > MAX_TTL_COST:
        return "ttl_cost"
    forms = {form(record.text) for record in records}
    return None if forms == {form(claim.text)} != {"other"} else "wrong_form"


def _distil(claim: Claim, records: list[Planned], tenant: Tenant) -> str | None:
    topics = [words(prose(record.text)) - INTERCHANGEABLE for record in records]
    if not all(one & other for one, other in combinations(topics, 2)):
        return "unrelated"
    ttl_days = tenant.kinds["fact"].ttl_days
    if ttl_days and clock.now() - min(record.origin for record in records) > timedelta(days=ttl_days):
        return "ttl_cost"
    return None if form(claim.text) == "plain sentences" else "wrong_form"


def _are_separate_events(records: list[Planned], outcome: str) -> bool:
    reports = [(record.stated.date(), found) for record in records if (found := amounts(prose(record.text)))]
    if outcome == "duplicate" and reports and not amounts(prose(records[-1].text)):
        return True
    for (day, one), (other_day, other) in combinations(reports, 2):
        # A distilled fact may list several amounts, but would fold two equal ones into one.
        if outcome == "distil":
            if day != other_day and one == other:
                return True
        elif day != other_day or not (one <= other or other <= one):
            return True
    return False
