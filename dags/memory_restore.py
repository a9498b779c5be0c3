"""
### Restore

Brings archived records back: by `record`, or all that meets each of `actor`, `run` or `runs`, and `since`.
Without `confirm` it is a preview; the task's log lists each record either way.

Restored records get new ids, and are safe from the nightly run for `grace_days`. Restoring a merge's source brings back
all its sources and archives the merged record. A text that is in the store is not doubled, and what a
person removed comes back only by `record`. A copy in Glacier is requested and
reported as `pending`: trigger the DAG again some hours later.

#### When a run is red

| The log says | Do |
|---|---|
| `failed` | The store refused a record; `actions` has the cause. Fix it and clear the task. |
| `no copy` | The record was deleted, its copy has lapsed or its user was erased. All others are restored. |
| no archived record matches | Check the tenant and the id, with `memory-lifecycle explain`. |
"""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, Param, task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import (
    AUDIT_TABLES,
    TAGS,
    ids_param,
    pooled,
    refusals_are_final,
    tenant_param,
)

config = load_config()


@task(execution_timeout=timedelta(hours=8), outlets=[AUDIT_TABLES], multiple_outputs=False)
@refusals_are_final
def restore() -> dict[str, int]:
    from memory_lifecycle.orchestration import requests

    return requests.restore()


with DAG(
    "memory_restore",
    description="Bring archived records back",
    doc_md=__doc__,
    schedule=None,
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    default_args=pooled(config),
    tags=TAGS,
    params={
        "tenant": tenant_param(config),
        "record": Param(None, type=["null", "string"], description="Records, by the ids that they had."),
        "actor": Param(None, type=["null", "string"], description="All of this user's archived records."),
        "run": Param(None, type=["null", "string"], description="All that the run with this id removed."),
        "runs": ids_param("More runs"),
        "since": Param(None, type=["null", "string"], format="date", description="All removed on this day or later."),
        "only_kept": Param(False, type="boolean", description="Only what today's policy would keep."),
        "confirm": Param(False, type="boolean", description="Off: only a preview."),
    },
) as dag:
    restore()
