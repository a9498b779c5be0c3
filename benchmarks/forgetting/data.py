"""The public data sets. None is in this repository: an environment variable names each file."""

import csv
import gzip
import json
import lzma
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ADVERSARIAL = 5  # the category of questions that have no answer


class MissingDataError(Exception):
    pass


class Observation(NamedTuple):
    speaker: str
    at: datetime
    text: str
    turns: frozenset[str]


class Question(NamedTuple):
    text: str
    turns: frozenset[str]  # that hold its evidence


class Conversation(NamedTuple):
    observations: list[Observation]
    questions: list[Question]


def path_of(variable: str) -> Path:
    if not (path := Path(os.environ.get(variable, ""))).is_file():
        raise MissingDataError(f"set {variable} to its file; benchmarks/README.md says where to get it")
    return path


def locomo() -> list[Conversation]:
    """From the authors' `locomo10.json`, or from an extract with a line for each conversation."""
    path = path_of("LOCOMO")
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if path.suffix == ".json":
        return [Conversation(list(_observed(sample)), list(_asked(sample))) for sample in json.loads(data)]
    return [
        Conversation(
            [
                Observation(o["speaker"], datetime.fromisoformat(f"{o['at']}Z"), o["text"], _turns(o["turns"]))
                for o in line["observations"]
            ],
            [Question(q["question"], _turns(q["turns"])) for q in line["questions"]],
        )
        for line in map(json.loads, data.splitlines())
    ]


def trace() -> Any:
    """Each request's item, numbered in the order of their first requests."""
    keys = np.frombuffer(lzma.decompress(path_of("TRACE").read_bytes()), ">i4")
    _, first, items = np.unique(keys, return_index=True, return_inverse=True)
    return first.argsort().argsort()[items]


def visits() -> defaultdict[int, list[str]]:
    """By day, who came. From a CSV file with the columns `day` and `user`."""
    by_day = defaultdict(list)
    with path_of("VISITS").open(newline="") as file:
        for visit in csv.DictReader(file):
            by_day[int(visit["day"])].append(f"user-{visit['user']}")
    return by_day


def _observed(sample: dict[str, Any]) -> Iterator[Observation]:
    for session, by_speaker in sample["observation"].items():
        when = sample["conversation"][session.replace("observation", "date_time")]
        at = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for speaker, observations in by_speaker.items():
            yield from (Observation(speaker, at, text, _turns(cited)) for text, *cited in observations)


def _asked(sample: dict[str, Any]) -> Iterator[Question]:
    for question in sample["qa"]:
        if question["category"] != ADVERSARIAL and (turns := _turns(question["evidence"])):
            yield Question(question["question"], turns)


def _turns(cited: object) -> frozenset[str]:
    return frozenset(f"D{int(day)}:{int(turn)}" for day, turn in re.findall(r"D:?(\d+):(\d+)", str(cited)))
