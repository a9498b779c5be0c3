"""What a check makes of labelled merges."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.merges.cases import BAD_KINDS, FAITHFUL, ORDINARY_WORDS, Case

Check = Callable[[list[str], str], str | None]


@dataclass(frozen=True)
class Score:
    right: int
    total: int

    @property
    def share(self) -> float:
        return self.right / self.total

    def __str__(self) -> str:
        return f"{self.right}/{self.total} ({self.share:.1%})" if self.total else "-"


def is_right(check: Check, case: Case) -> bool:
    return (check(case.sources, case.merged) is None) == (case.kind == FAITHFUL)


def scores(check: Check, cases: list[Case]) -> dict[str, Score]:
    bad = [case for case in cases if case.kind in BAD_KINDS]
    rows = {
        "faithful accepted": [case for case in cases if case.kind == FAITHFUL],
        "bad stopped": bad,
        # An edit of a merge that is refused anyway says nothing about whether the edit was noticed.
        "  edits of an accepted merge": [
            case for case in bad if case.edited_from and check(case.sources, case.edited_from) is None
        ],
        **{f"  {kind}": [case for case in bad if case.kind == kind] for kind in BAD_KINDS},
        "ordinary words stopped": [case for case in cases if case.kind in ORDINARY_WORDS],
        **{f"  {kind}": [case for case in cases if case.kind == kind] for kind in ORDINARY_WORDS[:2]},
    }
    return {name: Score(sum(is_right(check, case) for case in row), len(row)) for name, row in rows.items()}
