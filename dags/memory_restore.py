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
| `no copy` | The record was deleted, its copy has lapsed or its user was erased. All others are restored. |
| no archived record matches | Check the tenant and the id. The record's page in the console says what became of it. |
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import (
    AUDIT_TABLES,
    flag_param,
    ids_param,
    preview_params,
    refusals_are_final,
    request_dag,
    tenant_param,
    text_param,
)

config = load_config()


@task(outlets=[AUDIT_TABLES], multiple_outputs=False)
@refusals_are_final
def restore() -> dict[str, int]:
    from memory_lifecycle.console.jobs import records
    from memory_lifecycle.orchestration import requests

    return records.restore(requests.job()) or {}


with request_dag(
    "memory_restore",
    "Bring archived records back",
    __doc__,
    config,
    tenant=tenant_param(config),
    record=text_param("Records, by the ids that they had."),
    actor=text_param("All of this user's archived records."),
    run=text_param("All that the run with this id removed."),
    runs=ids_param("More runs"),
    since=text_param("All removed on this day or later.", format="date"),
    only_kept=flag_param("Only what today's policy would keep."),
    **preview_params(),
) as dag:
    restore()
