"""Scoring, as records, history and dates grow."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.performance.measure import Cost, at_least, at_most, measure, median, require
from benchmarks.performance.scene import Scene, scene
from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.inventory import inventory
from memory_lifecycle.usage.totals import UsageCounter


def million(folder: Path) -> Iterator[str]:
    with scene(folder) as stage:
        stage.fill(1_000_000, users=20_000, characters=10)
        stage.catalogue()
        stage.history(days=51, events_a_day=200_000)  # the last day lies after the moment that is scored
        as_of = clock.midnight(clock.today() - clock.DAY)
        moments = int(as_of.timestamp()), int((as_of - 50 * clock.DAY).timestamp())

        def ours() -> Cost:
            shutil.rmtree(folder / "lake/private/totals", ignore_errors=True)  # so that all 10M events are read
            return stage.task("score", "replay", days_ago=1)

        def peer() -> Cost:
            return measure("benchmarks.performance.peers.score", folder / "lake", folder / "peer.parquet", *moments)

        stage.task("inventory", "replay", days_ago=1)
        ours(), peer()
        theirs = pq.read_table(folder / "peer.parquet").to_pandas()
        own = pq.read_table(folder / "lake/scores", columns=list(theirs)).to_pandas()
        require(np.allclose(own.pop("score"), theirs.pop("score"), 0, 1e-9) and own.equals(theirs), "equal scores")
        yield f"{len(own):,} records: {own.reason.value_counts().to_dict()}"
        product, plain = median(ours), median(peer)
    yield f"ours: {product}"
    yield f"plain Python: {plain}"
    yield at_least("times the speed", plain.seconds / product.seconds, 10)


def value(folder: Path) -> Iterator[str]:
    costs = {}
    for name, settings in {
        "decay": {"scorer": "decay"},
        "value": {"scorer": "value"},
        "value, with a budget and a holdout": {"scorer": "value", "max_records_per_user": 90, "holdout": 0.05},
    }.items():
        with scene(folder / str(len(costs)), mode="soft", **settings) as stage:
            stage.fill(200_000, users=2000)
            stage.catalogue()
            stage.history(days=50, events_a_day=10_000, logged=True)
            stage.task("inventory", "night")
            costs[name] = median(partial(_score_again, stage, airflow=True))
            yield f"{name}, 200,000 records: {costs[name]}"
    yield at_most("MB", max(cost.megabytes for cost in costs.values()), 400)
    yield at_most("times the time", costs["value"].seconds / costs["decay"].seconds, 3)


def long_history(folder: Path) -> Iterator[str]:
    costs = {}
    for days in (30, 365):
        with scene(folder / str(days), prune_days=21) as stage:
            stage.fill(20_000, users=400)
            stage.catalogue()
            stage.history(days, events_a_day=50_000)
            costs[days] = median(partial(_night_after_another, stage))
            yield f"{days} days of 50,000 events, 20,000 records: {costs[days]}"
    yield at_most("times the time", costs[365].seconds / costs[30].seconds, 1.3)
    yield at_most("times the memory", costs[365].megabytes / costs[30].megabytes, 1.3)


def backfill(folder: Path) -> Iterator[str]:
    with scene(folder) as stage:
        stage.fill(50_000, users=1000)
        stage.catalogue()
        stage.history(days=140, events_a_day=20_000)
        stage.task("inventory", "night")
        one, listings, seconds = median(partial(_score_again, stage), 5), stage.sandbox.count("ListMemoryRecords"), 0.0
        for days_ago in range(90, 0, -1):
            inventory(
                stage.tables,
                stage.store,
                Run("backfill", clock.today() - days_ago * clock.DAY, clock.now(), "benchmark"),
            )
            seconds += stage.task("score", "backfill", days_ago).seconds
        require(len(list(folder.glob("lake/scores/*/*/source=replay/*.parquet"))) == 90, "90 dates are scored")
        yield f"one night's scoring of 50,000 records: {one}; 90 dates: {seconds:.0f} s"
        yield at_most("times 90 nights", seconds / (90 * one.seconds), 1)
        yield at_most("listings", stage.sandbox.count("ListMemoryRecords") - listings, 0)


def whatif(folder: Path) -> Iterator[str]:
    with scene(folder) as stage:
        stage.fill(200_000, users=10_000, characters=10)
        stage.catalogue()
        stage.history(days=150, events_a_day=10_000)
        (policies := folder / "policies.yaml").write_text("{eager: {prune_days: 21}, patient: {min_idle_days: 40}}")
        period = "--from", clock.today() - 103 * clock.DAY, "--to", clock.today() - 14 * clock.DAY
        cost = measure("memory_lifecycle.cli", "whatif", "--tenant", "acme", "--policies", policies, *period)
    yield f"three policies, 90 nights, 200,000 records, 1.5M events: {cost}"


def _score_again(stage: Scene, airflow: bool = False) -> Cost:
    _leave_yesterdays_totals(stage)
    work = stage.tables.private("work")
    work.delete([path for path in work.paths() if path.endswith("workload.json")])
    return stage.task("score", "night", airflow=airflow)


def _night_after_another(stage: Scene) -> Cost:
    _leave_yesterdays_totals(stage)
    return measure("memory_lifecycle.cli", "run")


def _leave_yesterdays_totals(stage: Scene) -> None:
    tables = stage.tables
    tables.private("totals").clear()
    UsageCounter(tables, tables.settings, tables.catalog()).usage(clock.now() - clock.DAY, "live")
