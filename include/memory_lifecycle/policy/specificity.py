"""How much a record says that its user's other records do not. It compares words, so it needs no model."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.text.content import prose
from memory_lifecycle.text.words import words

NAME_WEIGHT = 2  # and that of a number
ENOUGH_WORDS = 16  # more earn nothing, or every long summary would outrank "The user is deaf"
SLICE = 5000  # records at a time
LONGEST_KEPT, MOST_KEPT = 24, 100_000


class Vocabulary(dict[str, tuple[int, ...]]):
    """The hashes of the words in each run of characters. Stemming is slow, so short runs are remembered."""

    def __missing__(self, run: str) -> tuple[int, ...]:
        hashes = tuple(map(hash, words(run)))
        if len(run) <= LONGEST_KEPT and len(self) < MOST_KEPT:
            self[run] = hashes
        return hashes


def specificity(texts: Sequence[str], owners: Any, vocabulary: Vocabulary | None = None) -> Any:
    """From 0 to 1. `owners` has a number for each text, and all of an owner's texts must be there, newest first.

    A word counts 1 / the number of the owner's texts that have it. So no record loses by another's removal.
    """
    said = [prose(text).encode(errors="replace") for text in texts]  # JSON can escape half of a surrogate pair
    slices = _terms(said, Vocabulary() if vocabulary is None else vocabulary)
    record, term, is_name = map(np.concatenate, zip(*slices, strict=True))
    term += (owners := np.asarray(owners))[record]

    # Texts with the same words count as one, so that a fact does not lose by being said again.
    np.add.at(signature := np.zeros(len(texts), np.int64), record, term)
    copy_number = pd.Series(signature).groupby([owners, signature], sort=False).cumcount().to_numpy() + 1
    word = pd.factorize(term)[0]
    rarity = np.where(is_name, NAME_WEIGHT, 1) / np.bincount(word, copy_number[record] == 1).clip(1)[word]
    count = np.bincount(record, minlength=len(texts))
    mean = np.bincount(record, rarity, len(texts)) / count.clip(1)
    return (1 - np.exp(-mean * np.sqrt(count.clip(max=ENOUGH_WORDS)) / copy_number)).round(6)


def _terms(texts: Sequence[bytes], vocabulary: Vocabulary) -> Iterator[tuple[Any, Any, Any]]:
    """A row for each record and distinct word. Python reads each distinct run of characters once, not each use."""
    for start in range(0, len(texts), SLICE):
        lines = pc.replace_substring(pa.array(texts[start : start + SLICE], pa.large_string()), "\n", " . ")
        split = pc.utf8_split_whitespace(lines)
        record, tokens = pc.list_parent_indices(split).to_numpy(), split.flatten().dictionary_encode()
        runs, token = tokens.dictionary, tokens.indices.to_numpy()
        follows_stop = np.roll(_matching(runs, r"[.!?:]\PL?$")[token] | (record != np.roll(record, -1)), 1)
        follows_stop[:1] = True
        is_name = _matching(runs, r"\pN")[token] | (_matching(runs, r"^\PL?\p{Lu}")[token] & ~follows_stop)

        hashes = [vocabulary[run] for run in runs.to_pylist()]
        sizes = np.fromiter(map(len, hashes), np.int64, len(hashes))
        terms, distinct = pd.factorize(np.fromiter(chain.from_iterable(hashes), np.int64))
        use = np.repeat(np.arange(len(token)), sizes[token])
        place = np.arange(len(use)) + (sizes.cumsum()[token] - sizes[token].cumsum())[use]
        # In one integer, a word's use as a name sorts directly after its other uses in the same record.
        found = np.sort(record[use] << 32 | terms[place] << 1 | is_name[use])
        found = found[np.diff(found >> 1, append=-1) != 0]
        yield start + (found >> 32), distinct[found >> 1 & 0x7FFF_FFFF], (found & 1).astype(bool)


def _matching(runs: pa.Array, pattern: str) -> Any:
    return pc.match_substring_regex(runs, pattern).to_numpy(zero_copy_only=False)
