"""Airflow glue. DAG files import `wiring` when they are parsed; pandas and boto3 load when a task runs."""

from memory_lifecycle.parallel import share_the_worker

share_the_worker()
