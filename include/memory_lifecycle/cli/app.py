"""The list of commands."""

import typer

from memory_lifecycle.cli import bundle, demo, nightly, whatif

# A traceback's local variables could show memory text.
app = typer.Typer(
    help="Keeps Amazon Bedrock AgentCore Memory healthy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (nightly.ingest, nightly.run, bundle.bundle, whatif.whatif, demo.demo, demo.sandbox):
    app.command()(command)
