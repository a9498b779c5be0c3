"""Airflow glue. DAG files import only `wiring`; pandas and boto3 load when a task runs."""
