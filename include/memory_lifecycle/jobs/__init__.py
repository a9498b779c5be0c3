"""What a person can ask for. A job's class gives its command, its DAG's parameters and its form.

DAG files and the web server import all of these, so each loads what needs pandas or boto3 only when it is done.
"""

import pkgutil
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from memory_lifecycle.jobs.job import Job

_found = (vars(import_module(f"{__name__}.{file.name}")).values() for file in pkgutil.iter_modules(__path__))
JOBS: dict[str, type[Job]] = {
    job.name(): job for own in _found for job in own if isinstance(job, type) and issubclass(job, Job) and job.title
}


def of_dag(dag_id: str) -> list[type[Job]]:
    return [job for job in JOBS.values() if job.dag == dag_id]


def of_command(command: str) -> list[type[Job]]:
    return [job for job in JOBS.values() if job.command == command]


def meant(jobs: Sequence[type[Job]], given: Mapping[str, Any]) -> type[Job]:
    """Among those of one DAG or command. The one that nothing marks is the default."""
    marked = [job for job in jobs if job.is_marked(given)]
    return [*marked, *(job for job in jobs if not job.mark), *jobs][0]


def parse(command: str) -> tuple[type[Job], dict[str, Any]] | None:
    """The job and the values of a command that a message recommends, so that the console can link to its form."""
    program, *words = command.split() or [""]
    length = 2 if of_command(" ".join(words[:2])) else 1
    if program != "memory-lifecycle" or not (jobs := of_command(" ".join(words[:length]))):
        return None
    fields = {field.option: field for job in jobs for field in job.fields("command")}
    arguments, rest, given = (own for own in fields.values() if own.is_argument), iter(words[length:]), dict[str, Any]()
    for word in rest:
        if not word.startswith("--") and (argument := next(arguments, None)):
            given[argument.name] = word
        elif field := fields.get(word):
            given[field.name] = field.kind == "flag" or next(rest, "")
    return meant(jobs, given), given
