"""Labelled merges, read from a YAML file.

An entry has `sources`, `faithful` merges of them, and `bad` ones by kind. A bad merge is a whole text, or an edit
`old => new` of the first faithful merge that holds `old`, so that it differs from a good merge in one detail.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

FAITHFUL = "faithful"
ORDINARY_WORDS = ["added word", "replaced word", "other invention"]  # the last is either
BAD_KINDS = [
    *(
        f"{change} {detail}"
        for detail in ("number", "date", "name", "negation")
        for change in ("dropped", "changed", "added")
    ),
    "refusal",
]


@dataclass(frozen=True)
class Case:
    kind: str
    sources: list[str]
    merged: str
    edited_from: str | None = None


def load(path: Path) -> Iterator[Case]:
    for entry in yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader):
        sources, faithful = entry["sources"], entry["faithful"]
        yield from (Case(FAITHFUL, sources, merged) for merged in faithful)
        yield from (_bad(kind, edit, sources, faithful) for kind, edit in entry["bad"].items())


def _bad(kind: str, edit: str, sources: list[str], faithful: list[str]) -> Case:
    if kind not in (*BAD_KINDS, *ORDINARY_WORDS):
        raise ValueError(f"{kind!r} is not a kind of bad merge")
    old, arrow, new = (part.strip() for part in edit.partition("=>"))
    if not arrow:
        return Case(kind, sources, edit)
    original = next((merged for merged in faithful if old in merged), None)
    if original is None:
        raise ValueError(f"no faithful merge holds the text that {edit!r} replaces")
    return Case(kind, sources, " ".join(original.replace(old, new, 1).split()), original)
