"""
### Forget or correct

Removes the records that you name, in any mode. A restore brings them back only by id.
An archive copy stays unless you give `destroy`. Without `confirm` it is a preview.

With `correct` it replaces one record's text instead. Run the preview, and edit the text in its
**Memory lifecycle** tab. There it is encrypted for a key that the correction destroys, so that Airflow's
database never has it.

#### When a run is red

| The tab says | Do |
|---|---|
| `held` | A legal hold keeps the record. All others are done. |
| `lives on` | Another record stands for it. Forget or correct that one. |
| `failed` | The store refused it. Fix the cause and clear the task. |
| changed since the preview | Nothing was done. Preview it again. |
"""

from airflow.sdk import task

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import AUDIT_TABLES, request_dag, serve

with request_dag("memory_forget", "Remove or correct records that a person names", __doc__, load_config()) as dag:
    task(task_id="forget", outlets=[AUDIT_TABLES])(serve)()
