"""One policy, taken through the nights."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif import candidates
from memory_lifecycle.analysis.whatif.outcome import Chance, Cut, Outcome, RegretCounts, verdict
from memory_lifecycle.analysis.whatif.past import Mask, Past, second
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy import limits
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.scoring import Scoring, Texts
from memory_lifecycle.usage.totals import Usage

READ, BLIND, UNWATCHED, UNUSED = range(4)


class Trial:
    def __init__(self, tables: Tables, config: Config, past: Past, policy: Tenant) -> None:
        self._tables, self._config, self._past, self._policy = tables, config, past, policy
        self._out = np.zeros(len(past.entries), bool)
        self._removals: dict[date, Any] = {}  # rows of the catalog
        self._reasons, self._records = Counter[str](), list[int]()
        self._over_limit = self._unknown_nights = self.given_up = 0
        self._line = np.empty(0, int)

    def take_night(self, day: date, usage: Usage, texts: Texts) -> None:
        self._past.pass_on(self._out, day)
        there = self._past.present(day) & ~self._out
        decided, known_share = self._decide(there, day, usage, texts)
        self._unknown_nights += round(known_share, 9) < MIN_COVERAGE
        reasons = decided.reason[decided.decision.isin(["expire", "prune"])]
        self._removals[day] = reasons.index.to_numpy()
        self._out[self._removals[day]] = True
        self._reasons.update(reasons.value_counts().to_dict())
        self._records.append(len(decided) - len(reasons))
        self._over_limit += len(reasons) > limits.ceiling(self._policy, len(decided))

    def line_up(self, day: date, usage: Usage, texts: Texts) -> None:
        """After that night: puts the untouched store in the order in which this policy would give it up."""
        store = self._past.readable(day)
        decided, _ = self._decide(store, day, usage, texts)
        stays = ~decided.decision.isin(["expire", "prune"]) & ~self._out[store]
        is_protected = ~decided.expendable | (decided.reason == "recent")
        self._line = decided.index.to_numpy()[np.lexsort([decided.key, decided.score, stays & is_protected, stays])]
        self.given_up = int((~stays).sum())

    def at_equal_size(self, cut: Cut, past: Past) -> RegretCounts:
        """All policies are held to one `past`, or one could win by counting fewer reads."""
        return _count(_fates(past, self._line[: cut.removed], cut.night, watched=True))

    def outcome(self, watched: set[date]) -> Outcome:
        """`watched` are the nights after which we would have seen a record's use."""
        past = self._past
        rows = np.concatenate(list(self._removals.values()))
        fates = np.concatenate([_fates(past, own, day, day in watched) for day, own in self._removals.items()])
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
            settings=candidates.settings(self._policy),
        )

    def _decide(self, there: Mask, day: date, usage: Usage, texts: Texts) -> tuple[pd.DataFrame, float]:
        scoring = Scoring(self._tables, clock.midnight(day), usage, texts, self._policy)
        scoring.weigh([entries := self._past.entries[there]])
        return scoring.decide(entries), scoring.known_share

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
        return Chance.of(read, blind)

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


def _fates(past: Past, rows: Any, day: date, watched: bool) -> Any:
    tests = [past.last_read[rows] >= second(day), past.last_searched[rows] >= second(day)]
    return np.select([*tests, past.out_of_reach[rows] | (not watched)], [READ, BLIND, UNWATCHED], UNUSED)
