"""The options that commands share."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import ValidationError

from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Rates, Tenant
from memory_lifecycle.config.fleet import fleet_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run

T = TypeVar("T")
ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="Default: $MEMORY_LIFECYCLE_CONFIG, then include/config.yaml.")
]
TenantName = Annotated[str, typer.Option("--tenant", help="A tenant's name: as in the config, or FLEET.CUSTOMER.")]
AnyTenant = Annotated[str | None, typer.Option("--tenant", help="One tenant, or one fleet. Default: all.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do it. Without this, a preview.")]
Region = Annotated[str | None, typer.Option("--region", help="Default: that of the ARN, then boto3's own.")]
Operator = Annotated[str | None, typer.Option("--operator", help="Your name in the audit. Default: your login.")]


def day_option(name: str, description: str) -> Any:
    def parse(text: str) -> date:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise typer.BadParameter(f"{text!r} is not a date as YYYY-MM-DD") from None

    return typer.Option(name, parser=parse, metavar="DATE", help=description)


def one(option: str, given: list[str] | None) -> str | None:
    """Typer would keep the last of several, and the others would seem to have been dealt with."""
    if given and len(set(given)) > 1:
        raise typer.BadParameter(f"give {option} once")
    return given[0] if given else None


def require_order(first: date, last: date) -> None:
    if first > last:
        raise typer.BadParameter(f"--from {first} is after --to {last}")


def lone_memory(memory_id: str, region: str | None) -> Memory:
    """For the commands that need no config."""
    try:
        settings = Tenant(memory_id=memory_id, region_name=region)
    except ValidationError:
        raise UsageError(
            f"{memory_id!r} is not a memory's id, such as support-AbCdEf1234, or its ARN; `scan` alone lists them"
        ) from None
    if region and settings.region_name != region:
        raise UsageError(f"the ARN's region is {settings.region_name}, and --region says {region}")
    return Memory(Aws(from_environment(settings.region_name), Rates()), settings)


@contextmanager
def each_tenant(config: Path | None, tenant: str | None, read: Callable[[Tables], T]) -> Iterator[dict[str, T]]:
    """Reads one tenant, a fleet's, or all that there are. One that fails costs no other, and is raised last."""
    deployment, found, failures = Deployment.load(config), dict[str, T](), list[str]()
    registry = deployment.registry
    names = [*registry.configured, *registry.departed]
    if tenant is not None:
        names = [name for name in names if fleet_name(name) == tenant] or [tenant]
    for name in names:
        try:
            found[name] = read(deployment.tables(name))
        except (LifecycleError, OSError) as error:
            if name == tenant:
                raise
            failures.append(f"{name} is left out: {error}")
    yield found
    if failures:
        raise LifecycleError("\n".join(failures))


def by_hand(purpose: str, operator: str | None) -> Run:
    return Run.by_hand(purpose, operator or getpass.getuser())
