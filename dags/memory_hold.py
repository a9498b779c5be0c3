"""
### Hold

Keeps a record, a user or a whole tenant from every kind of removal, erasure included; or releases such a hold.
Without `confirm` it is a preview, which says how many records it covers. A night that is running sees a new hold before
its next batch.

#### When a run is red

The run's **Memory lifecycle** tab says why. Nothing is held until a run is green. Clearing a run places no second hold.
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag("memory_hold", "Place or release a legal hold", __doc__, load_config()) as dag:
    # It must not wait behind the night that it is to stop.
    task(task_id="hold", outlets=[AUDIT_TABLES], pool="default_pool")(serve)()
