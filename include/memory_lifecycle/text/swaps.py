"""Two details that have changed places: `from Denver to Austin` has all the names of `from Austin to Denver`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from memory_lifecycle.text import facts
from memory_lifecycle.text.numerals import in_digits
from memory_lifecycle.text.words import CJK, STOP_WORDS, stem

TOKEN = re.compile(rf"{facts.NUMBER.pattern}|[\u30a1-\u30fc]{{2,}}|[{CJK}]|[^\W\d_{CJK}]+|[,;、。]")
SENTENCE_END = re.compile(rf"{facts.SENTENCE_END.pattern}|。")
JOINERS = frozenset([",", "、", "and", "or", "nor", "but", "while"])
ROLES = frozenset("from to by with for than over not until before after since".split())  # noqa: SIM905
REACH = 8
RIVALS = 8
MENTIONS = 3
PHRASE_WEIGHT = 0.4
MARGIN = 0.7

Company = dict[str, float]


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


def _nearby(words: Iterable[str]) -> Iterator[tuple[str, float]]:
    weight = 1.0
    for word in words:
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
