"""LoCoMo: is the evidence for a question still there, and does a search find it?"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.forgetting import data
from benchmarks.forgetting.data import Conversation
from benchmarks.forgetting.store import BASELINES, RANKINGS, Store, settings
from benchmarks.performance.measure import at_least, require
from benchmarks.performance.scene import scene
from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import night

SPLITS, HITS, RECALL_AT = 5, 5, 10
MARGINS = {0.7: 0.06, 0.5: 0.10}
DAYS_AWAY = 60
WITH_FEEDBACK = "value, with `used`"


def absent(folder: Path) -> Iterator[str]:
    """One whole night in the sandbox, at each scorer's defaults, two months after each conversation's last day."""
    conversations, shares = data.locomo(), {}
    whole = _stored(conversations, [[True] * len(each.observations) for each in conversations])
    for scorer in (name for name in RANKINGS if name not in BASELINES):
        with scene(folder / scorer, scorer=scorer, kinds={}, mode="soft", limits={"max_share": 1}) as stage:
            ids = []
            for number, (observations, _) in enumerate(conversations):
                shift = clock.now() - DAYS_AWAY * clock.DAY - max(each.at for each in observations)
                ids.append(
                    [
                        stage.memory.add(o.text, actor=f"{o.speaker}-{number}", created=o.at + shift)
                        for o in observations
                    ]
                )
            stage.cover(days=50)
            row = night(stage.tables, stage.store, Run.by_hand("night", "benchmark"))
            require(row.outcome == "success" and row.coverage == 1, "the night is green, and usage is known")
            kept = [[name in stage.memory.records for name in own] for own in ids]
        shares[scorer] = _stored(conversations, kept) / whole
        yield f"{scorer}: {row.records_after:,} of {row.records_before:,} records, {shares[scorer]:.1%} of the evidence"
    yield at_least("% of keep-all's evidence", 100 * shares["value"], 99)


def budget(_: Path) -> Iterator[str]:
    conversations = data.locomo()
    cases = list(product(zip(conversations, map(_similarity, conversations), strict=True), range(SPLITS)))
    with ProcessPoolExecutor(2) as pool:

        def recall(ranking: str, share: float) -> float:
            return mean(value for values in pool.map(partial(_recalls, ranking, share), cases) for value in values)

        yield f"keep all: {recall('random', 1):.3f}"
        results = {}
        for ranking in (WITH_FEEDBACK, *RANKINGS):
            results[ranking] = {share: recall(ranking, share) for share in MARGINS}
            yield f"{ranking}: " + ", ".join(
                f"{value:.3f} with {share:.0%}" for share, value in results[ranking].items()
            )
    for share, margin in MARGINS.items():
        gain = results["value"][share] - results["random"][share]
        yield at_least(f"points of recall@10 over random with {share:.0%}", 100 * gain, 100 * margin)


def _stored(conversations: list[Conversation], kept: list[list[bool]]) -> float:
    pairs = zip(conversations, kept, strict=True)
    return mean(_recall(each, question, np.flatnonzero(own)) for each, own in pairs for question in each.questions)


def _recall(conversation: Conversation, question: data.Question, found: Any) -> float:
    cited = {turn for position in found for turn in conversation.observations[position].turns}
    return len(question.turns & cited) / len(question.turns)


def _similarity(conversation: Conversation) -> Any:
    from benchmarks.memora import minilm

    embed = minilm.load()
    records, questions = (np.array(embed([each.text for each in part])) for part in conversation)
    return questions @ (records / np.linalg.norm(records, axis=1, keepdims=True)).T


def _recalls(ranking: str, share: float, case: tuple[tuple[Conversation, Any], int]) -> list[float]:
    """Half of the questions are asked along the way, and the other half at the end."""
    (conversation, similarity), split = case
    observations, questions = conversation
    chance, sessions = np.random.default_rng(split), sorted({each.at for each in observations})
    asked, held_out = np.array_split(chance.permutation(len(questions)), 2)
    events: list[tuple[datetime, int]] = [(at + timedelta(hours=1), -1) for at in sessions]
    for number in asked:
        ready = max((o.at for o in observations if o.turns & questions[number].turns), default=sessions[0])
        events.append((ready + (sessions[-1] - ready) * chance.random(), number))

    scorer = "value" if ranking == WITH_FEEDBACK else ranking
    with TemporaryDirectory() as folder, scene(Path(folder), min_idle_days=0, **settings(scorer)) as stage:
        for each in observations:
            stage.memory.add(each.text, actor=each.speaker, created=each.at)
        store = Store(stage, scorer, split)

        def search(number: int, at: datetime, top: int) -> list[int]:
            there = np.flatnonzero(store.present(at))
            return list(there[np.argsort(-similarity[number, there])[:top]])

        for at, number in sorted(events):
            if number < 0:
                store.cut(at, share)
                continue
            hits = search(number, at, HITS)
            relied_on = [hit for hit in hits if observations[hit].turns & questions[number].turns]
            store.log(at, hits, relied_on if ranking == WITH_FEEDBACK else ())
        return [_recall(conversation, questions[number], search(number, at, RECALL_AT)) for number in held_out]
