"""Wrote `format-1-fleet/`. It runs only in a checkout of that release, commit dfdffba:

FIXTURE=/where/to/write pytest tests/release/write_fleet_lake.py
"""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import yaml

from memory_lifecycle import clock
from tests.fleet.shop import PATTERNS
from tests.stories import ALIKE, EXPIRED, templated


def test_write_the_lake(quick_site):
    site, out = quick_site, Path(os.environ["FIXTURE"])
    del site.settings["defaults"]["scorer"]
    site.configure(consolidation={"enabled": True})
    support, site.memory = site.memory, site.sandbox.add_memory("shop")
    templated(site, fact="/facts/{customer}/{actorId}/", preference="/prefs/{customer}/{actorId}/")
    shop, site.memory = site.memory, support
    site.configure_all(fleets={"shop": {"memory_id": shop.id, "namespaces": PATTERNS, "scorer": "value"}})

    def ask(*arguments):
        done = site.cli(*arguments, "--json", *["--operator", "kim"] * (arguments[0] != "ingest"))
        assert done.status == 0, done.out + done.err
        return done.json()

    def sell(customer, actor, text, age):
        return shop.add(text, created=clock.now() - age * clock.DAY, namespace=f"/facts/{customer}/{actor}/")

    ids = {
        "archived": site.add("Ana lived in Oslo.", EXPIRED),
        "restored": site.add("Ana is allergic to penicillin.", EXPIRED),
        "source": site.add(ALIKE[0], 2, actor="bo"),
        "other_source": site.add(ALIKE[1], 1, actor="bo"),
        "held": site.add("Cy signed the lease.", EXPIRED, actor="cy"),
        "read": site.add("Ana keeps a parrot.", 30),
        "erased": site.add("Fay keeps bees.", 1, actor="fay"),
        "of_c1": sell("c1", "ida", "Ida rents a van.", 2),
        "archived_of_c1": sell("c1", "ida", "Ida rented a bike.", EXPIRED),
        "held_of_c2": sell("c2", "jo", "Jo disputes a bill.", 2),
        "erased_of_c2": sell("c2", "kai", "Kai collects stamps.", 2),
    }
    ask("hold", "add", "--tenant", "acme", "--actor", "cy", "--reason", "case 7", "--owner", "legal")
    for _ in range(2):  # each ingest leaves a file, and a night merges them
        site.log("GetMemoryRecord", 3, record_id=ids["read"])
        ask("ingest", "--from", clock.today() - 3 * clock.DAY, "--to", clock.today())
    site._watched.clear()
    site.watch(8)
    ask("run")
    ask("erase", "--tenant", "acme", "--actor", "fay", "--yes")
    ask("restore", "--tenant", "acme", "--record", ids["restored"], "--yes")

    site.configure("acme-corp", **site.drop_tenant("acme"))
    ask("tenant", "rename", "acme", "acme-corp", "--yes")
    site.wait(days=1)
    site.watch(2)
    ask("run")
    ask("hold", "add", "--tenant", "shop.c2", "--actor", "jo", "--reason", "case 8", "--owner", "legal")
    ask("erase", "--tenant", "shop.c2", "--actor", "kai", "--yes")
    site.wait(minutes=5)
    ids["extracted_late"] = sell("c2", "kai", "Kai sells stamps.", 0)

    shutil.copytree(site.folder / "lake", out / "lake", ignore=shutil.ignore_patterns("leases"))
    for file in (out / "lake/ingest").rglob("*.json"):  # they name the trail by its absolute path
        file.write_text(file.read_text().replace(str(site.folder), "SITE"))
    (out / "config.yaml").write_text(yaml.safe_dump(site.settings, sort_keys=False))
    records = {m.id: [dataclasses.asdict(record) for record in m.records.values()] for m in (support, shop)}
    world = {"now": clock.now(), "ids": ids, "records": records}
    (out / "world.json").write_text(json.dumps(world, indent=1, default=str) + "\n")
