"""
### Access history

Turns new log files into the lake's `access` table, from which the nightly run learns what is in use. Each hour it
lists yesterday and today; a first run also loads `prune_days` of history. A backfill reads each run's logical date.

It is safe to clear, rerun and overlap: a file is fetched once, and an event counts once.

#### When a run is red

The log names each file or trail that could not be read; all other files are stored. Until the file is read, its day is
uncovered, which keeps records and never removes one. A file that fails three runs is set aside. Replace it, or fix
the permission and trigger a run with its day and `retry_set_aside`.

If a night says that `access` has lost files, trigger a run with those days: it reads them again.
"""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, CronTriggerTimetable, task
from airflow.sdk.definitions.param import ParamsDict

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import ACCESS_HISTORY, TAGS, default_args, params_of, serve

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
    params=ParamsDict(params_of("memory_access_ingest")),
) as dag:
    task(task_id="ingest_logs", execution_timeout=timedelta(hours=3), outlets=[ACCESS_HISTORY])(serve)()
