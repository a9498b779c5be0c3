"""
### Erase

Erases users for good, in any mode: their long-term records, their short-term events, and every copy in the lake.
With `offboard` it erases all of the tenant. Without `confirm` it is a preview.

| Task | Does |
|---|---|
| `erase` | Clears the store at once, then the lake when no other step is writing. |
| `sweep` | Removes what the service extracts late, until `extraction_lag_seconds` have passed. |

Each task's log and its `receipts` XCom give the counts for each place and what could not be erased, in the order of
`actors`. The run's parameters keep the ids: delete the run once you have filed the receipts.

#### When a run is red

| The log says | Do |
|---|---|
| `no_match` | Nothing bears that id. Check it, its letter case and the tenant. |
| `incomplete` | The log lists leftovers that may be the user's. Trigger a run with each id in `include` or `dismiss`. |
| `held` | A legal hold keeps some data. The first sweep after the hold ends erases it. |
| `failed` | The receipt names the call that failed. Fix it and clear the task, or trigger a new run. |

All other users of the run are erased. A run that is cleared after 20 hours is refused, since the user may be back.
"""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, Param, TriggerRule, chain, task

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


@task(outlets=[AUDIT_TABLES])
@refusals_are_final
def erase() -> None:
    from memory_lifecycle.orchestration import requests

    requests.erase()


@task.sensor(mode="reschedule", poke_interval=660, timeout=19 * 3600, trigger_rule=TriggerRule.ALL_DONE)
@refusals_are_final
def sweep() -> bool:
    from memory_lifecycle.orchestration import requests

    return requests.sweep()


@task(trigger_rule=TriggerRule.ALL_DONE)
@refusals_are_final
def verdict() -> None:
    from memory_lifecycle.orchestration import nightly

    nightly.verdict()


with DAG(
    "memory_erase",
    description="Erase users from the store and the lake",
    doc_md=__doc__,
    schedule=None,
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    default_args=pooled(config) | {"execution_timeout": timedelta(hours=8)},
    tags=TAGS,
    params={
        "tenant": tenant_param(config, departed_too=True),
        "actors": Param([], type="array", items={"type": "string"}, description="The users' actor ids, one a line."),
        "offboard": Param(False, type="boolean", description="In place of `actors`: all that the tenant has."),
        "include": ids_param("Leftovers that are the users'"),
        "dismiss": ids_param("Leftovers that are to stay"),
        "confirm": Param(False, type="boolean", description="Off: only a preview. On: it cannot be undone."),
    },
) as dag:
    chain(erase(), sweep(), verdict())
