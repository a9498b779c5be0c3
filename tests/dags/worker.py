"""Runs the DAG that each line of its input names, and replies on the descriptor that it is given."""

import json
import os
import runpy
import sys

from memory_lifecycle.project import ROOT

files = {runpy.run_path(str(file))["dag"].dag_id: str(file) for file in (ROOT / "dags").glob("*.py")}
with os.fdopen(int(sys.argv[1]), "w") as replies:
    for dag_id, conf in map(json.loads, sys.stdin):
        dag = runpy.run_path(files[dag_id])["dag"]  # afresh, since a test leaves its parameters in it
        run = dag.test(logical_date=None, run_conf=conf)
        print(json.dumps([run.state, run.run_id]), file=replies, flush=True)
