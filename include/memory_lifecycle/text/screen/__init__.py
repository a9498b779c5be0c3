"""Rules that find sensitive and volatile text. They give labels only, so a match never reaches a table or a log.

Every pattern has a bounded reach or starts only at the edge of a word, which keeps the time linear in the text.
"""

import re
import unicodedata

from memory_lifecycle.text.screen.credentials import has_credential
from memory_lifecycle.text.screen.personal import has_email, number_labels
from memory_lifecycle.text.screen.volatile import is_volatile

__all__ = ["SENSITIVE", "VERSION", "VOLATILE", "labels"]

VERSION = 2  # raise it with any change to a rule, so that stored records are screened again
SENSITIVE = frozenset({"credential", "card", "account", "email", "phone"})
VOLATILE = "volatile"

_JSON_ESCAPE = re.compile(r'\\(?:u([0-9a-fA-F]{4})|(["/])|[nrt])')
_DASH_OR_INVISIBLE = re.compile("([\u2010-\u2013\u2212])|[\u00ad\u200b-\u200d\u2060\ufeff]")


def labels(text: str) -> frozenset[str]:
    """Any of `credential`, `card`, `account`, `email`, `phone` and `volatile`."""
    text = _as_read(text)
    lower = text.lower()
    found = number_labels(lower)
    if has_credential(text, lower):
        found.add("credential")
    if has_email(lower):
        found.add("email")
    if is_volatile(lower):
        found.add(VOLATILE)
    return frozenset(found)


def _as_read(text: str) -> str:
    """Preferences and episodes are JSON, and pasted numbers come with odd digits, dashes and spaces."""
    if "\\" in text:
        text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else escape[2] or "\n", text)
    if text.isascii():
        return text
    return _DASH_OR_INVISIBLE.sub(lambda odd: "-" if odd[1] else "", unicodedata.normalize("NFKC", text))
