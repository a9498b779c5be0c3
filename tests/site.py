"""A whole installation for a test to tell its story in: a sandbox, a trail, a lake and a config file."""

import contextlib
import functools
import gzip
import io
import json
import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

import pyarrow as pa
import yaml

from memory_lifecycle import cli, clock
from memory_lifecycle.config import load_config
from memory_lifecycle.config.fields import overlay
from memory_lifecycle.config.settings import Quotas
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Action, Record
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import night
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.ingest import catch_up

A_YEAR = {"fact": {"ttl_days": 365}, "preference": {"ttl_days": 365}}
START = datetime(2027, 3, 10, 2, tzinfo=UTC)


def ago(days):
    return clock.now() - timedelta(days=days)


@dataclass(frozen=True)
class OnS3(Deployment):
    """With a stand-in for the S3 client."""

    client: object = None

    def s3(self, owner=None):
        return self.client


class Site:
    def __init__(self, folder, sandbox):
        self.folder, self.sandbox, self.trail = folder, sandbox, sandbox.trail
        self.config_file = folder / "config.yaml"
        self.settings = {
            "lake": "lake",
            "trails": ["trail"],
            "rates": {"quotas": dict.fromkeys(Quotas.model_fields, 100_000)},
            "schedule": {"retries": 1, "retry_delay_seconds": 0.01},
            "defaults": {"mode": "soft", "list_lag_seconds": 0, "scorer": "decay", "kinds": A_YEAR},
        }
        self.memory = self.add_tenant("acme")
        self._watched = set()

    def add_tenant(self, name, **settings):
        memory = self.sandbox.add_memory(name)
        self.configure(name, memory_id=memory.id, **settings)
        return memory

    def configure(self, tenant="acme", **settings):
        self.configure_all(tenants={tenant: settings})

    def drop_tenant(self, name):
        """Takes it out of the config, and returns its settings."""
        settings = self.settings["tenants"].pop(name)
        self.configure_all()
        return settings

    def configure_all(self, **settings):
        self.settings = overlay(self.settings, settings)
        self.config_file.write_text(yaml.safe_dump(self.settings, sort_keys=False))

    @property
    def config(self):
        return load_config(self.config_file)

    @property
    def deployment(self):
        return Deployment(self.config)

    @property
    def lake(self):
        return folder_at(self.config.lake)

    def tables(self, tenant="acme"):
        return self.deployment.tables(tenant)

    def opened(self, tenant="acme"):
        """A tenant's tables and memory, afresh, as a task or a command gets them."""
        tables = self.tables(tenant)
        return tables, self.deployment.memory(tables.settings)

    def add(self, text, age=0, **details):
        """A record that is `age` days old."""
        return self.memory.add(text, created=ago(age), **details)

    def wait(self, **duration):
        self.clock.shift(timedelta(**duration))

    def log(self, operation, age, **details):
        """An agent's call, `age` days ago, in a CloudTrail file of its own."""
        return trail.deliver(self.trail, [trail.event(operation, self.memory.id, ago(age), **details)])

    def watch(self, days=50, gaps=(), alone=False):
        """A trail that works: on each past day, but for those `gaps` days ago, it shows a listing of our own.

        Unless `alone`, it also shows an agent's search every few days, which reaches no record.
        """
        for age in set(range(1, days + 1)) - set(gaps):
            if (at := ago(age)).date() not in self._watched:
                self._watched.add(at.date())
                ours = {"path": "/", "user_agent": "memory-lifecycle/0"}
                calls = [("ListMemoryRecords", ours), ("RetrieveMemoryRecords", {"namespace": "/elsewhere/"})]
                calls = calls[:1] if alone or age % 6 != 1 else calls
                trail.deliver(
                    self.trail, [trail.event(name, m, at, **how) for m in self.sandbox.memories for name, how in calls]
                )

    def run(self, operator="sam", purpose="cli", **details):
        return replace(Run.by_hand(purpose, operator), **details)

    def night(self, tenant="acme", **details):
        """Ingests and runs the nightly steps. `details` are fields of the `Run`."""
        run = self.run(**details)
        catch_up(self.deployment, run)
        return night(*self.opened(tenant), run)

    def next_night(self, days=1, **details):
        self.wait(days=days)
        self.watch(days + 1)
        return self.night(**details)

    def cli(self, *arguments, terminal=False, config=True):
        """Runs a command in this process."""
        out, err = io.StringIO(), io.StringIO()
        out.isatty = lambda: terminal
        argv = ["memory-lifecycle", *map(str, arguments), *["--config", str(self.config_file)] * config]
        with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                cli.main()
            except SystemExit as stop:
                status = stop.code or 0
        return SimpleNamespace(
            status=status, out=out.getvalue(), err=err.getvalue(), json=lambda: json.loads(out.getvalue())
        )

    def texts(self):
        return sorted(record.text for record in self.memory.records.values())

    def scores(self, source="live", day=None, tenant="acme"):
        """The last scores of a day, by record id."""
        table = self.tables(tenant).scores
        paths = table.paths(f"date={day or clock.today()}/source={source}")
        return {row.record_id: row for row in table.rows(paths[-1])}

    def actions(self, tenant="acme", **wanted):
        rows = parquet.to_rows(Action, self.tables(tenant).actions.during())
        return [row for row in rows if all(getattr(row, name) == value for name, value in wanted.items())]

    def runs(self, tenant="acme"):
        return list(self.tables(tenant).runs.backwards())[::-1]

    def archived(self, tenant="acme"):
        table = Table(Record, self.tables(tenant).archive.folder)
        return [record for path in table.paths() for record in table.rows(path)]

    def files_holding(self, text):
        """The lake's files whose name or content, unpacked, has this text."""
        root = self.lake
        return [file.path for file in root.walk() if text in file.path + self.readable(root.read(file.path))]

    @staticmethod
    @functools.lru_cache(2000)
    def readable(data):
        if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
            return repr(pa.parquet.ParquetFile(pa.BufferReader(data)).read().to_pylist())
        return repr(gzip.decompress(data) if data.startswith(b"\x1f\x8b\x08") else data)
