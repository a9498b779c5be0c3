"""Times `whatif` on a generated lake: `python -m tests.whatif.scale [REPORT.html]`. It is not a test."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from memory_lifecycle import clock
from memory_lifecycle.config import load_config
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Header
from memory_lifecycle.lake.rows import Access, Entry, record_key
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Day, Ledger

RECORDS, USERS, NIGHTS, HISTORY_DAYS, READS_A_DAY, SEARCHES_A_DAY = 200_000, 10_000, 90, 150, 10_000, 20
MEMORY = "scale-0123456789"


def generate(config_file):
    workspace, random, now = Workspace(load_config(config_file), "acme"), np.random.default_rng(0), clock.now()
    lake, keyed = workspace.lake, workspace.lake.keyed

    def entry(number):
        name, user, born = f"mem-{number:036}", f"u{number % USERS}", now - random.uniform(0, 400) * clock.DAY
        return Entry(
            **dict.fromkeys(["created", "origin", "stated", "first_seen"], born),
            **dict.fromkeys(["content_hash", "fingerprint"], keyed(name)),
            record_id=name,
            key=record_key(name),
            namespace=f"/facts/{user}/",
            strategy_id="s",
            record_type="BASE",
            kind=("fact", "fact", "preference", "episode", "summary")[number % 5],
            actor=user,
            size=200,
        )

    with workspace.catalog().replacing(Header(now - HISTORY_DAYS * clock.DAY, now)) as append:
        append(parquet.to_table(Entry, [entry(number) for number in range(RECORDS)]))

    ledger = Ledger(lake)
    for age in range(1, HISTORY_DAYS + 1):
        at = now - age * clock.DAY
        popular = (RECORDS * random.random(READS_A_DAY) ** 12).astype(int)
        events = [{"record_key": record_key(f"mem-{number:036}")} for number in popular]
        events += [{"scope": keyed(f"/facts/u{user}/")} for user in random.integers(0, USERS // 20, SEARCHES_A_DAY)]
        accesses = [Access(f"{age}-{n}", at, MEMORY, "retrieve", "trail", **event) for n, event in enumerate(events)]
        History(lake).append(parquet.to_table(Access, accesses))
        ledger.days[at.date()] = Day(dict.fromkeys(workspace.config.trails, now), 0, {MEMORY})
    ledger.save_days()


def main():
    with tempfile.TemporaryDirectory() as folder:
        config, policies = Path(folder, "config.yaml"), Path(folder, "policies.yaml")
        config.write_text(f"{{lake: lake, trails: [trail], tenants: {{acme: {{memory_id: {MEMORY}}}}}}}")
        policies.write_text("{eager: {prune_days: 21}, keep-facts: {kinds: {fact: {prune: false}}}}")
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from its parent's
            apart.submit(generate, config).result()
        last = clock.today() - 14 * clock.DAY
        command = [sys.executable, "-m", "memory_lifecycle.cli", "whatif", "--config", config, "--tenant", "acme"]
        command += ["--policies", policies, "--from", str(last - (NIGHTS - 1) * clock.DAY), "--to", str(last)]
        began = time.monotonic()
        _, status, used = os.wait4(subprocess.Popen(command + [f"--html={path}" for path in sys.argv[1:]]).pid, 0)
        assert status == 0
    cpu = used.ru_utime + used.ru_stime
    print(f"{time.monotonic() - began:.0f} s, {cpu:.0f} s of CPU, {used.ru_maxrss >> 10} MiB at most")


if __name__ == "__main__":
    main()
