"""
### Repair the lake

Checks every file that the lake cannot do without, and mends what the others can tell. Run it when a message says that
a file is damaged or missing, and after any of the lake has been put back from a backup.

Without `confirm` it is a preview.

#### When a run is red

The run's **Memory lifecycle** tab lists what needs a person, and what to do. It is safe to clear.
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag("memory_repair", "Mend a damaged lake", __doc__, load_config()) as dag:
    task(task_id="repair", outlets=[AUDIT_TABLES])(serve)()
