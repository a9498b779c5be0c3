"""`export`, `forget` and `correct`: a user's rights short of erasure."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import astuple

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AsJson, ConfigFile, Operator, TenantName, Yes
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import correct as correcting
from memory_lifecycle.governance import export as exporting
from memory_lifecycle.governance import forget as forgetting
from memory_lifecycle.governance.forget import Result, look_up

ORIGINAL = {"archive": "what the archive has of it stays", "delete": "no copy is kept"}


def export(
    tenant: TenantName,
    actor: Annotated[list[str], typer.Option(help="The user's actor id.")],
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A file to write: JSON if it ends in .json, else a page.")
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Show this too, which is only possibly theirs. Repeatable.")
    ] = None,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Gather all that is held on one user, and what was done to it."""
    name = options.one("--actor", actor) or ""
    if out and not out.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {out.parent}", param_hint="--out")
    found = exporting.export(
        *Deployment.load(config).tenant(tenant), options.by_hand("export", operator), name, include or ()
    )
    if out and found.status != "no_match":
        with open(out, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(found.to_json() if out.suffix.lower() == ".json" else found.to_html())
    if as_json:
        print(found.to_json())
    elif found.status == "no_match":
        say(f"{found.actor}: WARNING: no match. Check the id, its letter case and the tenant", "yellow")
    else:
        say(f"{found.actor} in {found.tenant}: {'INCOMPLETE' if found.problems else 'all that is held'}", "bold")
        for part, count in found.counts.items():
            say(f"{count:>8,}  {part}")
        for problem in found.problems:
            say(f"  - {problem}", "red")
        if found.possibly_theirs:
            title = "Possibly theirs, and left out unless you give --include ID:"
            print_table(title, ["id", "place", "namespace", "count"], map(astuple, found.possibly_theirs))
        say(f"Written to {out}" if out else "For the content, add --out FILE.html, --out FILE.json or --json.")
    raise typer.Exit(int(not found.ok))


def forget(
    tenant: TenantName,
    record: Annotated[list[str], typer.Option(help="A record's id. Repeat it for more records.")],
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Remove records of any kind. A restore brings them back only by id."""
    tables, memory = Deployment.load(config).tenant(tenant)
    results = forgetting.forget(tables, memory, options.by_hand("forget", operator), record, yes)
    texts = {}
    if not (yes or as_json) and sys.stdout.isatty():
        texts = {t.name: t.record.text for t in look_up(tables, memory, record) if t.record}
    _finish("forget", results, texts, yes, as_json)


def correct(
    tenant: TenantName,
    record: Annotated[list[str], typer.Option(help="The record's id.")],
    text: Annotated[str, typer.Option(help="What it should say.")],
    yes: Yes = False,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Replace a record's text. The correction gets a new id, and is never consolidated."""
    (tables, memory), name = Deployment.load(config).tenant(tenant), options.one("--record", record) or ""
    result = correcting.correct(tables, memory, options.by_hand("correct", operator), name, text, yes)
    texts = {}
    if not (yes or as_json) and sys.stdout.isatty() and (original := look_up(tables, memory, [name])[0].record):
        texts = {"Now": original.text, "Corrected": correcting.worded(original.text, text)}
    _finish("correct", [result], texts, yes, as_json)


def _finish(verb: str, results: list[Result], texts: dict[str, str], yes: bool, as_json: bool) -> None:
    if as_json:
        print_json({"preview": not yes, "records": results})
    else:
        for result in results:
            status = (
                f"would be {'forgotten' if verb == 'forget' else 'corrected'}" if result.status == "preview" else ""
            )
            line = f"{result.record_id} ({result.kind}): {status or result.status.replace('_', ' ')}"
            if result.ok:
                say(f"{line}; {ORIGINAL[result.disposal]}", "bold")
            else:
                say(line, "red")
            for detail in filter(None, [result.note, result.new_id and f"now in {result.new_id}"]):
                say(f"  {detail}")
        for heading, text in texts.items():
            say(f"\n{heading}", "dim")
            say(text)
        if any(result.status == "preview" for result in results):
            say(f"This is a preview. Add --yes to {verb}.", "yellow")
    raise typer.Exit(int(yes and not all(result.ok for result in results)))
