"""What a record is about, apart from the wording that extraction gives to every record."""

from memory_lifecycle.text.content import gist
from memory_lifecycle.text.words import words

STOCK = words(
    """explicit implicit clearly state mention express indicate imply say tell told note
    prefer preference like love enjoy want strong personal general context category"""
)


def subject(text: str) -> frozenset[str]:
    return words(gist(text)) - STOCK
