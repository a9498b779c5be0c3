"""Each task's memory and time as a tenant grows, with Airflow loaded."""

from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path

import pyarrow.compute as pc

from benchmarks.performance.calls import agree, merge_alike
from benchmarks.performance.measure import Cost, at_most, require
from benchmarks.performance.scene import Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.governance.erase.receipt import on_file
from memory_lifecycle.night.sequence import STEPS

EMBEDDINGS = {"embedding_model_id": "cohere.embed-v4:0", "max_embeddings": 200_000}
NO_CHANGE = '{"changes": []}'


def tenants(folder: Path) -> Iterator[str]:
    small = yield from _tenant(folder, 200_000)
    yield at_most("MB at 200,000", small.megabytes, 400)
    large = yield from _tenant(folder, 2_000_000)
    yield at_most("times the time", large.seconds / small.seconds, 11)
    yield at_most("times the memory", large.megabytes / small.megabytes, 2)


def one_namespace(folder: Path) -> Iterator[str]:
    quiet = {}
    for records in (10_000, 100_000):
        unlimited = {"max_calls": records, "max_tokens": 10**12}
        with scene(folder / str(records), mode="soft", consolidation=unlimited) as stage:
            stage.sandbox.model = lambda _: NO_CHANGE
            stage.fill(records, users=1, days=13)
            first = total(dict(night_in_tasks(stage, "first")))
            calls = stage.sandbox.count("Converse")
            stage.sandbox.calls.clear()
            quiet[records] = total(dict(night_in_tasks(stage, "quiet")))
            require(calls and not stage.sandbox.count("Converse"), "only the first night calls the model")
            yield f"{records:,} records, first night, {calls:,} model calls: {first}; a quiet night: {quiet[records]}"
    yield at_most("MB of the first night (all pairs would take 40,000)", first.megabytes, 400)
    yield at_most("times a quiet night", quiet[100_000].seconds / quiet[10_000].seconds, 11)


def long_records(folder: Path) -> Iterator[str]:
    """The longest that the service takes, by `value` and with consolidation."""
    with scene(folder, mode="soft", scorer="value", limits={"max_share": 1}, consolidation={"enabled": True}) as stage:
        stage.sandbox.model = lambda _: NO_CHANGE
        stage.fill(5000, users=50, characters=16_000, days=500)
        costs = dict(night_in_tasks(stage, "night"))
        require(next(stage.tables.runs.backwards()).expired > 1000, "a quarter of the records expire")
    yield from (f"{step}: {cost}" for step, cost in costs.items())
    yield at_most("MB of the largest task", total(costs).megabytes, 400)


def millions_by_value(folder: Path) -> Iterator[str]:
    """The task `score`, with usage logs: as on a first night, and as on a later one."""
    with scene(folder, mode="shadow", scorer="value") as stage:
        stage.fill(2_000_000, users=20_000)
        stage.catalogue()
        stage.history(days=50, events_a_day=100_000, logged=True)
        listed, first = stage.task("inventory", "night", airflow=True), stage.task("score", "night", airflow=True)
        [plan] = (path for path in stage.tables.work.paths() if path.endswith("workload.json"))
        stage.tables.work.delete([plan])
        second = stage.task("score", "night", airflow=True)
    yield f"inventory: {listed}; score: {first}; and again, with what that has stored: {second}"
    yield at_most("MB of score", max(first.megabytes, second.megabytes), 500)


def one_user(folder: Path) -> Iterator[str]:
    """After a night that has archived records, and has not yet cleared its working copy."""
    with scene(folder, mode="soft") as stage:
        stage.fill(200_000, users=2000, days=400)
        for number in range(2000):
            stage.memory.add_event(f"user-{number}", "s1", stage.text(300))
        for step in ("inventory", "score", "choose", "expire"):
            stage.task(step, "night")
        costs = {step: stage.task(step, step, airflow=True) for step in ("export", "erase")}
        [exported], [receipt] = stage.tables.actions.where(pc.field("action") == "export"), on_file(stage.tables, [])
        require(receipt.status == "erased" and receipt.counts["archive"], "the user is erased, copies too")
        require(f"{receipt.counts['records']} records" in str(exported.detail), "the export had what was erased")
        yield f"{len(stage.tables.archive.folder.paths()):,} archive files; erased: {receipt.counts}"
    for step, cost in costs.items():
        yield f"{step}: {cost}"
        yield at_most(f"MB of {step}", cost.megabytes, 400)


def _tenant(folder: Path, records: int) -> Generator[str, None, Cost]:
    limits = {"max_records": records}
    with scene(folder / str(records), mode="live", limits=limits, consolidation=EMBEDDINGS) as stage:
        stage.sandbox.model, stage.sandbox.second_model = merge_alike, agree
        users = records // 100
        stage.fill(records // 2, users)
        stage.fill(records // 2 - 2 * users, users, metadata={"retention_policy": "delete"})
        for user in range(users):
            common = stage.text(285)
            for age in (1, 2):
                stage.memory.add(
                    f"{common}, {stage.text(13)}", actor=f"user-{user}", created=clock.now() - age * clock.DAY
                )
        stage.catalogue()
        stage.history(days=50, events_a_day=records // 20)
        costs = {}
        for step, costs[step] in night_in_tasks(stage, "night"):
            yield f"{records:,} records, {step}: {costs[step]}"
        row = next(stage.tables.runs.backwards())
        require(row.records_before == records and row.records_after == len(stage.memory.records), "the counts agree")
        done = stage.tables.actions.during(where=(pc.field("status") == "done") & (pc.field("reason") == "low_score"))
        pruned = Counter(done["action"].to_pylist())
        require(row.created and pruned["archive"] and pruned["delete"], "it merges, archives and deletes")
        yield f"{row.expired:,} expired, {row.created:,} merges, pruned: {dict(pruned)}"
        yield f"{row.model_calls:,} model calls, {row.waiting:,} records wait"
        return total(costs)


def night_in_tasks(stage: Scene, run_id: str) -> Iterator[tuple[str, Cost]]:
    return ((step, stage.task(step, run_id, airflow=True)) for step in [*STEPS, "audit"])


def total(costs: dict[str, Cost]) -> Cost:
    seconds, cpu, megabytes = zip(*costs.values(), strict=True)
    return Cost(sum(seconds), sum(cpu), max(megabytes))
