"""Code checks: a claim goes on to its second opinion only if nothing here objects."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.groups import MIN_COSINE, Group, may_be_junk
from memory_lifecycle.consolidation.prompt import KEEPING, OUTDATING, Claim
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.catalog import Archive
from memory_lifecycle.model.rows import JUNK, Planned
from memory_lifecycle.rules import first_applying
from memory_lifecycle.text import facts
from memory_lifecycle.text.content import form, prose
from memory_lifecycle.text.fidelity import amounts, duplicate_flaw, revision_flaw, rewrite_flaw
from memory_lifecycle.text.screen import VOLATILE
from memory_lifecycle.text.substance import INTERCHANGEABLE
from memory_lifecycle.text.words import subject, words

MAX_GROUP = 10
MAX_SUPERSEDED = 3
MAX_TEXT = 16_000
MAX_TTL_COST = 30  # days
DOUBTFUL, STILL_NEEDED = "doubtful_conflict", "still_needed"


@dataclass(frozen=True)
class Originals:
    """The texts that a merged record was first made from. A new merge must suit those too, or merges would drift."""

    texts: Callable[[str], Iterable[str | None]]  # by record id; None for one that cannot be read
    embeddings: Embeddings | None = None

    def behind(self, records: list[Planned], most: int) -> list[Planned] | None:
        """Each record once for each text that it stands for, to at most `most`. None if one cannot be read."""
        found = ((record, text) for record in records for text in self._texts_or_own(record))
        originals = list(islice(found, most))
        return None if any(text is None for _, text in originals) else [replace(r, text=text) for r, text in originals]

    def group(self, originals: list[Planned]) -> Group:
        return Group(originals, vectors=self.embeddings.of([r.text for r in originals]) if self.embeddings else None)

    def _texts_or_own(self, record: Planned) -> Iterator[str | None]:
        texts = iter(self.texts(record.record_id))
        yield next(texts, record.text)
        yield from texts


def archived(lineage: Lineage, archive: Archive, record_id: str) -> Iterator[str | None]:
    """A copy that has lapsed, is damaged or is frozen in Glacier gives None."""
    for name, path in lineage.originals(record_id).items():
        copies = None
        with suppress(DamagedError):
            copies = archive.read(path) if path else None
        yield next((copy.text for copy in copies or () if copy.record_id == name), None)


def overreaching(claims: list[Claim]) -> set[int | None]:
    """The positions of records that one reply lets supersede too many others, in however many claims."""
    superseded: defaultdict[int | None, set[int]] = defaultdict(set)
    for claim in claims:
        if claim.outcome in OUTDATING:
            superseded[claim.keep].update(position for position in claim.positions if position != claim.keep)
    return {newer for newer, older in superseded.items() if len(older) > MAX_SUPERSEDED}


def objection(claim: Claim, tenant: Tenant, originals: Originals, suspects: set[int | None]) -> str | None:
    """The first check that fails."""
    records = claim.records
    if (claim.outcome == "distil") != (claim.group.target is not None):
        return "wrong_outcome"
    if claim.outcome != JUNK and not 2 <= len(records) <= MAX_GROUP:
        return "group_size"
    if claim.outcome in KEEPING and claim.keep != claim.positions[-1]:
        return "keeps_an_older_record"
    if claim.outcome == "supersede":
        return _supersede(claim, tenant) or (DOUBTFUL if claim.keep in suspects else None)
    if claim.confidence < tenant.consolidation.min_confidence:
        return "low_confidence"
    if claim.outcome == "revise":
        return _revise(claim, tenant) or ("overreach" if claim.keep in suspects else None)
    if claim.outcome == JUNK:
        return None if may_be_junk(records[0], tenant) else "not_junk"
    return _join(claim, tenant, originals)


def _join(claim: Claim, tenant: Tenant, originals: Originals) -> str | None:
    """One text is to say all that several do."""
    *older, newest = claim.records
    if _are_separate_events(claim.records, claim.outcome):
        return "separate_events"
    if _cheats_a_ttl(claim, tenant):
        return "ttl_cost"
    if claim.outcome == "duplicate":
        return duplicate_flaw([record.text for record in older], newest.text, tenant.consolidation.has_two_opinions)
    return _rewrite(claim, tenant, originals)


def _rewrite(claim: Claim, tenant: Tenant, originals: Originals) -> str | None:
    if not 0 < len(claim.text) <= MAX_TEXT or not words(prose(claim.text)):
        return "no_summary"
    return (
        _apart(claim, claim.group, claim.positions, tenant)
        or _misfit(claim)
        or rewrite_flaw([record.text for record in claim.records], claim.text, tenant.consolidation.has_two_opinions)
        or _lineage(claim, tenant, originals)
    )


def _revise(claim: Claim, tenant: Tenant) -> str | None:
    """Words that are only left out can still make a new claim, which no rule can see. So it needs two opinions."""
    older, *newer = claim.records
    objections = {
        "one_opinion": not tenant.consolidation.has_two_opinions,
        "group_size": len(newer) > 1,
        "same_moment": older.stated == newer[0].stated,
        "no_summary": not words(prose(claim.text)),
        "ttl_cost": _cheats_a_ttl(claim, tenant),
    }
    return first_applying(objections) or _misfit(claim) or revision_flaw(older.text, claim.text)


def _supersede(claim: Claim, tenant: Tenant) -> str | None:
    group, (*older, newer) = claim.group, claim.records
    saying = prose(newer.text)
    for position, record in zip(claim.positions, older, strict=False):
        said = prose(record.text)
        alike = group.vectors is not None and group.similarity(position, claim.positions[-1]) >= MIN_COSINE
        if not (tenant.consolidation.has_two_opinions or alike or subject(record.text) & subject(newer.text)):
            return "unrelated"
        if amounts(said) and (not amounts(said) <= facts.numbers(saying) or amounts(said) == amounts(saying)):
            return "separate_events"
    simultaneous = older[-1].stated == newer.stated
    unsure = claim.confidence < tenant.consolidation.min_confidence
    # A record that repeats an amount may correct it, or may report another event that cost the same.
    loses_an_amount = any(amounts(prose(record.text)) for record in older)
    return DOUBTFUL if unsure or simultaneous or loses_an_amount else None


def _lineage(claim: Claim, tenant: Tenant, originals: Originals) -> str | None:
    behind = originals.behind(claim.records, MAX_GROUP + 1)
    if behind is None:
        return "originals_unreadable"
    if len(behind) > MAX_GROUP:
        return "group_size"
    return None if behind == claim.records else _apart(claim, originals.group(behind), list(range(len(behind))), tenant)


def _apart(claim: Claim, group: Group, positions: list[int], tenant: Tenant) -> str | None:
    """Is any pair too unlike to become one record? Originals of the same record are one already."""
    records, settings = group.records, tenant.consolidation
    pairs = [(one, other) for one, other in combinations(positions, 2) if records[one].key != records[other].key]
    if claim.outcome == "distil":
        subjects = {position: subject(records[position].text) - INTERCHANGEABLE for position in positions}
        return None if all(subjects[one] & subjects[other] for one, other in pairs) else "unrelated"
    needed = settings.lexical_merge_similarity if group.vectors is None else settings.merge_similarity
    return "not_close" if any(group.similarity(*pair) < needed for pair in pairs) else None


def _misfit(claim: Claim) -> str | None:
    if not claim.group.is_rewritable:
        return "not_rewritable"
    forms = {"plain sentences"} if claim.group.target else {form(record.text) for record in claim.sources}
    return None if forms == {form(claim.text)} != {"other"} else "wrong_form"


def _cheats_a_ttl(claim: Claim, tenant: Tenant) -> bool:
    """Would a source's content expire much sooner than it does now, or escape its TTL by being reworded?"""
    records, oldest = claim.sources, min(record.origin for record in claim.sources)
    if claim.outcome == "duplicate":
        origin, ttls = claim.records[-1].origin, [claim.records[-1].ttl_days]
    elif tenant.volatile_ttl_days and any(VOLATILE in record.labels for record in records):
        return True
    elif claim.outcome != "distil":
        origin, ttls = oldest, [record.ttl_days for record in records]
    else:
        kinds = {"fact", *(record.kind for record in records)}
        origin, ttls = oldest, [own.named_ttl_days for kind, own in tenant.kinds.items() if kind in kinds]
    days = min(filter(None, ttls), default=math.inf)
    # `stated` is a merged record's newest source, so the cost cannot creep up over several merges.
    due = max((record.stated - origin) / clock.DAY + (record.ttl_days or math.inf) for record in records)
    return due > days + MAX_TTL_COST or (clock.now() - origin) / clock.DAY > days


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
