"""Wrote `format-1/`. It runs only in a checkout of that release, commit 4c0fbb7:

    FIXTURE=/where/to/write pytest tests/release/write_lake.py

A released fixture is never written again. A later format gets a folder of its own.
"""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import pytest
import yaml
from memory_lifecycle.steps import review
from memory_lifecycle.steps.remove import expire

from memory_lifecycle import clock
from tests.stories import ALIKE, DELETE, EXPIRED, Killed, kill_after, scored


def test_write_the_lake(quick_site):
    site, out = quick_site, Path(os.environ["FIXTURE"])
    site.configure(consolidation={"enabled": True}, limits={"max_records": 6})

    def ask(*arguments, status=0):
        done = site.cli(*arguments, "--tenant", "acme", "--operator", "kim")
        assert done.status == status, done.out + done.err

    ids = {
        "archived": site.add("Ana lived in Oslo.", EXPIRED),
        "source": site.add(ALIKE[0], 2, actor="bo"),
        "other_source": site.add(ALIKE[1], 1, actor="bo"),
        "of_a_held_user": site.add("Cy signed the lease.", EXPIRED, actor="cy"),
        "held": site.add("Dee paid the deposit.", EXPIRED, actor="dee"),
        "sensitive": site.add("Eve has asthma.", 40, actor="eve", metadata={"risk": "high"}),
        "read": site.add("Ana is allergic to nuts.", 30),
        "erased": site.add("Fay keeps bees.", 1, actor="fay"),
    }
    site.log("GetMemoryRecord", 1, record_id=ids["read"])
    site.memory.add_event("ana", "s1", "Hello.")
    ask("hold", "add", "--actor", "cy", "--reason", "case 7", "--owner", "legal")
    ask("hold", "add", "--record", ids["held"], "--reason", "case 8", "--owner", "legal")
    assert site.night().problems == []

    site.wait(days=1)
    site.watch(2)
    ids["in_flight"] = site.add("Gil sold his boat.", EXPIRED, actor="gil")
    run = scored(site)
    ask("erase", "--actor", "fay", "--yes")
    with pytest.raises(Killed):
        expire(kill_after(site.workspace(), DELETE), run)
    review.approve(site.workspace(), site.run("kim"), 9, "ahead")
    site.wait(minutes=5)
    ids["extracted_late"] = site.add("Fay sells honey.", actor="fay")

    shutil.copytree(site.folder / "lake", out / "lake", ignore=shutil.ignore_patterns("leases"))
    for file in (out / "lake/ingest").rglob("*.json"):  # they name the trail by its absolute path
        file.write_text(file.read_text().replace(str(site.folder), "SITE"))
    (out / "config.yaml").write_text(yaml.safe_dump(site.settings, sort_keys=False))
    world = {
        "now": clock.now(),
        "policy_version": site.config.tenant("acme").policy_version,
        "ids": ids,
        "records": [dataclasses.asdict(record) for record in site.memory.records.values()],
    }
    (out / "world.json").write_text(json.dumps(world, indent=1, default=str) + "\n")
