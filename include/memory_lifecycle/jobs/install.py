"""From a config to a deployment, and back: the bundle with its scripts, and the stack's outputs."""

import json
import re
import shlex
from pathlib import Path
from typing import Annotated

from memory_lifecycle.errors import UsageError
from memory_lifecycle.jobs.fields import Ask, Confirm
from memory_lifecycle.jobs.job import Call, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Confirmation, Page
from memory_lifecycle.rules import plural


def a_stack(text: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,59}", text):
        raise UsageError("a stack's name is a letter, and then up to 59 letters, digits and -")


Stack = Annotated[str, Ask("The CloudFormation stack", "Default: memory-lifecycle.", check=a_stack)]


class Bundle(Job, kw_only=True):
    """Writes what MWAA takes, and the scripts that deploy it with a stack that fits the config."""

    title, command = "Bundle", "bundle"

    out: Annotated[Path, Ask("Where it goes", "An earlier bundle there is replaced.")]
    stack: Stack = "memory-lifecycle"
    merge: Annotated[Path | None, Ask("A folder with the environment's own plugins.zip and requirements.txt")] = None
    own_airflow: Annotated[bool, Ask("It is not for MWAA, so local folders and short lags will do")] = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.bundle import build, write

        built, out = build(call.config_file, self.own_airflow, self.stack, self.merge), self.out.resolve()
        write(built.files, out)
        steps = {
            "On MWAA": f"sh {shlex.quote(str(self.out / 'mwaa.sh'))} ENVIRONMENT AlertEmail=ADDRESS",
            "For the stack alone": f"sh {shlex.quote(str(self.out / 'stack.sh'))} ROLE_NAME AlertEmail=ADDRESS",
        }
        waiting = "" if "plugins.zip" in built.files else " The DAGs follow once a script has moved the lake to S3."
        page = Page(title="Bundle", about=f"It is in {out}.{waiting}")
        page.blocks = [*blocks.notes("Warnings", built.warnings, "check"), blocks.facts("Next", steps)]
        return Result([page], {"out": str(out), "files": sorted(built.files), "warnings": built.warnings})


class Connect(Job, kw_only=True):
    """Writes a stack's outputs into the config, and moves a local lake into its bucket."""

    title, command = "Connect to a stack", "connect"

    stack: Stack = "memory-lifecycle"
    confirm: Confirm = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.bundle.connect import connect

        found = connect(call.deployment, call.config_file, self.stack, self.confirm)
        page = Page(title=self.title, about=f"There is no stack {self.stack} yet.")
        if found.settings:
            page.about = f"{call.config_file} {'has' if self.confirm else 'would get'} these settings."
            page.blocks = [blocks.facts("", {key: json.dumps(value) for key, value in found.settings.items()})]
            page.confirmation = Confirmation("Connect")
        elif found.has_stack:
            page.about = "The config has all of the stack's outputs."
        if found.files:
            page.about += (
                f" The local lake's {plural(found.files, 'file')} {'moved' if self.confirm else 'would move'}."
            )
        return Result([page], found)
