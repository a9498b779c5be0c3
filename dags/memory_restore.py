"""
### Restore

Brings archived records back: by `record`, or all that meets each of `actor`, `run` or `runs`, and `since`.
Without `confirm` it is a preview. The run's **Memory lifecycle** tab lists each record either way.

Restored records get new ids, and are safe for `grace_days`. One that is named by id then goes only by a named TTL or
a person. Restoring a merge's source brings back all its sources and archives the merged record.
A text that is in the store is not doubled, and what a
person removed comes back only by `record`. A copy in Glacier is requested and
reported as `pending`: trigger the DAG again some hours later.

#### When a run is red

| The log says | Do |
|---|---|
| `failed` | The store refused a record; `actions` has the cause. Fix it and clear the task. |
| `no copy` | A record that you named was deleted, its copy is past its time, or its user was erased. |
| no archived record matches | Check the tenant and the id. The record's page in the console says what became of it. |
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag("memory_restore", "Bring archived records back", __doc__, load_config()) as dag:
    task(task_id="restore", outlets=[AUDIT_TABLES])(serve)()
