"""What a replay cost, and what it or a baseline left in the store."""

import random
from datetime import timedelta

from benchmarks.memora.dataset import Labels, Line, Saying
from benchmarks.memora.replay import Kept, Replay
from benchmarks.memora.shown import shown
from memory_lifecycle.text.facts import numbers
from memory_lifecycle.text.words import words

AGE_CUT = timedelta(days=45)

Row = dict[str, str]


def reach(prompts: list[str], lines: list[Line], labels: Labels) -> Row:
    replacements = {old.saying: new.saying for old, new in labels.replacements.items()}
    together, related, sizes = set[Saying](), set[Saying](), [0] * (not prompts)
    for records in map(shown, prompts):
        sayings = {record.saying for record in records}
        together.update(old for old in sayings if replacements.get(old) in sayings)
        related.update(
            old.saying for new in records for old in new.related if replacements.get(old.saying) == new.saying
        )
        sizes.append(len(records))
    return {
        "in one call": _share(len(together), len(replacements)),
        "as related": _share(len(related), len(replacements)),
        "calls per new record": f"{len(prompts) / len(lines):.3f}",
        "records per call": f"{sum(sizes) / len(sizes):.0f}",
        "records sent per new record": f"{sum(sizes) / len(lines):.1f}",
        "largest call": str(max(sizes)),
    }


def outcome(run: Replay, labels: Labels, added: int) -> Row:
    """A preference lives on in a record that it was merged into. Two amounts in one record count as one."""
    fates = [(line, _still_says(record, line, labels)) for record in run.kept for line in record.lines]
    whole, left = {line for line, says in fates if says}, {line for line, says in fates if says is not False}
    intact = labels.amounts & whole
    amounts = sum(not intact.isdisjoint(record.lines) for record in run.kept)
    true = labels.current - labels.overturned
    return {
        "records": str(len(run.kept)),
        "outdated gone": _share(len(labels.replacements.keys() - left), len(labels.replacements)),
        "current kept": _share(len(labels.current & whole), len(labels.current)),
        "amounts kept": _share(amounts, len(labels.amounts)),
        "nights stopped": str(run.stopped),
        "current, not overturned": _share(len(true & whole), len(true)),
        "questions per 100": f"{100 * len(run.questions) / added:.1f}",
        "tokens in, out": ", ".join(f"{run.counts[name] / added:.0f}" for name in ("input_tokens", "output_tokens")),
    }


def _still_says(record: Kept, line: Line, labels: Labels) -> bool | None:
    """A revised record does if it has its item's words, or its figures. None if that cannot be told."""
    if record.revised is None:
        return True
    if line in labels.amounts:
        return numbers(line.text) <= numbers(record.revised)
    named = words(labels.items.get(line, "")) & words(line.text)
    found = named & words(record.revised)
    return bool(found) if named and found in (named, frozenset()) else None


def keep_all(lines: list[Line]) -> list[Kept]:
    return [Kept([line]) for line in lines]


def age_cut(lines: list[Line]) -> list[Kept]:
    return keep_all([line for line in lines if lines[-1].day - line.day < AGE_CUT])


def at_random(lines: list[Line], size: int) -> list[Kept]:
    return keep_all(random.Random(0).sample(lines, size))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"
