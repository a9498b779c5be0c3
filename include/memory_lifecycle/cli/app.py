"""Makes each job a command."""

import getpass
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from memory_lifecycle import jobs
from memory_lifecycle.cli.output import print_json, print_pages
from memory_lifecycle.config import config_path
from memory_lifecycle.jobs.fields import Field
from memory_lifecycle.jobs.job import Call, Job
from memory_lifecycle.jobs.runner import perform, read
from memory_lifecycle.model.run import Run

Jobs = Sequence[type[Job]]
GROUPS = {
    "hold": "Keeps records from every kind of removal.",
    "review": "Answers what waits for a person. No answer means keep.",
    "audit": "Exports actions, checks the books and the audit chain, and attests a period.",
    "tenant": "Lists tenants, tells the lake of a new name, memory or path, and erases a whole one.",
}
AS_JSON = {"as_json": Annotated[bool, typer.Option("--json", help="Print JSON.")]}
WITH_CONFIG = {
    "config": Annotated[Path | None, typer.Option(help="Default: $MEMORY_LIFECYCLE_CONFIG, then include/config.yaml.")],
    "operator": Annotated[str | None, typer.Option(help="Your name in the audit. Default: your login.")],
}


def application(typed: str = "") -> typer.Typer:
    """If `typed` names a command, with that one alone, which starts sooner."""
    # A traceback's local variables could show memory text.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Keeps Amazon Bedrock AgentCore Memory healthy.")(lambda: None)
    commands = sorted({job.command for job in jobs.JOBS.values() if job.command})
    wanted = [command for command in commands if command.partition(" ")[0] == typed]
    groups = {"": app}
    for command in wanted or commands:
        group, _, name = command.rpartition(" ")
        if group not in groups:
            app.add_typer(groups.setdefault(group, typer.Typer(no_args_is_help=True)), name=group, help=GROUPS[group])
        own = jobs.of_command(command)
        groups[group].command(name, help=jobs.meant(own, {}).about())(_command(own))
    if not wanted:
        from memory_lifecycle.cli import demo

        app.command()(demo.demo)
        app.command()(demo.sandbox)
    return app


def _command(own: Jobs) -> Callable[..., None]:
    def command(as_json: bool, config: Path | None = None, operator: str | None = None, **typed: Any) -> None:
        given = {names[name]: value for name, value in typed.items()}
        job = jobs.meant(own, given)
        purpose = "cli" if job.command == "run" else job.command.split()[0]
        call = Call(Run.by_hand(purpose, operator or _login()), "command", config or config_path())
        result = perform(read(job, own, given if _has_yes(job) else given | {"confirm": True}, call), call)
        if as_json:
            print_json(result.json)
        elif result.text:
            print(result.text, end="")
        else:
            print_pages(result.pages, call, job.prints_text)
        if result.error:
            raise result.error
        raise typer.Exit(int(result.is_partial))

    parameters = list(_parameters(own))
    names = {parameter.name: name for name, parameter in parameters}
    shared = (WITH_CONFIG if own[0].needs_config else {}) | AS_JSON
    signature = [parameter for _, parameter in parameters] + [_parameter(*pair) for pair in shared.items()]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in signature}
    vars(command)["__signature__"] = inspect.Signature(signature)
    return command


def _login() -> str:
    """A container's user often has no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def _has_yes(job: type[Job]) -> bool:
    return getattr(job, "has_yes", True)


def _parameters(own: Jobs) -> Iterator[tuple[str, inspect.Parameter]]:
    """By the job's name for each. Jobs that share a command are told apart by a flag."""
    fields = {field.name: field for job in own for field in job.fields("command")}
    if not _has_yes(own[0]):
        del fields["confirm"]
    for name, field in fields.items():
        yield name, _parameter(field.option if field.is_argument else name, _annotation(field), field.is_required)
    for job in own:
        if job.mark and len(own) > 1:
            flag = typer.Option(f"--{job.mark[0].replace('_', '-')}", help=f"In place of that: {job.about()}")
            yield job.mark[0], _parameter(job.mark[0], Annotated[bool, flag])


def _annotation(field: Field) -> Any:
    """An option is taken as often as it is given: typer would keep the last, and the others would seem heeded."""
    if field.is_argument:
        return Annotated[str | None, typer.Argument(help=field.description)]
    kind = bool if field.kind == "flag" else list[str] | None
    metavar = {"date": "DATE", "number": "N", "line": "TEXT", "path": "PATH", "lines": "ID..."}.get(field.kind)
    return Annotated[kind, typer.Option(field.option, help=field.description, metavar=metavar)]


def _parameter(name: str, annotation: Any, is_required: bool = False) -> inspect.Parameter:
    default = inspect.Parameter.empty if is_required else False if annotation.__origin__ is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
