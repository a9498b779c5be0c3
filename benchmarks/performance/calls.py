"""What a night asks of AgentCore, of the model, and of the DAG processor."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.performance.measure import at_most, require
from benchmarks.performance.scene import scene
from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import night
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox.model import second_opinion

PARSE = """
import runpy, sys, time
import airflow.sdk
began = time.perf_counter()
tasks = runpy.run_path(sys.argv[1])["dag"].tasks
print(time.perf_counter() - began, len(tasks))
"""


def removal(folder: Path) -> Iterator[str]:
    with scene(folder, mode="soft") as stage:
        for number in range(10_000):
            stage.memory.add(stage.text(300), created=clock.now() - (1 if number % 10 else 400) * clock.DAY)
        night(stage.tables, stage.store, Run.by_hand("night", "benchmark"))
        require(len(stage.memory.records) == 9000, "1,000 records are removed")
        pages, batches, gets, description = 100, 10, 1000, 1
        yield at_most("AgentCore calls", len(stage.sandbox.calls), pages + batches + gets + description)


def consolidation(folder: Path) -> Iterator[str]:
    """At the default share of the default quotas."""
    return _merging(folder, {})


def opinions(folder: Path) -> Iterator[str]:
    """The same with AgentCore's quotas lifted, which leaves the models' time and ours."""
    return _merging(folder, {"quotas": {"list": 100_000, "records": 100_000}})


def _merging(folder: Path, rates: dict[str, Any]) -> Iterator[str]:
    for size in (3, 10):
        with scene(folder / str(size), rates=rates, mode="soft", consolidation={}, limits={"max_share": 1}) as stage:
            stage.sandbox.model, stage.sandbox.second_model = _slow(merge_alike), _slow(agree)
            for group in range(1000):
                common, actor = stage.text(200), f"user-{group % 500}"
                for member in range(10):
                    text = f"{common}, {stage.text(13)}" if member < size else stage.text(215)
                    stage.memory.add(text, actor=actor, created=clock.now() - (11 - member) * clock.DAY)
            stage.task("inventory", "night"), stage.task("score", "night")
            cost = stage.task("consolidate", "night", airflow=True)
            require(len(stage.memory.records) == 10_000 - 1000 * (size - 1), "each group has become one record")
            yield f"1,000 groups of {size}: {stage.sandbox.count('Converse')} model calls, {cost}"
            yield at_most("seconds", cost.seconds, 120)


def parsing(folder: Path) -> Iterator[str]:
    with scene(folder):
        tenants = {f"tenant-{n}": {"memory_id": "shared-AbCdEf1234", "namespace": f"/{n}/"} for n in range(100)}
        (folder / "config.yaml").write_text(yaml.safe_dump({"lake": "lake", "trails": ["trail"], "tenants": tenants}))
        command = [sys.executable, "-c", PARSE, ROOT / "dags/memory_lifecycle_nightly.py"]
        seconds, tasks = sorted(tuple(map(float, subprocess.check_output(command).split()[-2:])) for _ in range(5))[2]
    yield at_most(f"seconds for {tasks:.0f} tasks, beyond importing airflow.sdk", seconds, 1)


def _slow(model: Callable[[str], str]) -> Callable[[str], str]:
    def answer(prompt: str) -> str:
        time.sleep(2)
        return model(prompt)

    return answer


def agree(prompt: str) -> str:
    return second_opinion(prompt, lambda a, b: "same")


def merge_alike(prompt: str) -> str:
    """Merges the records that are the same up to a comma."""
    groups: dict[str, dict[str, str]] = {}
    for record in json.loads(prompt)["records"]:
        common, _, own = record["text"].partition(", ")
        groups.setdefault(common, {})[record["id"]] = own
    changes = [
        {"outcome": "merge", "records": list(own), "summary": ", ".join([common, *own.values()]), "confidence": 1}
        for common, own in groups.items()
        if len(own) > 1
    ]
    return json.dumps({"changes": changes})
