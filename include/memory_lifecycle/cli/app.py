"""The list of commands."""

from importlib import import_module

import typer

# Each with its file. A group is that file's `app`.
COMMANDS = {
    "scan": "scan",
    "ingest": "ingest",
    "run": "nightly",
    "explain": "explain",
    "restore": "restore",
    "export": "rights",
    "forget": "rights",
    "correct": "rights",
    "erase": "erase",
    "repair": "repair",
    "bundle": "bundle",
    "whatif": "whatif",
    "doctor": "doctor",
    "selftest": "selftest",
    "demo": "demo",
    "sandbox": "demo",
}
GROUPS = ("hold", "review", "audit", "tenant")


def application(typed: str = "") -> typer.Typer:
    """If `typed` names a command, with that one alone: loading the others would double its start."""
    # A traceback's local variables could show memory text.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Keeps Amazon Bedrock AgentCore Memory healthy.")(lambda: None)
    names = [typed] if typed in COMMANDS or typed in GROUPS else [*COMMANDS, *GROUPS]
    for name in names:
        module = import_module(f"{__package__}.{COMMANDS.get(name, name)}")
        if name in GROUPS:
            app.add_typer(module.app, name=name)
        else:
            app.command()(getattr(module, name))
    return app
