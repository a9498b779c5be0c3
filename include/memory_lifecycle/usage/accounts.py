"""Each trail, with the credentials that reach it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memory_lifecycle.aws.clients import Connect, from_environment
from memory_lifecycle.aws.roles import acting_as
from memory_lifecycle.config import Config
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.config.trails import Trail
from memory_lifecycle.lake.folder import Folder, OpenS3, default_s3
from memory_lifecycle.lake.s3 import s3_through

ConnectFor = Callable[[Settings], Connect]  # before the tenant's role is assumed


class Route(NamedTuple):
    trail: Trail
    folder: Folder


def by_environment(settings: Settings) -> Connect:
    return from_environment(settings.region_name)


def routes(
    config: Config,
    tenants: Iterable[Settings | None],
    open_s3: OpenS3 = default_s3,
    connect_for: ConnectFor = by_environment,
) -> list[Route]:
    """A tenant's own trails are read as the tenant. The shared ones, which None stands for, are read as the lake is."""
    found: dict[tuple[str, object], Route] = {}
    for settings in tenants:
        own = settings if settings and settings.trails else None
        for trail in own.trails if own else config.trails:
            who = (own.aws_conn_id, own.role_arn) if own and trail.location.startswith("s3://") else None
            if (trail.name, who) not in found:
                folder = Folder.at(trail.location, _own(own, connect_for) if own else open_s3)
                found[trail.name, who] = Route(trail, folder)
    return list(found.values())


def _own(settings: Settings, connect_for: ConnectFor) -> OpenS3:
    return lambda: s3_through(acting_as(connect_for(settings), settings.role_arn))
