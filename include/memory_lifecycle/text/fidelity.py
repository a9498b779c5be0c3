"""Does a text say all that its sources say, and nothing else? Each function returns the check that failed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from memory_lifecycle.text import facts
from memory_lifecycle.text.cjk import has_other_names
from memory_lifecycle.text.content import fields_of, headings, prose
from memory_lifecycle.text.facts import numbers
from memory_lifecycle.text.negation import changes_negation, contradicts, flips
from memory_lifecycle.text.numerals import in_digits
from memory_lifecycle.text.substance import covers, is_supported, replaces_a_word
from memory_lifecycle.text.words import CJK, STOP_WORDS, stem, words

HAPPENED = re.compile(
    r"\b(spent|paid|bought|purchased|ordered|grabbed|cost|charged|refunded|came to|set me back|expense|walked|ran"
    r"|logged|today|yesterday|tonight|last night|this (morning|afternoon|evening)|earlier)\b"
    r"|今天|昨天|花了|今日|昨日|払っ|오늘|어제",
    re.IGNORECASE,
)
# No list of verbs is complete, so a sum or a tally is an event unless the words beside it make it a standing figure.
SUM = re.compile(r"[$€£¥₩₹] ?\d|\d ?(?:(?:dollars?|bucks|euros?|pounds?|usd|eur|gbp|steps)\b|[€円元원])", re.IGNORECASE)
STANDING = re.compile(
    r"\b(?:budget|limit|cap|goal|target|salary|income|rent|price|under|below|up to|at (?:most|least))\b"
    r"(?: [a-z]+){0,3}:? \D?\d[\d,.]*"
    r"|\d[\d,.]*(?: ?\w+| ?€)?(?: (?:per|a|an|each|every) |/)(?:hour|day|night|week|month|quarter|year)\b",
    re.IGNORECASE,
)
YEAR_OR_DECADE = re.compile(
    r"(?<![$€£¥.,\d])(1[89]|20)\d\d(?![\d.,]\d| ?(?i:steps|dollar|buck|euro|pound|usd|eur|gbp|[€円元원]))|\b\d0'?s\b"
)
FIGURE = re.compile(r"\d[\d,.]*")
TOKEN = re.compile(rf"{facts.NUMBER.pattern}|[\u30a1-\u30fc]{{2,}}|[{CJK}]|[^\W\d_{CJK}]+|[,;、。]")
SENTENCE_END = re.compile(rf"{facts.SENTENCE_END.pattern}|。")
# With its signs and inner marks, so that neither `-5` nor `2.5` can be cut down to `5`.
WORD = re.compile(rf"[{CJK}]|(?:[^\s{CJK}.,;:!?。、\uff0c\"()]|[.,:](?=\d))+")
JOINERS = frozenset([",", "、", "and", "or", "nor", "but", "while"])
ROLES = frozenset("from to by with for than over not until before after since".split())  # noqa: SIM905
REACH = 8
RIVALS = 8
MENTIONS = 3
PHRASE_WEIGHT = 0.4
MARGIN = 0.7

Company = dict[str, float]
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


# Reports of an amount, such as an expense or a day's steps. Two of them read almost alike and are still two events.


def amounts(text: str) -> frozenset[str]:
    """The figures in a text that reports something done or spent; none in any other text."""
    if not HAPPENED.search(text) and not SUM.search(STANDING.sub(" ", text)):
        return frozenset()
    return numbers(" ".join(FIGURE.findall(YEAR_OR_DECADE.sub(" ", text))))


def has_swap(said: str, result: str) -> bool:
    """Would two numbers, dates or names each fit the words around the other better than their own?"""
    names = facts.names(said) | facts.names(result)
    sentences = _sentences(said), _sentences(result)
    before, after = (_companies(text, names) for text in sentences)
    listed = _listed(sentences[0])
    for kind in ("number", "date", "name"):
        details = [detail for detail in after if detail in before and _kind(detail, names) == kind]
        for position, one in enumerate(details):
            for other in details[position + 1 : position + 1 + RIVALS]:
                gain = _gain(before, after, one, other) + _gain(before, after, other, one)
                if gain > MARGIN and frozenset([one, other]) not in listed:
                    return True
    return False


def _sentences(text: str) -> list[list[str]]:
    spelling = cache(lambda token: facts.date_word(token) or facts.canonical(token.casefold()))
    return [list(map(spelling, TOKEN.findall(sentence))) for sentence in SENTENCE_END.split(in_digits(text))]


def _kind(token: str, names: frozenset[str]) -> str | None:
    if token[-1].isdigit():
        return "number"
    return "date" if facts.date_word(token.title()) else "name" if token in names else None


def _companies(sentences: list[list[str]], names: frozenset[str]) -> dict[str, list[Company]]:
    """For each mention of a detail, the phrases that it stands in and the words near it, weighted by nearness."""
    companies: dict[str, list[Company]] = defaultdict(list)
    key = cache(lambda word: word if word in names or word in STOP_WORDS else stem(word))
    for sentence in sentences:
        for position, token in enumerate(sentence):
            if not _kind(token, names) or len(companies[token]) == MENTIONS:
                continue
            left, right = sentence[max(0, position - REACH) : position], sentence[position + 1 : position + 1 + REACH]
            near = [*_nearby(map(key, reversed(left))), *_nearby(map(key, right))]
            near += [(" ".join([*left[-size:], "_"]), PHRASE_WEIGHT) for size in (1, 2, 3) if left]
            near += [(" ".join(["_", *right[:size]]), PHRASE_WEIGHT) for size in (2, 3) if right]
            if left and left[-1] in ROLES:
                near.append((f"{left[-1]} _", 1.0))
            companies[token].append(dict(sorted(near)))  # of two weights for a word, the greater
    return companies


def _nearby(outwards: Iterable[str]) -> Iterator[tuple[str, float]]:
    weight = 1.0
    for word in outwards:
        if word in JOINERS:
            weight *= 0.7 if word == "," else 0.3
        elif word not in STOP_WORDS:
            yield word, weight
            weight *= 0.6


def _listed(sentences: list[list[str]]) -> set[frozenset[str]]:
    """Neighbours, as in `Anna and Tom`, whose order means nothing unless the text goes on to tell them apart."""
    mentions = Counter(token for sentence in sentences for token in sentence)
    pairs = Counter(
        frozenset(pair)
        for sentence in sentences
        for pair in pairwise(token for token in sentence if token not in JOINERS)
    )
    return {pair for pair, together in pairs.items() if any(mentions[token] <= together for token in pair)}


def _gain(before: dict[str, list[Company]], after: dict[str, list[Company]], one: str, other: str) -> float:
    """How much better `other` would fit in some place where `one` now stands."""

    def fit(detail: str, place: Company) -> float:
        return max(
            sum(company[word] * place[word] for word in (company.keys() & place.keys()) - {one, other})
            for company in before[detail]
        )

    return max(fit(other, place) - fit(one, place) for place in after[one])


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


def revision_flaw(older: str, revised: str) -> str | None:
    """For a text that is to be the older one with words left out, and with nothing moved to another field."""
    before, after = (fields_of(text) or {"": text} for text in (older, revised))
    for name, left in after.items():
        unread = iter(WORD.findall(before.get(name, "").casefold()))
        if not all(word in unread for word in WORD.findall(left.casefold())):
            return "words_added"
        if flips(before.get(name, ""), left):
            return "negation_changed"
    if words(prose(older)) <= words(prose(revised)):
        return "nothing_left_out"
    return None if amounts(prose(older)) <= numbers(prose(revised)) else "separate_events"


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
    return bool(Counter(number for number, _ in quantities(text)) - Counter(number for number, _ in theirs))


def quantities(text: str) -> set[tuple[str, str]]:
    """Each number that has a unit or a plural after it, with that."""
    measures = facts.measures(text)
    return {(n, word) for n, word in measures if word in facts.UNITS or (word.endswith("s") and word not in STOP_WORDS)}


def _qualifiers(text: str) -> dict[tuple[str, str], set[str]]:
    """Each number's units, and whether it is an upper or a lower bound."""
    found = defaultdict(set)
    for number, word in facts.measures(text):
        if word in facts.UNITS:
            found[number, "unit"].add(word)
    for upper, number in BOUND.findall(in_digits(text).lower()):
        found[facts.canonical(number), "bound"].add("upper" if upper else "lower")
    return found
