"""Text as words, for any script. Only the stop list and the stemming are English."""

import re
import unicodedata
from functools import lru_cache

from memory_lifecycle.text.content import gist

# Chinese and Japanese have no spaces, and Korean glues particles on, so these scripts are cut into character pairs.
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
TOKEN = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")
IS_CJK = re.compile(f"[{CJK}]").match

STOP_WORDS = frozenset(
    """a about actually additionally after again all also although always am an and another any anymore are as at
    be because been before being besides both but by can cannot could currently d did didn do does doesn doing don
    during each either even every for from furthermore get gets got had has hasn have haven having he her here hers him
    his honestly how however i if in into is isn it its just ll longer m me more moreover most much must my neither
    never no nor not now of off oh on once one only or other our out over own quite re really s said same says she
    should since so some speaking still such t than that the their them then there these they this those though through
    to too up us user users usually ve very was wasn we well were what when where which while who whom whose why will
    with without would yes you your""".split()  # noqa: SIM905
)


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2019", "'")


def stem(word: str) -> str:
    """Rough: it only has to give `hike`, `hikes` and `hiking` one key."""
    if not word.isalpha():
        return word
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", word)
    word = re.sub(r"(?<=\w\w[^s])s$", "", word)
    word = re.sub(r"(?<=\w\w\w)(ing|ed|ly)$", "", word)
    return re.sub(r"(?<=\w\w\w)e$|(?<=([^\W\d]))\1$", "", word)


@lru_cache(20_000)
def _terms(token: str) -> tuple[str, ...]:
    if IS_CJK(token):
        return tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
    return () if token in STOP_WORDS else (stem(token),)


def words(text: str) -> frozenset[str]:
    """The words that carry meaning."""
    return frozenset(term for token in TOKEN.findall(plain(text).casefold()) for term in _terms(token))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The cosine of two sets of words."""
    return float(len(one & other) / (len(one) * len(other)) ** 0.5) if one and other else 0.0


STOCK = words(
    """explicit implicit clearly state mention express indicate imply say tell told note
    prefer preference like love enjoy want strong personal general context category"""
)


def subject(text: str) -> frozenset[str]:
    return words(gist(text)) - STOCK
