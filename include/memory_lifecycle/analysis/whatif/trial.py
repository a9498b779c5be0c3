"""One policy, taken through the nights."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif.outcome import Chance, Outcome, RegretCounts, verdict
from memory_lifecycle.analysis.whatif.past import Past, second
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy import limits
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.scoring import Scoring
from memory_lifecycle.usage.totals import Usage

READ, BLIND, UNWATCHED, UNUSED = range(4)


class Trial:
    def __init__(self, tables: Tables, config: Config, past: Past, policy: Tenant) -> None:
        self._tables, self._config, self._past, self._policy = tables, config, past, policy
        self._out = np.zeros(len(past.entries), bool)
        self._removals: dict[date, Any] = {}  # rows of the catalog
        self._reasons, self._records = Counter[str](), list[int]()
        self._over_limit = self._unknown_nights = 0

    def take_night(self, day: date, usage: Usage, text_signals: pd.DataFrame) -> None:
        self._past.pass_on(self._out, day)
        there = self._past.present(day) & ~self._out
        scoring = Scoring(self._tables, self._config.trails, clock.midnight(day), usage, text_signals, self._policy)
        self._unknown_nights += bool(usage.damaged) or round(scoring.coverage.share, 9) < MIN_COVERAGE
        decided = scoring.decide(self._past.entries[there])
        reasons = decided.reason[decided.decision.isin(["expire", "prune"])]
        self._removals[day] = reasons.index.to_numpy()
        self._out[self._removals[day]] = True
        self._reasons.update(reasons.value_counts().to_dict())
        self._records.append(len(decided) - len(reasons))
        self._over_limit += len(reasons) > limits.ceiling(self._policy, len(decided))

    def outcome(self, watched: set[date]) -> Outcome:
        """`watched` are the nights after which we would have seen a record's use."""
        past = self._past
        rows = np.concatenate(list(self._removals.values()))
        fates = np.concatenate([self._fates(day, day in watched) for day in self._removals])
        kinds = past.entries.kind.iloc[rows].to_numpy()
        afterwards, chance = _count(fates), self._at_random()
        saved = self._out & past.present(max(self._removals))
        return Outcome(
            policy_version=self._policy.policy_version,
            verdict=verdict(afterwards, chance),
            removed=len(rows),
            by_reason=dict(self._reasons),
            afterwards=afterwards,
            by_kind={kind: _count(fates[kinds == kind]) for kind in sorted(set(kinds))},
            at_random=chance,
            characters_saved=int(past.entries["size"][saved].sum()),
            monthly_saving_usd=round(int(saved.sum()) * self._config.prices.records / 1000, 2),
            nights_over_limit=self._over_limit,
            records=self._records,
            notes=self._notes(afterwards, int(past.out_of_reach[rows].sum())),
        )

    def _fates(self, day: date, watched: bool) -> Any:
        past, rows = self._past, self._removals[day]
        tests = [past.last_read[rows] >= second(day), past.last_searched[rows] >= second(day)]
        return np.select([*tests, past.out_of_reach[rows] | (not watched)], [READ, BLIND, UNWATCHED], UNUSED)

    def _at_random(self) -> Chance:
        """Follows each record's chance of still being there, so there is no seed and no noise."""
        past, survives = self._past, np.ones(len(self._out))
        read = blind = 0.0
        for day, rows in self._removals.items():
            past.pass_on(survives, day)
            if len(rows):
                there = survives * past.present(day)
                drawn = there * len(rows) / max(len(rows), there.sum())
                is_read = past.last_read >= second(day)
                read += drawn[is_read].sum()
                blind += drawn[~is_read & (past.last_searched >= second(day))].sum()
                survives -= drawn
        return Chance(*(round(float(expected), 1 if expected < 100 else None) for expected in (read, blind)))

    def _notes(self, afterwards: RegretCounts, out_of_reach: int) -> list[str]:
        nights = len(self._removals)
        notes = {
            f"On {self._unknown_nights} of {nights} nights usage was known for under 90% of `prune_days`, so nothing "
            "was pruned by score. Ingest earlier days, or start later.": self._unknown_nights,
            f"{self._over_limit} of {nights} nights would have needed an approval; the replay grants it.": (
                self._over_limit
            ),
            f"Blind searches could have returned {afterwards.blind:,} removed records. The agent's usage log would say "
            "whether they did.": afterwards.blind,
            f"Real nights removed {out_of_reach:,} of these records too, so no later read could show.": out_of_reach,
        }
        return [note for note, applies in notes.items() if applies]


def _count(fates: Any) -> RegretCounts:
    return RegretCounts(*np.bincount(fates, minlength=4).tolist())
