"""How alike the records of one group are. Only one record's row is ever in memory, never all pairs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from memory_lifecycle.consolidation.content import prose
from memory_lifecycle.consolidation.words import words

Floats = NDArray[np.float32]


class Lexicon:
    """Cosine similarity of TF-IDF vectors, through an inverted index."""

    def __init__(self, texts: Sequence[str], weighted: bool = True) -> None:
        vocabulary: dict[str, int] = {}
        documents = [[vocabulary.setdefault(word, len(vocabulary)) for word in words(prose(text))] for text in texts]
        sizes = [len(document) for document in documents]
        self._terms = np.fromiter((term for document in documents for term in document), np.int32)
        self._starts = np.cumsum([0, *sizes])
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
        frequency = np.bincount(self._terms)
        self._weights = np.log((1 + len(texts)) / frequency) ** 2 if weighted else np.ones(len(frequency))
        self._norms = np.sqrt(np.bincount(owners, self._weights[self._terms], len(texts))).clip(1e-9)
        by_term = owners[np.argsort(self._terms, kind="stable")]
        self._postings = [by_term[start:end] for start, end in pairwise(np.cumsum([0, *frequency]))]

    def row(self, position: int) -> Floats:
        shared = np.zeros(len(self._norms))
        for term in self._terms[self._starts[position] : self._starts[position + 1]]:
            shared[self._postings[term]] += self._weights[term]
        row: Floats = (shared / (self._norms * self._norms[position])).astype(np.float32)
        return row


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return scaled
