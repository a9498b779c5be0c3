"""`scan`'s memory and time, as a user runs it."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.performance.measure import at_most, measure, require
from benchmarks.performance.scene import scene

RECORDS = 200_000
REPEATS = 20_000


def large_memory(folder: Path) -> Iterator[str]:
    """Two years of records. One user has half of them, and a tenth of all are that user's repeats."""
    with scene(folder) as stage:
        stage.fill(RECORDS // 2, users=1000, days=730)
        stage.fill(RECORDS // 2 - REPEATS, users=1, days=730)
        for record in list(stage.memory.records.values())[-REPEATS:]:
            stage.memory.add(record.text, actor="user-0", created=record.created)
        page, config = folder / "scan.html", folder / "new.yaml"
        cost = measure("memory_lifecycle.cli", "scan", stage.memory.id, "--html", page, "--write-config", config)
        require(f"{RECORDS:,} records" in config.read_text(), "it saw every record")
        require(re.search(rf"duplicate</td><td[^>]*>{REPEATS:,}<", page.read_text()), "it found the repeats")
        yield f"{RECORDS:,} records, {len(stage.sandbox.calls):,} calls: {cost}"
        yield at_most("MB", cost.megabytes, 400)
