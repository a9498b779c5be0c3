"""A seeded tenant: its store in the sandbox, its catalog, and its access history."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pyarrow as pa
import yaml
from msgspec.structs import replace

from benchmarks.performance.measure import Cost, measure
from memory_lifecycle import clock
from memory_lifecycle.aws import memory as aws
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Stored
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.ownership import Ownership
from memory_lifecycle.catalog.screening import Screen
from memory_lifecycle.config import Config, load_config
from memory_lifecycle.config.settings import Quotas
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Header
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Access, Entry
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import batched
from memory_lifecycle.sandbox import Sandbox, trail
from memory_lifecycle.sandbox.memory import Memory
from memory_lifecycle.usage.ingest import ingest

NO_QUOTA = {"quotas": dict.fromkeys(Quotas.model_fields, 1_000_000)}
A_YEAR = {"fact": {"ttl_days": 365}, "preference": {"ttl_days": 365}}  # so that a night has records to expire
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


@dataclass
class Scene:
    sandbox: Sandbox
    memory: Memory
    config: Config
    chance: random.Random

    @cached_property
    def tables(self) -> Tables:
        return Deployment(self.config).tables("acme")

    @cached_property
    def store(self) -> aws.Memory:
        return Deployment(self.config).memory(self.tables.settings)

    def text(self, characters: int) -> str:
        """Made-up words, a few of them common and most of them rare, as in a language."""
        ranks = (int(100_000 ** self.chance.random()) for _ in range(characters // 5))
        words = ("".join(SYLLABLES[rank // 52**place % 52] for place in range(3)) for rank in ranks)
        return " ".join(words)[:characters]

    def fill(self, records: int, users: int, characters: int = 300, days: float = 370, **details: Any) -> None:
        now = clock.now()
        for number in range(records):
            created = now - timedelta(days=self.chance.uniform(0.01, days))
            self.memory.add(self.text(characters), actor=f"user-{number % users}", created=created, **details)

    def catalogue(self) -> None:
        """The catalog that yesterday's inventory would have left, without the time that a listing takes."""
        tables, seen = self.tables, clock.now() - clock.DAY
        stored = (
            Stored(r.id, r.text, r.namespace, r.strategy_id, "BASE", r.created, r.updated, "{}")
            for r in self.memory.records.values()
        )
        screen = Screen(Bedrock(self.store.aws, tables.settings.consolidation), tables.settings.screening, False)
        ownership = Ownership(self.store, Header())
        with tables.catalog().replacing(Header(seen, seen, screen.version)) as append:
            for batch in batched(stored, parquet.BATCH_ROWS):
                records = (ownership.assign(describe_record(tables.lake, ownership.strategies, s, seen)) for s in batch)
                append(parquet.to_table(Entry, [replace(record, labels="") for record in records]))

    def cover(self, days: int) -> list[date]:
        """On each, the trail shows a search that reaches no record."""
        dates = clock.days_between(clock.today() - days * clock.DAY, clock.today() - clock.DAY)
        for day in dates:
            search = trail.event("RetrieveMemoryRecords", self.memory.id, clock.midnight(day), namespace="/elsewhere/")
            trail.deliver(Path(self.config.trails[0].location), [search])
        ingest(Deployment(self.config), Run.by_hand("seed", "benchmark"), dates).raise_failures()
        return dates

    def history(self, days: int, events_a_day: int, logged: bool = False) -> None:
        """Covered days on which 70% of the events read a record, and 30% search the namespace of an active user.

        If `logged`, the reads are lines of a usage log, which has each of the searches too.
        """
        tables, numbers, dates = self.tables, np.random.default_rng(self.chance.getrandbits(32)), self.cover(days)
        catalog = pa.concat_tables(tables.catalog().batches(["record_id", "key", "namespace"]))
        namespaces = catalog["namespace"].unique().to_pylist()
        scopes = pa.array([tables.lake.keyed(name) for name in namespaces[len(namespaces) // 30 :]])
        for day in dates:
            is_read = numbers.random(events_a_day) < 0.7
            read = pa.array(numbers.integers(len(catalog), size=events_a_day), mask=~is_read)
            seconds = int(clock.midnight(day).timestamp()) + np.sort(numbers.integers(86_400, size=events_a_day))
            columns = {
                "event_id": pa.array(numbers.integers(2**62, size=events_a_day)),
                "at": pa.array(seconds * 1_000_000),
                "memory_id": pa.repeat(self.memory.id, events_a_day),
                "operation": pa.array(["retrieve", "get"]).take(is_read.astype(int)),
                "evidence": pa.repeat("trail", events_a_day),
                "record_id": catalog["record_id"].take(read),
                "record_key": catalog["key"].take(read),
                "scope": scopes.take(pa.array(numbers.integers(len(scopes), size=events_a_day), mask=is_read)),
                "principal": pa.repeat("arn:aws:iam::111122223333:role/agent", events_a_day),
            }
            files = {"trail": parquet.with_defaults(Access, pa.table(columns), events_a_day, None)}
            if logged:
                requests = numbers.choice(np.flatnonzero(~is_read), events_a_day)
                columns["request_id"] = pa.array(np.where(is_read, requests, np.arange(events_a_day)))
                both = (columns, columns | {"evidence": pa.repeat("log", events_a_day)})
                searches, lines = (parquet.with_defaults(Access, pa.table(own), events_a_day, None) for own in both)
                files = {"trail": searches.filter(~is_read), "log": lines}
            for name, rows in files.items():
                tables.lake.root.write(
                    f"access/date={day}/{name}-0.parquet", parquet.encode(parquet.conform(Access, rows))
                )

    def task(self, step: str, run_id: str, days_ago: int = 0, airflow: bool = False) -> Cost:
        day = clock.today() - days_ago * clock.DAY
        return measure("benchmarks.performance.task", step, run_id, day, *["--airflow"] * airflow)


@contextmanager
def scene(folder: Path, rates: dict[str, Any] = NO_QUOTA, **tenant: Any) -> Iterator[Scene]:
    folder.mkdir(exist_ok=True)
    file = folder / "config.yaml"
    airflow = {"AIRFLOW_HOME": str(folder / "airflow"), "AIRFLOW_CONN_AWS_DEFAULT": "aws://"}
    with (
        Sandbox() as sandbox,
        mock.patch.dict(os.environ, sandbox.environment() | airflow | {"MEMORY_LIFECYCLE_CONFIG": str(file)}),
    ):
        memory = sandbox.add_memory("acme")
        settings = {"memory_id": memory.id, "list_lag_seconds": 0, "consolidation": {"enabled": False}}
        settings |= {"scorer": "decay", "kinds": A_YEAR} | tenant
        file.write_text(
            yaml.safe_dump({"lake": "lake", "trails": ["trail"], "rates": rates, "tenants": {"acme": settings}})
        )
        yield Scene(sandbox, memory, load_config(file), random.Random(1))
