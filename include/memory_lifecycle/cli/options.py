"""The options that commands share."""

import getpass
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from memory_lifecycle.config import load_config
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace

ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="Default: $MEMORY_LIFECYCLE_CONFIG, then include/config.yaml.")
]
TenantName = Annotated[str, typer.Option("--tenant", help="A tenant's name in the config.")]
AnyTenant = Annotated[str | None, typer.Option("--tenant", help="One tenant. Default: all.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. Without this, a preview.")]
Operator = Annotated[str | None, typer.Option("--operator", help="Your name in the audit. Default: your login.")]


def day_option(name: str, description: str) -> Any:
    def parse(text: str) -> date:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise typer.BadParameter(f"{text!r} is not a date as YYYY-MM-DD") from None

    return typer.Option(name, parser=parse, metavar="DATE", help=description)


def require_order(first: date, last: date) -> None:
    if first > last:
        raise typer.BadParameter(f"--from {first} is after --to {last}")


def workspace(config: Path | None, tenant: str) -> Workspace:
    return Workspace(load_config(config), tenant)


def workspaces(config: Path | None, tenant: str | None) -> list[Workspace]:
    settings = load_config(config)
    return [Workspace(settings, name) for name in ([tenant] if tenant is not None else settings.tenants)]


def by_hand(purpose: str, operator: str | None) -> Run:
    return Run.by_hand(purpose, operator or getpass.getuser())
