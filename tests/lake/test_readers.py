"""Other tools read the lake as it is, and as docs/tables.md describes it."""

import re
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.layout import FORMAT_VERSION
from memory_lifecycle.model.rows import Access, Action, Entry, RunRow, Score
from tests.site import ago

PAGE = (Path(__file__).parents[2] / "docs/tables.md").read_text()
TABLES = {
    "access": (Access, ["date"]),
    "scores": (Score, ["tenant", "date", "source"]),
    "actions": (Action, ["tenant", "date"]),
    "runs": (RunRow, ["tenant", "date", "source"]),
    "private/catalog": (Entry, ["tenant"]),
}


def test_duckdb_and_pandas_read_every_table_with_its_partitions(site, monkeypatch):
    site.add("Worked in Oslo.", 400)
    site.log("GetMemoryRecord", 1, record_id=site.add("Lives in Porto.", 20))
    site.night()
    site.night(date=ago(2).date())
    monkeypatch.chdir(site.folder)

    for name, (row, partitions) in TABLES.items():
        table = duckdb.sql(f"FROM read_parquet('lake/{name}/**/*.parquet', hive_partitioning = true)")
        frame = pd.read_parquet(f"lake/{name}")
        assert sorted(table.columns) == sorted(frame.columns) == sorted(parquet.schema(row).names + partitions)
        assert table.count("*").fetchall()[0][0] == len(frame) > 0
        assert "TIMESTAMP WITH TIME ZONE" in map(str, table.types)

    example = re.search(r"```sql\n(.*?)```", PAGE, re.DOTALL)[1]
    assert duckdb.sql(example).fetchall() == [
        ("acme", ago(0).date(), "expire", "ttl", 1),
        ("acme", ago(0).date(), "keep", "recent", 1),
    ]


@pytest.mark.parametrize("name", ["access", "scores", "actions", "runs"])
def test_the_page_lists_every_column(name):
    section = PAGE.partition(f"\n## `{name}`\n")[2].partition("\n## ")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(parquet.schema(TABLES[name][0]).names)


def test_the_page_gives_the_format_version():
    assert f'`{{"version": {FORMAT_VERSION}}}`' in PAGE
