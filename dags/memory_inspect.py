"""
### Inspect

Answers a question in the run's **Memory lifecycle** tab, and changes nothing. The console starts it for what takes
long, and for every page where the web server cannot reach the lake.

| `what` | Shows | Takes |
|---|---|---|
| `doctor` | Whether the lake, the trails, the memories and the models are set up | `exam`; `tenant` or none |
| `whatif` | What other policies would have removed, and what that would have cost | `first`, `last`, `policies` |
| `attest` | How a period went, with the audit chain checked | `first`, `last`, `head` |
| `report` | What a period saved and cost | `first`, `last`; a tenant, a fleet or none |
| `tenant`, `records` | What a memory holds; its records | `where` |
| `record`, `user` | One record's story; all that is held on one user | `record`; `actor` |
| `review`, `merges` | The open questions; the previews of merges | |
| `audit` | The rows of `actions` | `first`, `last` |
| `holds`, `erasures`, `receipt`, `registry` | The lake's registers | `tenant` or none |

The result holds no text and no user id. With `write_text` those go to a file under `private/outbox/`, which it names.

#### When a run is red

A check of `doctor` failed, the attested period has exceptions, or the request was refused. The tab says which.
"""

from base64 import b64encode

from airflow.sdk import Param, task

from memory_lifecycle.config import config_path, load_config
from memory_lifecycle.jobs import of_dag
from memory_lifecycle.orchestration.wiring import request_dag, serve
from memory_lifecycle.pages.query import PAGES

names = [*(job.mark[1] for job in of_dag("memory_inspect") if job.mark), *PAGES]
what = Param("doctor", type="string", enum=names, description="What to show.")

with request_dag(
    "memory_inspect", "Read the lake, check the set-up, or try a policy", __doc__, load_config(), what=what
) as dag:
    # MWAA's web server has no dags/, so it reads the config from this task as Airflow last parsed it.
    task(task_id="inspect", doc_yaml=b64encode(config_path().read_bytes()).decode())(serve)()
