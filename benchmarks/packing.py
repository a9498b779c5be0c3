"""Packing, through whole nights: what a returning user's search finds, what the bill comes to, and what it costs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import time_machine

from benchmarks.forgetting import data
from benchmarks.forgetting.data import Conversation
from benchmarks.performance.footprint import night_in_tasks, total
from benchmarks.performance.measure import at_least, at_most, require
from benchmarks.performance.scene import Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import night
from memory_lifecycle.text.words import TOKEN

POLICY = {"mode": "soft", "scorer": "value", "kinds": {}, "packing": {}, "min_read_score": 0}
DAYS_AWAY, TOPS, THRESHOLDS = 60, (3, 5, 10), (0.3, 0.4, 0.5)
RECORDS_A_VISIT = 6
Ranker = Callable[[Sequence[str], Sequence[str]], Any]  # the score of each text, for each query


class Found(NamedTuple):
    """For each question and user."""

    recall: Any
    characters: Any


def first_search(folder: Path) -> Iterator[str]:
    """The nightly check's searches are answered by MiniLM too."""
    conversations, minilm = data.locomo(), _minilm()
    scoring = mock.patch("memory_lifecycle.sandbox.records.relevance", lambda q, text: float(minilm([q], [text])[0, 0]))
    with scene(folder, **POLICY) as stage, scoring:
        for number, (observations, _) in enumerate(conversations):
            shift = clock.now() - DAYS_AWAY * clock.DAY - max(each.at for each in observations)
            for each in observations:
                stage.memory.add(each.text, actor=f"{each.speaker}-{number}", created=each.at + shift)
        before, rows = _by_user(stage), [_night(stage)]
        while rows[-1].packed:
            rows.append(_night(stage))
        after = _by_user(stage)

    checks = sum((Counter(row.pack_check) for row in rows), Counter())
    yield (
        f"{len(rows) - 1} nights; {checks['searches']:g} searches found {checks['records_found']:g} records and "
        f"{checks['packs_found']:g} packs"
    )
    yield at_most("% of the records left", 100 * rows[-1].records_after / rows[0].records_before, 20)
    kept = [any(text in pack for pack in after[user]) for user, texts in before.items() for text in texts]
    yield at_least(f"% of {len(kept):,} sentences in the store", 100 * np.mean(kept), 100)
    for name, rank in {"MiniLM": minilm, "BM25": _bm25}.items():
        for top, least in [(top, -math.inf) for top in TOPS] + [(5, t) for t in THRESHOLDS if rank is minilm]:
            loose, packed = (_search(conversations, store, rank, top, least) for store in (before, after))
            what = f"{name}, top {top}" + (f", over {least}" if least > 0 else "")
            yield (
                f"{what}: {loose.recall.mean():.3f} unpacked, {packed.recall.mean():.3f} packed; "
                f"{(packed.recall < loose.recall).mean():.1%} fare worse; "
                f"{loose.characters.mean():,.0f} and {packed.characters.mean():,.0f} characters"
            )
            if least < 0:
                yield at_least(f"points gained by {what}", 100 * (packed.recall - loose.recall).mean(), 0)


def visits(folder: Path) -> Iterator[str]:
    """A night, then the day's visits, and then the store is counted."""
    by_day, billed, all_kept, meeting_packs = data.visits(), 0, 0, 0
    with scene(folder, **POLICY) as stage, time_machine.travel(clock.midnight(clock.today())) as time:
        written = 0
        for day in range(max(by_day) + 1):
            time.shift(timedelta(hours=12))
            for user in by_day[day]:
                meeting_packs += any("\n" in text for text in _by_user(stage)[user])
                stage.memory.add_event(user, f"day-{day}", "Hello.")
                for _ in range(RECORDS_A_VISIT):
                    stage.memory.add(stage.text(80), actor=user)
                    written += 1
            billed, all_kept = billed + len(stage.memory.records), all_kept + written
            time.shift(timedelta(hours=12))
            _night(stage)
        lines = sum(len(record.text.splitlines()) for record in stage.memory.records.values())
        require(lines == written, "every record is in the store once")
    yield f"{written // RECORDS_A_VISIT} visits, of which {meeting_packs * RECORDS_A_VISIT / written:.1%} meet packs"
    yield at_most("% of keep-all's record-days", 100 * billed / all_kept, 55)


def large_tenant(folder: Path) -> Iterator[str]:
    """Everyone is away, and the limit lets one night pack them all. At last a tenth of them return."""
    records, users = 200_000, 5000
    with scene(folder, **POLICY, limits={"max_share": 1, "max_records": records}) as stage:
        for number in range(records):
            created = clock.now() - stage.chance.uniform(40, 400) * clock.DAY
            stage.memory.add(stage.text(120), actor=f"user-{number % users}", created=created)
        stage.catalogue()
        rows, peak = {}, 0.0
        for name in ("packing", "quiet", "returning"):
            for user in range(0, users, 10) if name == "returning" else ():
                stage.memory.add(stage.text(120), actor=f"user-{user}")
            stage.sandbox.calls.clear()
            costs = dict(night_in_tasks(stage, name))
            rows[name], calls = next(stage.tables.runs.backwards()), Counter(c.operation for c in stage.sandbox.calls)
            require(rows[name].outcome == "success", "the night is green")
            peak = max(peak, total(costs).megabytes)
            yield f"{name}: {rows[name].packed:,} packed, {rows[name].unpacked:,} unpacked; {dict(calls)}"
            yield from (f"  {step}: {costs[step]}" for step in ("inventory", "score", "unpack", "pack", "audit"))
            if name == "packing":
                require(rows[name].packed > 0.99 * records, "the records are packed")
                yield at_most("Gets", calls["GetMemoryRecord"], rows[name].packed + rows[name].packs)
            if name == "quiet":
                whole = calls["ListMemoryRecords"] + calls["GetMemory"] + calls["ListActors"]
                yield at_most("calls beside the listing", calls.total() - whole, 0)
    yield at_most("MB of the largest task", peak, 400)


def _night(stage: Scene) -> RunRow:
    row = night(stage.tables, stage.store, Run.by_hand("night", "benchmark"))
    require(row.outcome == "success" and row.records_after == len(stage.memory.records), f"green: {row.problems}")
    return row


def _by_user(stage: Scene) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for record in stage.memory.records.values():
        texts[record.namespace.split("/")[2]].append(record.text)
    return texts


def _search(
    conversations: list[Conversation], store: dict[str, list[str]], rank: Ranker, top: int, least: float
) -> Found:
    """Recall is the share of a question's evidence, as far as that user's records have it, that is in the hits."""
    recalls, characters = [], []
    for number, (observations, questions) in enumerate(conversations):
        for speaker in sorted({each.speaker for each in observations}):
            own, texts = [each for each in observations if each.speaker == speaker], store[f"{speaker}-{number}"]
            cited = [{turn for each in own if each.text in text for turn in each.turns} for text in texts]
            asked = [q for q in questions if any(q.turns & each.turns for each in own)]
            for question, scores in zip(asked, rank([q.text for q in asked], texts), strict=True):
                evidence = question.turns & {turn for each in own for turn in each.turns}
                hits = [hit for hit in np.argsort(-scores, kind="stable")[:top] if scores[hit] > least]
                recalls.append(len(evidence & {turn for hit in hits for turn in cited[hit]}) / len(evidence))
                characters.append(sum(len(texts[hit]) for hit in hits))
    return Found(np.array(recalls), np.array(characters))


def _minilm() -> Ranker:
    from benchmarks.memora import minilm

    embed = minilm.load()

    def unit(texts: Sequence[str]) -> Any:
        vectors = np.array(embed(texts))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return lambda queries, texts: unit(queries) @ unit(texts).T


def _bm25(queries: Sequence[str], texts: Sequence[str], k1: float = 1.5, b: float = 0.75) -> Any:
    documents = [Counter(TOKEN.findall(text.casefold())) for text in texts]
    lengths = np.array([document.total() for document in documents])
    scores = np.zeros((len(queries), len(texts)))
    for row, query in enumerate(queries):
        for word in set(TOKEN.findall(query.casefold())):
            counts = np.array([document[word] for document in documents])
            holders = np.count_nonzero(counts)
            rarity = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
            scores[row] += rarity * counts * (k1 + 1) / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
    return scores
