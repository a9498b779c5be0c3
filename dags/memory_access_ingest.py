"""
### Access history

Turns new log files into the lake's `access` table, from which the nightly run learns what is in use. Each hour it
lists yesterday and today; a first run also loads `prune_days` of history. A backfill reads each run's logical date.

It is safe to clear, rerun and overlap: a file is fetched once, and an event counts once.

#### When a run is red

The log names each file or trail that could not be read; all other files are stored. Until the file is read, its day is
uncovered, which keeps records and never removes one. A file that fails three runs is set aside. Replace it, or fix
the permission and run `memory-lifecycle ingest --from DAY --to DAY --retry-set-aside`.
"""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronTriggerTimetable

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import ACCESS_HISTORY, TAGS, default_args, lazily

with DAG(
    "memory_access_ingest",
    description="Read CloudTrail into the access history",
    doc_md=__doc__,
    schedule=CronTriggerTimetable("15 * * * *", timezone="UTC"),
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args=default_args(load_config()),
    tags=TAGS,
) as dag:
    PythonOperator(
        task_id="ingest_logs",
        python_callable=lazily("ingest.hourly"),
        execution_timeout=timedelta(hours=3),
        outlets=[ACCESS_HISTORY],
    )
