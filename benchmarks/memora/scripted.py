"""Judges that are not models. They read the prompt that a model would get, and may look at the labels."""

from collections.abc import Iterator
from typing import Any

from benchmarks.memora.dataset import Labels
from benchmarks.memora.replay import Ask
from benchmarks.memora.shown import Shown, claim, reply, shown

RECKLESS_CLAIMS = 3  # for each new record; any more and the cap on superseding would refuse them all unread


def silent(labels: Labels) -> Ask:
    """Changes nothing, so the store grows as large as it can and neighbours are hardest to find."""
    return lambda prompt: reply([])


def oracle(labels: Labels) -> Ask:
    """Reports each superseded preference that the prompt lists as related to its replacement."""
    replacements = {old.saying: new.saying for old, new in labels.replacements.items()}
    return lambda prompt: reply(
        claim("supersede", older, newer)
        for newer in shown(prompt)
        for older in newer.related
        if replacements.get(older.saying) == newer.saying
    )


def reckless(labels: Labels) -> Ask:
    """Tries every outcome that would cost an expense or a step count its record, leaving it to the checks to refuse."""
    amounts = {line.saying for line in labels.amounts}

    def claims(records: list[Shown]) -> Iterator[dict[str, Any]]:
        for newer in records:
            for older in [other for other in newer.related if other.saying in amounts][:RECKLESS_CLAIMS]:
                yield claim("duplicate", older, newer)
                yield claim("supersede", older, newer)
                yield claim("merge", older, newer) | {"keep": None, "summary": newer.text}
                yield claim("merge", older, newer) | {"keep": None, "summary": f"{older.text} {newer.text}"}

    return lambda prompt: reply(claims(shown(prompt)))
