"""All that a step works with, for one tenant."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.clients import Aws, Connect, from_environment
from memory_lifecycle.aws.events import Events
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Config
from memory_lifecycle.lake.archive import Archive
from memory_lifecycle.lake.audit import Actions, Runs
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.folder import Folder, OpenS3, default_s3
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.lease import leased
from memory_lifecycle.lake.policies import Policies
from memory_lifecycle.lake.registers import Answer, Approval, Erasure, Hold, Register
from memory_lifecycle.lake.rows import Action
from memory_lifecycle.steps.context.run import Run


class Workspace:
    """Clients come from boto3's usual sources unless `connect` and `open_s3` supply others."""

    def __init__(
        self, config: Config, name: str, connect: Connect | None = None, open_s3: OpenS3 = default_s3, tasks: int = 1
    ) -> None:
        self.config, self.name, self.tenant = config, name, config.tenant(name)
        self._clients = connect, open_s3, tasks
        self.aws = Aws(connect or from_environment(self.tenant.region_name), config.rates, tasks)
        self.memory = Memory(self.aws, self.tenant)
        self.events = Events(self.aws, self.tenant.memory_id)
        self.bedrock = Bedrock(self.aws, self.tenant.consolidation)
        self.lake = lake = Lake.open(Folder.at(config.lake, open_s3))
        self.actions = Actions(lake, name)
        self.runs = Runs(lake, name)
        self.archive = Archive(lake, name, self.tenant.archive)
        self.policies = Policies(lake, name)
        self.holds = Register(lake, name, Hold)
        self.answers = Register(lake, name, Answer)
        self.approvals = Register(lake, name, Approval)
        self.erasures = Register(lake, name, Erasure)

    def neighbours(self) -> list["Workspace"]:
        """The other tenants of the same memory, reached with this one's credentials."""
        sharing = [name for name, other in self.config.tenants.items() if other.memory_id == self.tenant.memory_id]
        return [Workspace(self.config, name, *self._clients) for name in sharing if name != self.name]

    def catalog(self) -> Catalog:
        return Catalog(self.lake, self.name)

    def private(self, name: str) -> Folder:
        return self.lake.private(name, self.name)

    def lease(self) -> AbstractContextManager[Callable[[], None]]:
        return leased(self.lake.root, f"tenant={self.name}")

    def erasing(self) -> AbstractContextManager[Callable[[], None]]:
        """Lets an erasure delete without waiting for the tenant's lease. Whoever needs both takes that one first."""
        return leased(self.lake.root, f"erasing-tenant={self.name}")

    def action(
        self, run: Run, action: str, status: str, reason: str, record_id: str | None = None, **more: Any
    ) -> Action:
        """An audit row, not yet written."""
        given: dict[str, Any] = {
            "run_id": run.id,
            "policy_version": self.tenant.policy_version,
            "operator": run.operator,
            "at": clock.now(),
        }
        return Action(record_id=record_id, action=action, status=status, reason=reason, **(given | more))
