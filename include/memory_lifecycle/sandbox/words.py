"""Word overlap: the sandbox's stand-in for meaning."""

import math
import re
import zlib
from collections.abc import Sequence


def overlap(first: str, second: str) -> float:
    a, b = set(_words(first)), set(_words(second))
    return len(a & b) / (len(a | b) or 1)


def relevance(query: str, text: str) -> float:
    """Each further word of the text lowers it, as it blurs an embedding."""
    asked, said = set(_words(query)), _words(text)
    return len(asked.intersection(said)) / (len(asked.difference(said)) + len(said) or 1)


def embed(texts: Sequence[str], dimensions: int) -> list[list[float]]:
    """Hashed bags of words, of unit length."""
    vectors = []
    for text in texts:
        counts = [0.0] * dimensions
        for word in _words(text) or [text]:
            counts[zlib.crc32(word.encode()) % dimensions] += 1
        length = math.hypot(*counts)
        vectors.append([count / length for count in counts])
    return vectors


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
