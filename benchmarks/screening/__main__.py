"""Precision and recall of the screen on labelled texts, its false alarms on Memora's preferences, and its speed."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.memora import dataset
from benchmarks.merges.scores import Score
from benchmarks.screening.examples import LABELS, Example, load
from memory_lifecycle.errors import UsageError
from memory_lifecycle.text.screen import labels

MAX_TEXT = 16_000
# Each starts a rule over and over without finishing it.
HOSTILE = [
    "a",
    "1 ",
    "1234567, ",
    "a@",
    "a.",
    "token=",
    "password for a ",
    "eyJ-",
    "call 1234567 x ",
    "order is ",
    "nino 12 ",
    "ﷺ",
]


def precision_and_recall(examples: list[Example], label: str) -> tuple[Score, Score]:
    given = [example for example in examples if label in labels(example.text)]
    right = sum(label in example.labels for example in given)
    return Score(right, len(given)), Score(right, sum(label in example.labels for example in examples))


def flagged(texts: list[str]) -> Score:
    return Score(sum(bool(labels(text)) for text in texts), len(texts))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def report_speed(name: str, texts: list[str]) -> None:
    repeated = texts * (50_000 // len(texts) + 1)
    rate, size = len(repeated) / seconds(lambda: flagged(repeated)), sum(map(len, texts)) / len(texts)
    print(f"{name}: {rate:,.0f} records/s at {size:.0f} characters each")


def report_examples(path: Path, *, mistakes: bool) -> None:
    examples = load(path)
    print(f"\n{path.stem:16}{'precision':>20}{'recall':>20}")
    for label in LABELS:
        print(f"{label:16}" + "".join(f"{score!s:>20}" for score in precision_and_recall(examples, label)))
    print(f"look-alikes flagged: {flagged([example.text for example in examples if not example.labels])}")
    for example in examples:
        if mistakes and (found := labels(example.text)) != example.labels:
            print(f"{sorted(found)} for {sorted(example.labels)}: {example.text}")


def report_memora(operations: list[dataset.Operation]) -> None:
    turns = [turn for line in operations if line.session_type == "preference" for turn in line.memory_turns]
    print(f"Memora preference turns flagged: {flagged(turns)}")
    report_speed("Memora turns", [turn for line in operations for turn in line.memory_turns])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.screening", description=__doc__)
    parser.add_argument("memora", nargs="?", type=Path, help="a Memora file, as for benchmarks.memora")
    parser.add_argument("--mistakes", action="store_true", help="list the labelled texts that the screen gets wrong")
    arguments = parser.parse_args()
    try:
        operations = dataset.read(arguments.memora) if arguments.memora else None
    except UsageError as error:
        parser.error(str(error))
    for path in sorted(Path(__file__).parent.glob("*.yaml")):
        report_examples(path, mistakes=arguments.mistakes)
    slowest = max(seconds(lambda unit=unit: labels((unit * MAX_TEXT)[:MAX_TEXT])) for unit in HOSTILE)
    print(f"\nslowest hostile text of {MAX_TEXT:,} characters: {slowest * 1000:.0f} ms")
    if operations:
        report_memora(operations)


if __name__ == "__main__":
    main()
