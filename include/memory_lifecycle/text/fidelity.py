"""Does a text say all that its sources say, and nothing else? Each function returns the check that failed."""

import re
from collections import Counter, defaultdict

from memory_lifecycle.text import facts
from memory_lifecycle.text.cjk import has_other_names
from memory_lifecycle.text.content import headings, prose
from memory_lifecycle.text.negation import changes_negation, contradicts
from memory_lifecycle.text.numerals import in_digits
from memory_lifecycle.text.substance import INTERCHANGEABLE, covers, is_supported, replaces_a_word
from memory_lifecycle.text.swaps import has_swap
from memory_lifecycle.text.words import STOP_WORDS

__all__ = ["INTERCHANGEABLE", "duplicate_flaw", "rewrite_flaw"]

JOINING = 10  # characters that fitting a source into a sentence may take
ABOUT_THE_TASK = re.compile(
    r"\b(?:sorry|apolog|as an ai|language model|merg(?:e|ing)|consolidat|these (?:records|memories)|i (?:can|won't|am))"
    r"|抱歉|对不起|合并|申し訳|統合|죄송|병합",
    re.IGNORECASE,
)
BOUNDS = {
    "upper": r"under|below|less than|fewer than|at most|up to|no more than|within|before|by|until|max\w*",
    "lower": r"over|above|more than|longer than|at least|after|since|min(?:imum)?",
}
BOUND = re.compile(rf"\b(?:({BOUNDS['upper']})|{BOUNDS['lower']})(?: of)? [$€£¥]?({facts.NUMBER.pattern})")


def rewrite_flaw(sources: list[str], result: str, verified: bool = False) -> str | None:
    """For a new text that is to replace its sources. If it is to be `verified`, its ordinary words are left to that."""
    if len(result) > sum(len(source) + JOINING for source in sources):
        return "too_long"
    said, saying = [_said(source) for source in sources], _said(result)
    whole = "\n".join(said)
    if ABOUT_THE_TASK.search(saying) and not ABOUT_THE_TASK.search(whole):
        return "refusal"
    flaw = _loss(said, saying) or _invention(whole, saying) or _mix_up(whole, saying)
    if flaw or verified:
        return flaw
    return _rewording(said, whole, saying) or (None if is_supported(whole, saying) else "unsupported")


def duplicate_flaw(older: list[str], newest: str, verified: bool = False) -> str | None:
    """For a record that is to stand for older ones. It may say more."""
    saying = _said(newest)
    for said in map(_said, older):
        if flaw := _loss([said, saying], saying) or _mix_up(said, saying):
            return flaw
        if contradicts(said, saying):
            return "negation_changed"
        if not verified and (flaw := _rewording([said, saying], said, saying)):
            return flaw
    return None


def _said(text: str) -> str:
    # Headings are in title case, where a capital marks no name.
    return "\n".join([prose(text), *map(str.lower, headings(text))])


def _loss(sources: list[str], result: str) -> str | None:
    said = "\n".join(sources)
    if _has_other_numbers(said, result):
        return "number_lost"
    if facts.missing_dates(said, result):
        return "date_lost"
    if facts.missing_names(said, result) or has_other_names(said, result):
        return "name_lost"
    return "negation_changed" if changes_negation(sources, result) else None


def _invention(said: str, result: str) -> str | None:
    if _has_other_numbers(result, said):
        return "number_invented"
    if facts.missing_dates(result, said):
        return "date_invented"
    return "name_invented" if facts.missing_names(result, said) or has_other_names(result, said) else None


def _mix_up(said: str, result: str) -> str | None:
    """Every detail is there, and still the meaning has changed."""
    before, after = _qualifiers(said), _qualifiers(result)
    if any(before[key].isdisjoint(after[key]) for key in before.keys() & after.keys()):
        return "number_changed"
    return "details_swapped" if has_swap(said, result) else None


def _rewording(sources: list[str], said: str, result: str) -> str | None:
    if not covers(sources, result):
        return "source_not_covered"
    return "word_replaced" if replaces_a_word(said, result) else None


def _has_other_numbers(text: str, other: str) -> bool:
    if facts.numbers(text) - facts.numbers(other):
        return True
    # "2 cats and 2 dogs" needs its 2 twice.
    theirs = facts.measures(other)
    counted = {(number, word) for number, word in facts.measures(text) if _is_countable(word)}
    return bool(Counter(number for number, _ in counted) - Counter(number for number, _ in theirs))


def _is_countable(word: str) -> bool:
    return word in facts.UNITS or (word.endswith("s") and word not in STOP_WORDS)


def _qualifiers(text: str) -> dict[tuple[str, str], set[str]]:
    """Each number's units, and whether it is an upper or a lower bound."""
    found = defaultdict(set)
    for number, word in facts.measures(text):
        if word in facts.UNITS:
            found[number, "unit"].add(word)
    for upper, number in BOUND.findall(in_digits(text).lower()):
        found[facts.canonical(number), "bound"].add("upper" if upper else "lower")
    return found
