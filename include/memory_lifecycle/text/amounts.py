"""Reports of an amount, such as an expense or a day's steps. Two of them read almost alike and are still two events."""

import re

from memory_lifecycle.text.facts import numbers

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


def amounts(text: str) -> frozenset[str]:
    """The figures in a text that reports something done or spent; none in any other text."""
    if not HAPPENED.search(text) and not SUM.search(STANDING.sub(" ", text)):
        return frozenset()
    return numbers(" ".join(FIGURE.findall(YEAR_OR_DECADE.sub(" ", text))))
