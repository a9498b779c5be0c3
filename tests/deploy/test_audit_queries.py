"""Athena's queries, run by DuckDB over the tables as Glue declares them."""

import re

import duckdb

from memory_lifecycle.project import ROOT
from tests.deploy.stack import Stack
from tests.stories import ALIKE

QUERIES = dict(re.findall(r"^-- ([a-z ]+): .*?\n(.*?);", (ROOT / "deploy/audit.sql").read_text(), re.M | re.S))


def athena(lake):
    database, stack = duckdb.connect(), Stack()
    for resource in stack.resources("AWS::Glue::Table").values():
        table = resource["TableInput"]
        folder = table["StorageDescriptor"]["Location"].replace(stack.outputs["Lake"], str(lake))
        keys = table.get("PartitionKeys", [])
        # The projection's paths: a file that lies anywhere else is not found.
        files = folder + ("".join(f"{key['Name']}=*/" for key in keys) or "**/") + "*.parquet"
        assert all(f"projection.{key['Name']}.type" in table["Parameters"] for key in keys)
        if table["Parameters"].get("projection.tenant.type") == "injected":
            continue  # Athena refuses a query of it that names no tenant
        columns = ", ".join(f'"{c["Name"]}"' for c in table["StorageDescriptor"]["Columns"] + keys)
        columns += ', filename AS "$path"'
        source = f"read_parquet('{files}', hive_partitioning = true, hive_types_autocast = false, filename = true)"
        database.execute(f"CREATE VIEW {table['Name']} AS SELECT {columns} FROM {source}")
    return database


def test_each_query_answers_its_question(site):
    site.configure(prune_days=2, limits={"max_records": 1})
    expired, _ = site.add("The user lived in Oslo.", 400), site.add("The user owns a canoe.", 400)
    held = site.add("The user plays chess.", 400, metadata={"legal_hold": "case 7"})
    sources = [site.add(text, 1) for text in ALIKE]
    site.add("The user speaks Basque.", 1, actor="ben")
    site.watch(3, alone=True)
    site.log("GetMemoryRecord", 1, record_id=held)
    site.night(approve=9)
    site.cli("restore", "--tenant", "acme", "--record", expired, "--yes", "--operator", "kim")
    site.cli("erase", "--tenant", "acme", "--actor", "ben", "--yes", "--operator", "kim")
    hold = site.cli("hold", "add", "--tenant", "acme", "--reason", "x", "--owner", "y", "--operator", "lee", "--json")
    site.cli("hold", "release", hold.json()["hold"]["id"], "--tenant", "acme", "--operator", "lee")
    site.configure(mode="live")
    stuck = site.add("The user had a cat.", 400)
    site.sandbox.fail_item(stuck, code=403)
    failed = site.next_night()
    database = athena(site.folder / "lake")

    def ask(name, *columns):
        table = database.sql(QUERIES[name].replace("mem-EXAMPLE", expired)).to_arrow_table()
        asked.add(name)
        return [tuple(row.values()) for row in table.select(columns).to_pylist()]

    asked = set()
    assert ask("removals", "month", "action", "reason", "records") == [
        ("2027-03", "archive", "merged", 2),
        ("2027-03", "archive", "ttl", 2),
        ("2027-03", "erase", "erased", 1),
    ]
    assert ask("one record", "action", "reason", "operator") == [("archive", "ttl", "sam")]
    assert ask("erasures", "tenant", "minutes") == [("acme", 0)]
    assert ask("overdue", "record_id") == [(stuck,)]
    assert ask("held", "record_id", "last_held", "removed") == [(held, "2027-03-11", None)]
    assert ask("people", "operator", "action") == [
        ("sam", "approve"),
        ("kim", "restore"),
        ("kim", "erasure"),
        ("lee", "hold"),
        ("lee", "release"),
    ]
    assert ask("merges", "source_id") == [(source,) for source in sorted(sources)]
    assert ask("policies", "mode", "first_night") == [("soft", "2027-03-10"), ("live", "2027-03-11")]
    assert ask("bad nights", "run_id", "imbalance") == [(failed.run_id, 0)]
    assert sorted(ask("readers", "operation", "calls")) == [("get", 1), ("retrieve", 1)]
    assert asked == QUERIES.keys()
