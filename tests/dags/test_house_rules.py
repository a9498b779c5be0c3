import json
import re
import subprocess
import sys

from memory_lifecycle.jobs import JOBS
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox.local_airflow import LocalAirflow

DESCRIBE = """
import json, runpy, sys
from airflow.sdk import DAG
dags = [dag for file in sys.argv[1:] for dag in runpy.run_path(file).values() if isinstance(dag, DAG)]
print(json.dumps({
    "modules": list(sys.modules),
    "dags": {
        dag.dag_id: {
            "doc": dag.doc_md,
            "tags": list(dag.tags),
            "catchup": dag.catchup,
            "params": list(dag.params),
            "undescribed": [name for name in dag.params if not dag.params.get_param(name).description],
            "unbounded": [task.task_id for task in dag.tasks if not task.execution_timeout],
            "no_backoff": [task.task_id for task in dag.tasks if not (task.retries and task.retry_exponential_backoff)],
            "leaves": [task.task_id for task in dag.leaves],
        }
        for dag in dags
    },
}))
"""


def test_every_dag_keeps_the_house_rules(tmp_path):
    files = sorted((ROOT / "dags").glob("*.py"))
    environment = LocalAirflow(tmp_path, {}).environment
    output = subprocess.check_output([sys.executable, "-c", DESCRIBE, *files], env=environment)
    parsed = json.loads(output.splitlines()[-1])

    assert len(parsed["dags"]) == len(files)
    assert all("from airflow" in file.read_text() for file in files)  # else Airflow does not parse it
    assert not {"pandas", "pyarrow", "boto3"} & set(parsed["modules"])
    assert parsed["dags"]["memory_lifecycle"]["leaves"] == ["verdict"]
    assert set(parsed["dags"]) == {job.dag for job in JOBS.values() if job.dag}
    for name, dag in parsed["dags"].items():
        assert "When a run is red" in dag["doc"], name
        assert not re.search(r"memory-lifecycle \w| --\w", dag["doc"]), f"{name} sends its reader to a shell"
        assert "memory-lifecycle" in dag["tags"], name
        assert not any(dag[flaw] for flaw in ("catchup", "undescribed", "unbounded", "no_backoff")), (name, dag)
