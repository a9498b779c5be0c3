"""One module per task. A DAG task and a CLI command call the same function here."""
