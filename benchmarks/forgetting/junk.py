"""The junk rules, on model-labelled records and on two public sets that hold no junk."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.forgetting import data
from benchmarks.memora import dataset
from benchmarks.performance.measure import at_least, at_most
from memory_lifecycle.text.junk import is_junk


def labelled(name: str) -> dict[str, list[str]]:
    return dict(yaml.safe_load(Path(__file__).with_name(f"junk_{name}.yaml").read_bytes()))


def rules(_: Path) -> Iterator[str]:
    for name in ("development", "held_out"):
        texts = labelled(name)
        yield f"{name}: {_found(texts['junk'])} found; {_found(texts['worth_keeping'])} false alarms"
    yield at_least("% of the held-out junk found", _share(texts["junk"]), 80)
    public = {
        "LoCoMo": [each.text for conversation in data.locomo() for each in conversation.observations],
        "Memora": [dataset.line_of(operation).text for operation in dataset.read(data.path_of("MEMORA"))],
    }
    for name, records in public.items():
        yield at_most(f"% of false alarms on {name}, {_found(records)}", _share(records), 0.5)


def _found(texts: list[str]) -> str:
    return f"{sum(map(is_junk, texts))} of {len(texts):,}"


def _share(texts: list[str]) -> float:
    return 100 * sum(map(is_junk, texts)) / len(texts)
