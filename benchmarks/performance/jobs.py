"""Each job in a fresh process, for a small tenant and a large one: as a command, and as a DAG's task makes its page."""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memory_lifecycle import clock, jobs
from memory_lifecycle.config import config_path
from memory_lifecycle.jobs.job import Call
from memory_lifecycle.jobs.runner import perform, read
from memory_lifecycle.model.run import Run
from memory_lifecycle.pages.blocks import as_data

SIZES = {700: 35, 200_000: 20_000}  # records and users


def timed(folder: Path) -> Iterator[str]:
    from benchmarks.performance.measure import measure, require
    from benchmarks.performance.scene import scene
    from memory_lifecycle.night.sequence import STEPS

    for records, users in SIZES.items():
        with scene(folder / str(records), mode="soft", scorer="value", extraction_lag_seconds=0) as stage:
            stage.fill(records - 20, users, days=400)
            stage.fill(20, users, days=300, metadata={"risk": "high"})
            stage.catalogue()
            stage.history(days=50, events_a_day=records // 20)
            for step in [*STEPS, "audit"]:
                stage.task(step, "night")
            require(next(stage.tables.runs.backwards()).expired > records // 20, "a night that removed records")
            live, people = iter([*stage.memory.records][::-1]), (f"user-{number}" for number in range(users))
            for name, request in REQUESTS.items():
                job = name.split()[0].rstrip(",")
                ways = ("command", "dag") if jobs.JOBS[job].dag else ("command",)
                costs = [measure(__name__, job, way, json.dumps(request(live, people))) for way in ways]
                yield f"{records:,} records, {name}: " + "; as a page ".join(map(str, costs))


REQUESTS = {
    "explain": lambda live, _: {"record": next(live)},
    "questions": lambda *_: {},
    "holds": lambda *_: {},
    "doctor": lambda *_: {},
    "repair": lambda *_: {},
    "report": lambda *_: {},
    "attest": lambda *_: {},
    "overdue": lambda *_: {},
    "actions": lambda *_: {},
    "whatif": lambda *_: {"last": str(clock.today() - 10 * clock.DAY)},
    "restore of a night, previewed": lambda *_: {"runs": ["night"]},
    "restore of a user": lambda *_: {"since": str(clock.today()), "actor": "user-3", "confirm": True},
    "export": lambda _, people: {"actor": next(people), "confirm": True},
    "hold": lambda *_: {"actor": "user-34", "reason": "Case 7", "owner": "legal", "confirm": True},
    "correct, previewed": lambda live, _: {"records": [next(live)], "text": "The user likes tea."},
    "forget, previewed": lambda live, _: {"records": [next(live)]},
    "forget": lambda live, _: {"records": [next(live)], "confirm": True},
    "erase of one, previewed": lambda _, people: {"actors": [next(people)]},
    "erase of ten": lambda _, people: {"actors": [*islice(people, 10)], "confirm": True},
}


def main(name: str, way: str, request: str) -> None:
    job, given = jobs.JOBS[name], {"tenant": "acme"} | json.loads(request)
    if way == "dag":
        given.pop("text", None)  # a DAG's first preview offers the record's fields
        call = Call(Run.by_hand("benchmark", "benchmark"), "dag", config_path())
        json.dumps(as_data(perform(read(job, [job], given, call), call).pages[0]))
        return
    from memory_lifecycle import cli

    sys.argv[1:] = job.command.split()
    for field in (own for own in job.fields("command") if own.name in given):
        if field.kind == "flag":
            sys.argv += [field.option] if getattr(job, "has_yes", True) else []
        else:
            values = given[field.name] if field.kind == "lines" else [given[field.name]]
            sys.argv += values if field.is_argument else [f"{field.option}={value}" for value in values]
    cli.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
