"""A real, small judge: a natural language inference model, asked about one pair of records at a time."""

import threading
from collections.abc import Iterator
from typing import Any

from transformers import pipeline

from benchmarks.memora.replay import Ask
from benchmarks.memora.shown import Shown, claim, reply, shown

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
NEAREST = 3  # of each new record's neighbours, since every pair costs a pass through the model
OUTCOMES = {"contradiction": "supersede", "entailment": "duplicate"}


def load() -> Ask:
    classify, one_at_a_time = pipeline("text-classification", MODEL, device="cpu"), threading.Lock()

    def claims(records: list[Shown]) -> Iterator[dict[str, Any]]:
        for newer in records:
            for older in newer.related[:NEAREST]:
                pair: Any = {"text": newer.text, "text_pair": older.text}
                with one_at_a_time:
                    [found] = classify([pair], truncation=True)
                if outcome := OUTCOMES.get(found["label"]):
                    yield claim(outcome, older, newer, found["score"])

    return lambda prompt: reply(claims(shown(prompt)))
