"""The model's side of a call: the records in a prompt, and a reply about them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.memora.dataset import Saying


@dataclass(frozen=True)
class Shown:
    id: str
    date: str
    text: str
    related: list["Shown"] = field(default_factory=list)  # nearest first

    @property
    def saying(self) -> Saying:
        return self.date, self.text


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
