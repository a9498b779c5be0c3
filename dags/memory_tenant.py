"""
### Rename or move a tenant

After you have edited the config, tells the lake of a tenant's or a fleet's new name, or of its new memory or path.
Until then that tenant is refused. Whoever takes over a path gets its history, copies and holds.
Without `confirm` it is a preview.

#### When a run is red

The run's **Memory lifecycle** tab says why. It is safe to clear: a rename or a move takes effect whole or not at all.
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag(
    "memory_tenant", "Tell the lake of a tenant's new name, memory or path", __doc__, load_config()
) as dag:
    task(task_id="settle", outlets=[AUDIT_TABLES])(serve)()
