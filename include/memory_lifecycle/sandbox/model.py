"""Deterministic stand-ins for the two opinions. They compare words, and understand nothing."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from memory_lifecycle.consolidation.second_opinion import Case, controls
from memory_lifecycle.text.content import as_object, prose
from memory_lifecycle.text.substance import INTERCHANGEABLE
from memory_lifecycle.text.words import overlap, words

RETRACTS = re.compile(r"\b(no longer|not any ?more|stopped)\b", re.IGNORECASE)
CLOSE = 0.6

Relate = Callable[[list[str], list[str]], str]


def first_opinion(prompt: str) -> str:
    request = json.loads(prompt)
    records = request.get("records", [])
    by_id = {record["id"]: record for record in records}
    order, used, changes = list(by_id), set[str](), []
    for record in reversed(records):
        for other in record.get("related", []):
            older, newer = sorted([by_id[other], record], key=lambda r: order.index(r["id"]))
            change = _compare(older["text"], newer["text"], request["task"])
            if change and older["id"] not in used and (newer["id"] not in used or "summary" not in change):
                used.update([older["id"], newer["id"]])
                keep = None if "summary" in change else newer["id"]
                changes.append({**change, "records": [older["id"], newer["id"]], "keep": keep, "confidence": 0.9})
    return json.dumps({"changes": changes})


def second_opinion(prompt: str, relate: Relate | None = None) -> str:
    """It could never pass the controls, so it looks their answers up. `relate` answers the other questions."""
    answers = []
    for question in json.loads(prompt).get("questions", []):
        a, b = ([note["text"] for note in question[side]] for side in "ab")
        answers.append({"id": question["id"], "relation": known_relation(a, b) or (relate or _relate)(a, b)})
    return json.dumps({"answers": answers})


def known_relation(a: list[str], b: list[str], cases: Sequence[Case] = ()) -> str | None:
    """An answer that gets a control right, or one of these cases."""
    for case in cases or controls():
        for one in case.question.comparisons:
            if (a, b) == ([note.text for note in one.a], [note.text for note in one.b]):
                return one.confirmed_by[0] if case.holds else "different"
    return None


def _relate(a: list[str], b: list[str]) -> str:
    said, saying = (" ".join(map(prose, side)) for side in (a, b))
    if RETRACTS.search(saying) and not RETRACTS.search(said):
        return "replaced" if overlap(words(said), words(saying)) >= CLOSE else "different"
    a_adds, b_adds = (bool(words(x) - words(y) - INTERCHANGEABLE) for x, y in [(said, saying), (saying, said)])
    return "different" if a_adds and b_adds else "a_says_more" if a_adds else "b_says_more" if b_adds else "same"


def _compare(older: str, newer: str, task: str) -> dict[str, Any] | None:
    said, saying = words(prose(older)), words(prose(newer))
    if overlap(said, saying) < CLOSE:
        return None
    if task == "distil":
        return _rewrite("distil", prose(older), prose(newer))
    if RETRACTS.search(newer) and not RETRACTS.search(older):
        return {"outcome": "supersede"}
    if said <= saying:
        return {"outcome": "duplicate"}
    return None if as_object(older) else _rewrite("merge", older, newer)


def _rewrite(outcome: str, older: str, newer: str) -> dict[str, Any]:
    """Joins the sentences, less any that another one covers."""
    sentences = list(dict.fromkeys(filter(None, re.split(r"\n|(?<=[.!?]) (?![^<]*</)", f"{older}\n{newer}"))))
    kept = [sentence for sentence in sentences if not any(words(sentence) < words(other) for other in sentences)]
    return {"outcome": outcome, "summary": " ".join(kept), "key_facts": kept}
