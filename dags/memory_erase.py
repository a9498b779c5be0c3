"""
### Erase

Erases users for good, in any mode: their long-term records, their short-term events, and every copy in the lake.
With `offboard` it erases all of the tenant, and with `sweep` it follows up the open erasures, as a night does.
Without `confirm` it is a preview.

| Task | Does |
|---|---|
| `erase` | Clears the store at once, then the lake when no other step is writing. |
| `sweep` | Removes what the service extracts late, until `extraction_lag_seconds` have passed. |

The run's **Memory lifecycle** tab has the receipts, in the order of `actors`. Ids that you type into Airflow's own form
stay in the run's parameters, for all who can read the run. Those from the console's form are encrypted.

#### When a run is red

| The log says | Do |
|---|---|
| `no_match` | Nothing bears that id. Check it, its letter case and the tenant. |
| `incomplete` | Some leftovers may be the user's. Decide each in the tab, or give its id in `include` or `dismiss`. |
| `failed` | The receipt names the call that failed. Fix it and clear the task, or trigger a new run. |

All other users of the run are erased. What a legal hold keeps leaves the run green: the tab says so, and the first
night after the hold ends erases it.

Clearing a green run does nothing, and a red one is refused after 20 hours,
since the user may be back.
"""

from airflow.sdk import TriggerRule, chain, task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, refusals_are_final, request_dag, serve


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


with request_dag("memory_erase", "Erase users from the store and the lake", __doc__, load_config()) as dag:
    chain(task(task_id="erase", outlets=[AUDIT_TABLES])(serve)(), sweep(), verdict())
