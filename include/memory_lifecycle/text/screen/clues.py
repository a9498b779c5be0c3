"""A pattern behind a cheap test. Most records hold none of its clues, and a substring search is far faster."""

import re
from collections.abc import Iterator


class Rule:
    def __init__(self, clues: str, pattern: str) -> None:
        """`clues` are separated by `|`, and every match of `pattern` holds one of them."""
        self._clues = clues.split("|")
        self._pattern = re.compile(pattern, re.ASCII)  # so that a word can end where Chinese or Korean begins

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        for clue in self._clues:
            if clue in text:
                return self._pattern.finditer(text)
        return iter(())

    def finds(self, text: str) -> bool:
        return any(self.matches(text))
