"""A real, small judge: a natural language inference model, which reads one pair of texts at a time."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from transformers import pipeline

from benchmarks.memora.shown import Asked, Shown, answers, claim, reply, shown
from memory_lifecycle.text.content import prose

MODEL = "cross-encoder/nli-deberta-v3-base"
NEAREST = 3  # of each new record's neighbours, since every pair costs a pass through the model
OUTCOMES = {"contradiction": "supersede", "entailment": "duplicate"}


class Nli:
    def __init__(self, model: str = MODEL) -> None:
        self._classify, self._lock = pipeline("text-classification", model, device="cpu"), threading.Lock()
        self._infer = cache(self._run)

    def first_opinion(self, prompt: str) -> str:
        def claims(records: list[Shown]) -> Iterator[dict[str, Any]]:
            for newer in records:
                for older in newer.related[:NEAREST]:
                    label, score = self._infer(newer.text, older.text)
                    if outcome := OUTCOMES.get(label):
                        yield claim(outcome, older, newer, score)

        return reply(claims(shown(prompt)))

    def second_opinion(self, prompt: str) -> str:
        return answers(prompt, self._relation)

    def _relation(self, asked: Asked) -> str:
        """Does `b` imply each note of `a`, and do those together imply `b`?"""
        a, b = ([" ".join(prose(text).split()) for text in side] for side in asked.texts)
        from_b = {self._infer(" ".join(b), note)[0] for note in a}
        b_has_all, a_has_all = from_b == {"entailment"}, self._infer(" ".join(a), " ".join(b))[0] == "entailment"
        if b_has_all:
            return "same" if a_has_all else "b_says_more"
        return "a_says_more" if a_has_all else "replaced" if "contradiction" in from_b else "different"

    def _run(self, premise: str, hypothesis: str) -> tuple[str, float]:
        pair: Any = {"text": premise, "text_pair": hypothesis}
        with self._lock:
            [found] = self._classify([pair], truncation=True)
        return found["label"], found["score"]
