"""How alike the records of one group are. Only a few records' rows are ever in memory, never all pairs."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Vectors = NDArray[np.float16]  # of unit length; half precision halves the memory, and moves a cosine by under 0.001

SLICE = 4096


class Lexicon:
    """Cosine similarity of TF-IDF vectors, through an inverted index."""

    def __init__(self, texts: Iterable[frozenset[str]], weighted: bool = True) -> None:
        """Each text as its words. `weighted`, one rare word outweighs many common ones."""
        vocabulary: dict[str, int] = {}
        terms, starts = array("i"), array("i", [0])
        for text in texts:
            # Sorted, so that sums are taken in the same order, and ties fall the same way, in every process.
            terms.extend(vocabulary.setdefault(word, len(vocabulary)) for word in sorted(text))
            starts.append(len(terms))
        self._terms, self._starts, count = np.asarray(terms), starts, len(starts) - 1
        owners = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
        frequency = np.bincount(self._terms)
        weights = np.log((1 + count) / frequency) ** 3 if weighted else np.ones(len(frequency))
        self._weights = weights.astype(np.float32)
        self._norms = np.sqrt(np.bincount(owners, weights[self._terms], count)).clip(1e-9).astype(np.float32)
        self._postings = owners[np.argsort(self._terms, kind="stable")]
        self._offsets = np.append(0, frequency.cumsum())

    def row(self, position: int) -> Floats:
        shared = np.zeros(len(self._norms), np.float32)
        for term in self._terms[self._starts[position] : self._starts[position + 1]]:
            shared[self._postings[self._offsets[term] : self._offsets[term + 1]]] += self._weights[term]
        shared /= self._norms * self._norms[position]
        return shared


def unit(vectors: Floats) -> Vectors:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return scaled.astype(np.float16)


def cosines(some: Vectors, every: Vectors) -> Floats:
    """A row for each of `some`. NumPy multiplies half precision slowly, so a slice at a time is widened."""
    rows, widened = np.empty((len(some), len(every)), np.float32), some.astype(np.float32)
    for start in range(0, len(every), SLICE):
        rows[:, start : start + SLICE] = widened @ every[start : start + SLICE].astype(np.float32).T
    return rows
