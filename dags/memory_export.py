"""
### Export

Gathers all that is held on one user: records, archive copies, conversations, searches and what was done to them.
Without `confirm` it only counts. With it, a page and a JSON file are written under the lake's `private/outbox/`, where
they stay for three days. The run's **Memory lifecycle** tab names them.

#### When a run is red

| The tab says | Do |
|---|---|
| nothing bears that id | Check it, its letter case and the tenant. |
| it is incomplete | The files are written, and say what they lack. Fix that, and clear the task. |
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag("memory_export", "Gather all that is held on one user", __doc__, load_config()) as dag:
    task(task_id="export", outlets=[AUDIT_TABLES])(serve)()
