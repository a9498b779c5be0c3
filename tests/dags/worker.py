"""Runs the DAG that each line of its input names, and replies on the descriptor that it is given."""

import json
import os
import runpy
import sys

from memory_lifecycle.project import ROOT

dags = {dag.dag_id: dag for file in (ROOT / "dags").glob("*.py") for dag in [runpy.run_path(str(file))["dag"]]}
with os.fdopen(int(sys.argv[1]), "w") as replies:
    for dag_id, conf in map(json.loads, sys.stdin):
        run = dags[dag_id].test(logical_date=None, run_conf=conf)
        print(json.dumps([run.state, run.run_id]), file=replies, flush=True)
