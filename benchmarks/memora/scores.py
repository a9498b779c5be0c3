"""What a replay cost, and what it or a baseline left in the store."""

import random
from datetime import timedelta

from benchmarks.memora.dataset import Labels, Line, Saying
from benchmarks.memora.replay import Replay
from benchmarks.memora.shown import shown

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
    kept = run.kept
    left = {line for lines in kept for line in lines}
    return {
        "records": str(len(kept)),
        "superseded removed": _share(len(labels.replacements.keys() - left), len(labels.replacements)),
        "current kept": _share(len(labels.current & left), len(labels.current)),
        "amounts kept": _share(sum(not labels.amounts.isdisjoint(lines) for lines in kept), len(labels.amounts)),
        "nights stopped": str(run.stopped),
        "input tokens per new record": f"{sum(run.tokens) / added:.0f}",
    }


def keep_all(lines: list[Line]) -> list[list[Line]]:
    return [[line] for line in lines]


def age_cut(lines: list[Line]) -> list[list[Line]]:
    return [[line] for line in lines if lines[-1].day - line.day < AGE_CUT]


def at_random(lines: list[Line], size: int) -> list[list[Line]]:
    return keep_all(random.Random(0).sample(lines, size))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"
