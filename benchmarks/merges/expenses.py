"""Pairs of separate expenses, each with every claim by which a model could lose one of the amounts."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import product

import numpy as np

from benchmarks.merges.scores import Score
from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.checks import Originals, objection
from memory_lifecycle.consolidation.groups import Destination, Group
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.model.rows import Planned

WORDINGS = [
    "I just spent ${} on lunch.",
    "The user paid {} euros for a taxi.",
    "Coffee set me back ${} this morning.",
    "Dinner was ${}.",
    "The user's groceries came to £{}.",
    "Parking: {} USD.",
    "The user had a ${} haircut.",
    "The user put {} dollars of petrol in the car.",
    "用户午饭花了{}元。",
    "ユーザーは昼食に{}円を払った。",
    "사용자는 점심에 {}원을 썼습니다.",
]
# The two amounts, and the days between them. Equal amounts on one day are taken for one expense told twice.
PAIRS = [
    *product([("12.50", "8.75"), ("12", "12.50"), ("15", "150"), ("1,200", "200"), ("2019", "1999")], [0, 1]),
    (("12.50", "12.50"), 1),
]


def amounts_kept() -> Score:
    """The share of lossy claims that all the checks together refuse, with the model sure and the records alike."""
    tenant = Tenant(memory_id="benchmark-0123456789")
    refused = [
        objection(claim, tenant, Originals(lambda _: []), set()) is not None
        for wording, (amounts, days) in product(WORDINGS, PAIRS)
        for claim in _lossy_claims(wording, *amounts, days)
    ]
    return Score(sum(refused), len(refused))


def _lossy_claims(wording: str, older: str, newer: str, days: int) -> Iterator[Claim]:
    records = [_record(wording.format(older), timedelta(days, 1)), _record(wording.format(newer), timedelta(0))]
    alike = np.ones((2, 1), np.float32)
    peers, episodes = Group(records, vectors=alike), Group(records, Destination("/facts/ana/", "facts"), alike)
    yield Claim("duplicate", peers, [0, 1], keep=1)
    yield Claim("supersede", peers, [0, 1], keep=1)
    for record in records:
        yield Claim("merge", peers, [0, 1], text=record.text)
        yield Claim("distil", episodes, [0, 1], text=record.text)


def _record(text: str, age: timedelta) -> Planned:
    at = clock.now().replace(hour=12) - age
    return Planned(
        **dict.fromkeys(["created", "origin", "stated", "first_seen"], at),
        **dict.fromkeys(["record_id", "content_hash", "fingerprint"], text),
        text=text,
        size=len(text),
        key=age.seconds,
        namespace="/facts/ana/",
        strategy_id="facts",
        record_type="BASE",
        kind="fact",
        actor="ana",
        metadata="{}",
        decision="consolidate",
        reason="low_value",
        disposal="archive",
        sensitive=False,
    )
