"""One file for each task of a night. A DAG task and the `run` command call the same function."""
