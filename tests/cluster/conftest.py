import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from memory_lifecycle.sandbox.local_airflow import free_port
from tests.bundle.mwaa import Mwaa


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def postgres():
    programs, port = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()), str(free_port())
    with tempfile.TemporaryDirectory() as data:
        # PostgreSQL refuses to run as root.
        options = {"user": "nobody" if os.geteuid() == 0 else os.geteuid(), "cwd": data}
        shutil.chown(data, options["user"])
        subprocess.run([programs / "initdb", "-U", "airflow", "-E", "UTF8", "--no-sync", data], check=True, **options)
        with running(programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", **options) as server:
            while subprocess.run([programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]).returncode:
                assert server.poll() is None
                time.sleep(0.2)
            yield f"postgresql+psycopg2://airflow@127.0.0.1:{port}/postgres"


@pytest.fixture
def redis(tmp_path):
    port = str(free_port())
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", cwd=tmp_path):
        yield f"redis://127.0.0.1:{port}/0"


@pytest.fixture
def site(present_site, bucket):
    present_site.configure_all(lake=f"s3://{bucket}/memory")
    return present_site


@pytest.fixture
def airflow(site, moto, postgres, redis):
    settings = {
        "AWS_ENDPOINT_URL": moto,
        "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
        "AIRFLOW__CORE__PARALLELISM": "4",
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": postgres,
        "AIRFLOW__CELERY__RESULT_BACKEND": f"db+{postgres}",
        "AIRFLOW__CELERY__BROKER_URL": redis,
        "AIRFLOW__CELERY__WORKER_CONCURRENCY": "2",
        "AIRFLOW__CELERY__OPERATION_TIMEOUT": "30",
        # By default Airflow misses a dead worker's tasks only after five minutes, and its queued ones after ten.
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
        "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "180",
    }
    return Mwaa(site.folder / "airflow", site.sandbox.environment() | settings)
