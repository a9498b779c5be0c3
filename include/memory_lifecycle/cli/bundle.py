"""`bundle`: the files to upload to MWAA."""

from pathlib import Path
from typing import Annotated

import typer

from memory_lifecycle.bundle import build, write
from memory_lifecycle.cli.options import AsJson, ConfigFile
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.config import config_path


def bundle(
    out: Annotated[Path, typer.Option(resolve_path=True, help="Where it goes. An earlier bundle there is replaced.")],
    own_airflow: Annotated[
        bool, typer.Option("--own-airflow", help="It is not for MWAA, so local folders and short lags will do.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Write what MWAA takes: dags/, plugins.zip and requirements.txt."""
    built = build(config or config_path(), own_airflow)
    write(built.files, out)
    if as_json:
        return print_json({"out": str(out), "files": sorted(built.files), "warnings": built.warnings})
    for warning in built.warnings:
        say(f"warning: {warning}", "yellow")
    return say(f"Wrote dags/, plugins.zip and requirements.txt to {out}. Upload them to the environment's bucket.")
