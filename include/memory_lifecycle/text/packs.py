"""Joins records word for word into the text of a pack, in the form that applications parse."""

import json
import re
from collections.abc import Sequence
from itertools import chain

from memory_lifecycle.text.content import HALF_A_CHARACTER, as_object, form, gist, prose
from memory_lifecycle.text.words import subject

PLAIN = form("")
SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[\n\u3002]")
QUERY_WORDS, QUERY_CHARACTERS = 4, 100


def joinable_form(text: str) -> str | None:
    """Texts with the same one can be joined: sentences, or JSON objects of strings and lists of strings."""
    if (fields := as_object(text)) is None:
        return PLAIN if form(text) == PLAIN else None
    lists = [value if isinstance(value, list) else [value] for value in fields.values()]
    values = list(chain.from_iterable(lists))
    is_text = all(isinstance(value, str) and not HALF_A_CHARACTER.search(value) for value in values)
    shape = sorted((key, isinstance(value, list)) for key, value in fields.items())
    return repr(shape) if values and is_text else None


def join(texts: Sequence[str]) -> str:
    """One to a line. Of JSON objects, each string has a line for each record, and each list has all their items."""
    if as_object(texts[0]) is None:
        return "\n".join(texts)
    objects = [json.loads(text) for text in texts]
    joined: dict[str, object] = {}
    for key, first in objects[0].items():
        if isinstance(first, list):
            joined[key] = list(dict.fromkeys(item for fields in objects for item in fields[key]))
        else:
            joined[key] = "\n".join(fields[key] for fields in objects)
    return json.dumps(joined, ensure_ascii=False)


def repeats(text: str, line: str) -> bool:
    """Does `text` have each of a record's sentences, whole? Of a preference, those of its statement."""
    wanted = _sentences(_statement(line))
    return bool(wanted) and wanted <= _sentences(prose(text))


def quotes(text: str, other: str) -> bool:
    """Does `text` have the words of each of its sentences in a row, whatever the letter case and punctuation?"""
    wanted, said = list(filter(str.strip, map(_spaced, _sentences(_statement(other))))), _spaced(prose(text))
    return bool(wanted) and all(sentence in said for sentence in wanted)


def _spaced(said: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", said.casefold())))


def _statement(text: str) -> str:
    statement = (as_object(text) or {}).get("preference")
    return statement if isinstance(statement, str) else prose(text)


def _sentences(said: str) -> set[str]:
    return set(filter(None, map(str.strip, SENTENCE_END.split(said))))


def query_for(text: str) -> str:
    """A few of a record's words, in their order. The longest stand in for the rarest."""
    said = list(dict.fromkeys(gist(text).split()))
    telling = sorted(filter(subject, said), key=len, reverse=True)[:QUERY_WORDS] or said[:QUERY_WORDS]
    return " ".join(word for word in said if word in telling)[:QUERY_CHARACTERS] or text
