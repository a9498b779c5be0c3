"""A deterministic stand-in for the consolidation model. It compares words, and understands nothing."""

import json
import re
from typing import Any

from memory_lifecycle.text.content import as_object, prose
from memory_lifecycle.text.words import overlap, words

RETRACTS = re.compile(r"\b(no longer|not any ?more|stopped)\b", re.IGNORECASE)
CLOSE = 0.6


def reply(prompt: str) -> str:
    request = json.loads(prompt)
    by_id = {record["id"]: record for record in request["records"]}
    order, used, changes = list(by_id), set[str](), []
    for record in reversed(request["records"]):
        for other in record.get("related", []):
            older, newer = sorted([by_id[other], record], key=lambda r: order.index(r["id"]))
            change = _compare(older["text"], newer["text"], request["task"])
            if change and older["id"] not in used and (newer["id"] not in used or "summary" not in change):
                used.update([older["id"], newer["id"]])
                keep = None if "summary" in change else newer["id"]
                changes.append({**change, "records": [older["id"], newer["id"]], "keep": keep, "confidence": 0.9})
    return json.dumps({"changes": changes})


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
