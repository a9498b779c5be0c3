from contextlib import contextmanager, suppress

import psutil


@contextmanager
def worker(airflow, name):
    names = ("--celery-hostname", f"{name}@localhost", "--pid", str(airflow.home / f"{name}.pid"))
    with airflow.process("celery", "worker", "--skip-serve-logs", *names) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            kill(process.pid)


def kill(pid):
    """As when its machine is lost: the worker and its tasks, which have process groups of their own."""
    with suppress(psutil.NoSuchProcess):
        for process in [root := psutil.Process(pid), *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        root.wait()


def ended(airflow, count):
    runs = airflow.runs()
    return len(runs) == count and all(run["state"] in ("success", "failed") for run in runs) and runs
