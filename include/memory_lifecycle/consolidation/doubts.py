"""Which doubtful conflicts are worth a person's time. A doubt removes nothing, whether or not it is asked about."""

import re
from typing import NamedTuple

from memory_lifecycle.consolidation.groups import LOW_VALUE
from memory_lifecycle.model.rows import Planned
from memory_lifecycle.text.content import prose

VITAL = re.compile(
    r"\b(al+[eé]rg|intoleran|medic|prescri|dos(e|age)|\d+ ?mg|diagnos|diabet|pregnan|disab|wheelchair|surger|therap"
    r"|doctor|emergenc|address|lives? in|salary|rent|mortgage|pension|loan|debt|bank|insur|tax(es)?\b|legal|lawyer"
    r"|custody|visa|consent)",
    re.IGNORECASE,
)
TASTE = re.compile(
    r"\b((dis)?like[sd]|(I|they|really|also|actually|just|to|not|\w+n.t|longer) (dis)?like|(lov|hat|ador)(es?|ed|ing)"
    r"|enjoy\w*|prefer\w*|favou?rites?|tastes?|fan|fond|keen|(really|not|is|am|been|gotten) into|drawn to)\b",
    re.IGNORECASE,
)


class Doubt(NamedTuple):
    older: Planned
    newer: Planned
    confidence: float  # the first opinion's, that the older may go

    @property
    def weight(self) -> float:
        """Health, money, home and law come first, then a record that is in use, then the likelier conflict."""
        return 4 * _is_vital(self.older, self.newer) + 2 * (self.older.decision not in LOW_VALUE) + self.confidence


def is_taste(older: Planned, newer: Planned) -> bool:
    return not _is_vital(older, newer) and (older.kind == "preference" or bool(TASTE.search(older.text)))


def _is_vital(*records: Planned) -> bool:
    return any(VITAL.search(prose(record.text)) for record in records)
