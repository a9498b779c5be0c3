"""The model's side of a call: the records or questions in a prompt, and a reply about them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from benchmarks.memora.dataset import Saying


@dataclass(frozen=True, eq=False)
class Shown:
    id: str
    date: str
    text: str
    related: list["Shown"] = field(default_factory=list)  # nearest first

    @property
    def saying(self) -> Saying:
        return self.date, self.text

    @property
    def older(self) -> list["Shown"]:
        return [other for other in self.related if int(other.id[1:]) < int(self.id[1:])]


class Asked(NamedTuple):
    a: list[Saying]
    b: list[Saying]

    @property
    def texts(self) -> tuple[list[str], list[str]]:
        return [text for _, text in self.a], [text for _, text in self.b]


def shown(prompt: str) -> list[Shown]:
    """Oldest first."""
    given = json.loads(prompt)["records"]
    records = {record["id"]: Shown(record["id"], record["date"], record["text"]) for record in given}
    for record in given:
        records[record["id"]].related.extend(records[other] for other in record.get("related", []))
    return list(records.values())


def claim(outcome: str, older: Shown, newer: Shown, confidence: float = 1) -> dict[str, Any]:
    return {"outcome": outcome, "records": [older.id, newer.id], "keep": newer.id, "confidence": confidence}


def reply(claims: Iterable[dict[str, Any]]) -> str:
    return json.dumps({"changes": list(claims)})


def answers(prompt: str, relation: Callable[[Asked], str]) -> str:
    def asked(question: dict[str, Any]) -> Asked:
        return Asked(*([(note["date"], note["text"]) for note in question[side]] for side in "ab"))

    given = [
        {"id": question["id"], "relation": relation(asked(question))} for question in json.loads(prompt)["questions"]
    ]
    return json.dumps({"answers": given})
