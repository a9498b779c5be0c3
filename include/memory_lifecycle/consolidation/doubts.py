"""Which doubtful conflicts are worth a person's time. Whether or not one is asked about, both its records stay."""

import re
from typing import NamedTuple

from memory_lifecycle.consolidation.groups import LOW_VALUE
from memory_lifecycle.model.rows import Planned

VITAL = re.compile(
    r"\b(allerg|intoleran|medic|prescri|dos(e|age)|\d+ ?mg|diagnos|diabet|pregnan|disab|surger|therap|doctor|emergenc"
    r"|address|lives? in|moved|salary|rent|mortgage|loan|debt|bank|insur|tax|legal|lawyer|custody|visa|consent)",
    re.IGNORECASE,
)
TASTE = re.compile(
    r"\b(((dis)?lik|lov|hat|ador)(es?|ed|ing)|enjoy\w*|prefer\w*|favou?rites?|tastes?|fan|fond|keen|into)\b",
    re.IGNORECASE,
)


class Doubt(NamedTuple):
    older: Planned
    newer: Planned
    confidence: float  # the first opinion's, that the older may go

    @property
    def is_vital(self) -> bool:
        return bool(VITAL.search(self.older.text) or VITAL.search(self.newer.text))

    @property
    def is_about_a_taste(self) -> bool:
        return not self.is_vital and (self.older.kind == "preference" or bool(TASTE.search(self.older.text)))

    @property
    def weight(self) -> float:
        """Health, money, home and law come first, then a record that is in use, then the likelier conflict."""
        return 4 * self.is_vital + 2 * (self.older.decision not in LOW_VALUE) + self.confidence
