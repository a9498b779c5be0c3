"""What a small tenant's work costs after three years, beside its first month. It removes 3 and erases 2 a day."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import time_machine
from moto.core.model_instances import reset_model_data

from benchmarks.performance.fleet import on_moto
from benchmarks.performance.measure import at_most, require
from benchmarks.performance.scene import Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.analysis.audit.attest import attest
from memory_lifecycle.analysis.audit.verify import Verification
from memory_lifecycle.analysis.explain import explain
from memory_lifecycle.config import Config, load_config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance.erase import erase
from memory_lifecycle.governance.restore import Selection, restore
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import nights
from memory_lifecycle.sandbox import trail

WORK = ("night", "erase", "explain", "restore", "attest")
SETTINGS = {"mode": "soft", "scorer": "value", "kinds": {"fact": {"ttl_days": 30}}}
REPEATS = 3


class Spent(NamedTuple):
    cpu: float
    requests: int  # to S3
    calls: int  # to AgentCore


def years(folder: Path) -> Iterator[str]:
    costs = {}
    for days in (30, 1095):
        with scene(folder / str(days), **SETTINGS) as stage:
            live(stage, days)
            costs[days] = tonight(stage)
    for work in WORK:
        young, old = costs[30][work], costs[1095][work]
        yield f"{work}, after a month: {young}; after three years: {old}"
        yield at_most(f"times the CPU of {work}", old.cpu / young.cpu, 1.5)
        yield at_most(f"times the S3 requests of {work}", old.requests / young.requests, 1.5)


def live(stage: Scene, days: int) -> None:
    """Every night and erasure is a real one, on a folder, up to some days ago."""
    with time_machine.travel(clock.now() - (days + REPEATS) * clock.DAY) as now:
        stage.memory.add("The user is deaf.", "preference", actor="user-0")
        for age in range(30):
            _add_day(stage, clock.now() - (age + 0.5) * clock.DAY)
        for day in range(days):
            now.shift(clock.DAY)
            _new_day(stage, day)
            _work(stage.config, "night")
            for number in (0, 1):
                _work(stage.config, "erase", f"leaver-{day}-{number}")


def tonight(stage: Scene) -> dict[str, Spent]:
    """The median of three more days, on S3. Each piece of work has a process of its own."""
    costs, kept = {work: list[Spent]() for work in WORK}, next(iter(stage.memory.records))
    with on_moto(stage) as requests:
        for day in range(-REPEATS + 1, 1):
            with time_machine.travel(moment := clock.now() + day * clock.DAY):
                _new_day(stage, f"last{day}")
                names = {"erase": f"leaver-last{day}-0", "explain": kept}
                for work in WORK:
                    requests.clear(), stage.sandbox.calls.clear()
                    command = [sys.executable, "-m", __name__, moment.isoformat(), work, names.get(work, "")]
                    cpu = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
                    costs[work].append(Spent(round(cpu, 3), requests.total(), len(stage.sandbox.calls)))
                    moment += timedelta(minutes=5)
                    reset_model_data()  # moto keeps a copy of every key for each listing of versions
    return {
        work: Spent(*(sorted(column)[REPEATS // 2] for column in zip(*own, strict=True))) for work, own in costs.items()
    }


def _add_day(stage: Scene, created: datetime) -> None:
    for _ in range(3):
        stage.memory.add(stage.text(300), actor=f"user-{stage.chance.randrange(10)}", created=created)


def _new_day(stage: Scene, day: object) -> None:
    earlier = clock.now() - clock.DAY / 2
    _add_day(stage, earlier)
    for number in (0, 1):
        stage.memory.add(stage.text(300), actor=(actor := f"leaver-{day}-{number}"), created=earlier)
        stage.memory.add_event(actor, f"s-{day}-{number}", stage.text(100))
    search = trail.event("RetrieveMemoryRecords", stage.memory.id, clock.now() - clock.DAY, namespace="/facts/user-0/")
    trail.deliver(Path(stage.config.trails[0].location), [search])
    stage.sandbox.calls.clear()


def _work(config: Config, work: str, name: str = "") -> None:
    deployment, run = Deployment(config), Run.by_hand("cli", "benchmark")
    if work == "night":
        row = nights(deployment, run).rows["acme"]
        require(row.outcome == "success" and row.expired, f"the night removes records: {row.problems}")
        return
    tables, memory = deployment.tenant("acme")
    if work == "erase":
        require(erase(tables, memory, run, [name], confirm=True)[0].status == "erased", "the user is erased")
    elif work == "explain":
        require(explain(tables, name).score, "the record has a score")
    elif work == "restore":
        outcomes = restore(tables, memory, run, Selection(runs=[next(tables.runs.backwards()).run_id]), confirm=True)
        require({outcome.status for outcome in outcomes} == {"restored"}, "the last night is undone")
    else:
        found = attest(tables, clock.today() - 7 * clock.DAY, clock.today(), Verification())
        require(found.nights_run >= 7 and found.erasures, "the week has its nights and erasures")


if __name__ == "__main__":
    with time_machine.travel(datetime.fromisoformat(sys.argv[1])):
        loaded = load_config()
        Deployment(loaded).s3().call("list_buckets")  # what a client costs does not grow, and would flatter the ratio
        Deployment(loaded).memory(loaded.tenant("acme")).aws.client("bedrock-agentcore")
        began = time.process_time()
        _work(loaded, *sys.argv[2:])
        print(time.process_time() - began)
