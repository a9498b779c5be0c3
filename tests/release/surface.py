"""Prints the public surface, a line for each name that a user's program can depend on.

At a release, save it without Airflow's warnings, which begin with a date:

    python -m tests.release.surface | grep -v "^[0-9]" > tests/release/surface.txt
"""

import inspect
import runpy
import typing

import typer
from airflow.sdk import DAG
from pydantic import BaseModel

from memory_lifecycle import agent, api
from memory_lifecycle.agent import screen
from memory_lifecycle.cli.app import application
from memory_lifecycle.config import Config
from memory_lifecycle.policy.scorers import SIGNALS
from memory_lifecycle.project import ROOT


def commands(command, path):
    for parameter in command.params:
        yield from (f"command {path} {name}{' required' * parameter.required}" for name in parameter.opts)
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def keys(annotation, path):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield f"key {path}{name}"
            yield from keys(field.annotation, f"{path}{name}.")
    for inner in typing.get_args(annotation):
        yield from keys(inner, path)


def names(value, path):
    yield f"name {path}"
    if inspect.isclass(value):
        for name in sorted({*vars(value), *inspect.get_annotations(value)} - {"count", "index"}):
            if not name.startswith("_"):
                yield from names(getattr(value, name, None), f"{path}.{name}")
    if callable(value) and value is not api.LifecycleError:
        for position, given in enumerate(inspect.signature(value).parameters.values()):
            place = "keyword" if given.kind == given.KEYWORD_ONLY else position
            yield f"argument {path} {given.name} {place}{' required' * (given.default is given.empty)}"


def dags():
    for file in sorted((ROOT / "dags").glob("*.py")):
        for dag in (value for value in runpy.run_path(str(file)).values() if isinstance(value, DAG)):
            yield f"dag {dag.dag_id}"
            yield from (f"dag {dag.dag_id} parameter {name}" for name in dag.params)
            yield from (f"dag {dag.dag_id} task {name}" for name in sorted(dag.task_ids))


if __name__ == "__main__":
    lines = [*commands(typer.main.get_command(application()), "memory-lifecycle"), *keys(Config, ""), *dags()]
    lines += [f"signal {name}" for name in SIGNALS]
    for module in (api, agent, screen):
        lines += [line for name in module.__all__ for line in names(getattr(module, name), f"{module.__name__}.{name}")]
    print("\n".join(lines))
