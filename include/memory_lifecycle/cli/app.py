"""The list of commands."""

import typer

from memory_lifecycle.cli import (
    audit,
    bundle,
    demo,
    doctor,
    erase,
    explain,
    hold,
    nightly,
    repair,
    restore,
    review,
    rights,
    scan,
    selftest,
    tenant,
    whatif,
)

# A traceback's local variables could show memory text.
app = typer.Typer(
    help="Keeps Amazon Bedrock AgentCore Memory healthy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    scan.scan,
    nightly.ingest,
    nightly.run,
    explain.explain,
    restore.restore,
    rights.export,
    rights.forget,
    rights.correct,
    erase.erase,
    repair.repair,
    bundle.bundle,
    whatif.whatif,
    doctor.doctor,
    selftest.selftest,
    demo.demo,
    demo.sandbox,
):
    app.command()(command)
for name, group in {"hold": hold, "review": review, "audit": audit, "tenant": tenant}.items():
    app.add_typer(group.app, name=name)
