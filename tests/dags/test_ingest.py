import pandas as pd

from tests.site import ago


def test_the_hourly_dag_loads_history_and_a_dated_run_reads_its_own_day(site, airflow):
    site.log("GetMemoryRecord", 40, record_id="mem-recent")
    site.log("GetMemoryRecord", 200, record_id="mem-old")

    assert airflow.test("memory_access_ingest") == "success"
    assert list(pd.read_parquet(site.folder / "lake/access").record_id) == ["mem-old", "mem-recent"]

    site.log("GetMemoryRecord", 100, record_id="mem-late")
    assert airflow.test("memory_access_ingest", str(ago(100).date())) == "success"
    assert list(pd.read_parquet(site.folder / "lake/access").record_id) == ["mem-old", "mem-late", "mem-recent"]
