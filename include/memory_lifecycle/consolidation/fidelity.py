"""Does a text say all that its sources say, and nothing else? Each function returns the check that failed."""

from memory_lifecycle.consolidation import facts
from memory_lifecycle.consolidation.content import prose
from memory_lifecycle.consolidation.negation import CUE, changes_negation
from memory_lifecycle.consolidation.words import plain, words

MIN_COVERED = 0.5
MIN_DISTINCTIVE_COVERED = 0.34
MAX_UNSUPPORTED = 0.4

# Words that a paraphrase swaps freely. Their absence is no loss, and their presence no invention.
INTERCHANGEABLE = words(
    """like love enjoy prefer preference fond fan keen favourite favorite want wish use go take make keep mention
    state note tell told ask request customer person named called based located lives resides employed works"""
)


def rewrite_flaw(sources: list[str], result: str) -> str | None:
    """For a new text that is to replace its sources."""
    if len(result) > sum(len(source) + 1 for source in sources):
        return "too_long"
    said, saying = [prose(source) for source in sources], prose(result)
    return _loss(said, saying) or _invention("\n".join(said), saying)


def duplicate_flaw(older: list[str], newest: str) -> str | None:
    """For a record that is to stand for older ones. It may say more."""
    saying = prose(newest)
    for said in map(prose, older):
        if flaw := _loss([said, saying], saying):
            return flaw
    return None


def _loss(sources: list[str], result: str) -> str | None:
    said = "\n".join(sources)
    if facts.numbers(said) - facts.numbers(result):
        return "number_lost"
    if facts.dates(said) - facts.dates(result):
        return "date_lost"
    if facts.names(said) - facts.vocabulary(result):
        return "name_lost"
    if changes_negation(sources, result):
        return "negation_changed"
    kept, each = _substance(result), [_substance(source) for source in sources]
    for position, own in enumerate(each):
        distinctive = own.difference(*each[:position], *each[position + 1 :])
        # One stray word of a long source is a paraphrase; of a short one, it may be the point.
        lost_its_point = _share(distinctive, kept) < MIN_DISTINCTIVE_COVERED and 5 * len(distinctive - kept) > len(own)
        if _share(own, kept) < MIN_COVERED or lost_its_point:
            return "source_not_covered"
    return None


def _invention(said: str, result: str) -> str | None:
    counted = facts.counted(said)
    things, figures = {thing for _, thing in counted}, {number for number, _ in counted}
    swapped = any(thing in things and number in figures for number, thing in facts.counted(result) - counted)
    if swapped or facts.numbers(result) - facts.numbers(said):
        return "number_invented"
    if facts.dates(result) - facts.dates(said):
        return "date_invented"
    if facts.names(result) - facts.vocabulary(said):
        return "name_invented"
    if 1 - _share(_substance(result), _substance(said)) > MAX_UNSUPPORTED:
        return "unsupported"
    return None


def _substance(text: str) -> frozenset[str]:
    """The words that no other check looks after."""
    return frozenset(
        word for word in words(CUE.sub(" ", plain(text).casefold())) - INTERCHANGEABLE if not facts.numbers(word)
    )


def _share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0
