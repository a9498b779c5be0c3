"""One tenant's line in the registry, and the leases under which it is written to."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from msgspec.structs import replace

from memory_lifecycle.config import Tenant
from memory_lifecycle.config.fleet import fleet_name
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.memo import Memos
from memory_lifecycle.lake.registers import Policies
from memory_lifecycle.lake.registry import Registration, Registry


class Enrolment:
    def __init__(self, registry: Registry, name: str, settings: Tenant) -> None:
        self.registry, self.name, self._settings = registry, name, settings
        self.opened = self.registration

    @property
    def registration(self) -> Registration:
        return self.registry.tenants.get(self.name) or Registration.first(self.name, self._settings)

    def wanted(self, **accepted: Any) -> Registration:
        """A shorter recovery window counts only once it is accepted."""
        days = max(self._settings.archive_days, self.registration.archive_days)
        now = {"policy_version": self._settings.policy_version, "archive_days": days, "is_resting": False}
        return replace(self.registration, **now | accepted)

    @property
    def is_due(self) -> bool:
        return self.registry.stored.get(self.name) != self.wanted()

    def keep_settings(self) -> None:
        Policies(self.registry.lake.private("policies", self.opened.id)).keep(self._settings)

    def update(self, check: bool = True, **accepted: Any) -> None:
        def checked() -> dict[str, Registration | None]:
            if check:
                self.registry.require_agreement(self.name)
            self.require_unmoved()
            return {self.name: self.wanted(**accepted)}

        if self.registry.stored.get(self.name) != self.wanted(**accepted):
            self.keep_settings()
            self.registry.update(checked)

    def accept(self, version: str | None) -> None:
        """A fleet notes many at once. One that a kill loses is only held to the limit for new settings again."""
        if self.registry.deferred is None:
            self.update(accepted_version=version)
        elif version != self.registration.accepted_version:
            self.registry.deferred[self.name] = self.opened.scope, version

    def track_holds(self, placed: Collection[str] = (), ended: Collection[str] = ()) -> None:
        def tracked() -> Registration:
            self.require_unmoved()
            return replace(self.registration, holds=sorted({*self.registration.holds, *placed}.difference(ended)))

        if tracked() != self.registration:
            self.registry.update(lambda: {self.name: tracked()})

    def require_unmoved(self) -> None:
        alike = (found for found in self.registry.tenants.values() if found.id == self.opened.id)
        now = self.registry.tenants.get(self.name) or next(alike, self.opened)
        if (now.names, now.scope) != (self.opened.names, self.opened.scope):
            raise RefusedError(f"tenant {self.name} was renamed or moved after this run began")


def listing_lease(lake: Lake, fleet: str) -> AbstractContextManager[None]:
    return lake.root.leased(f"listing-fleet={fleet}")


class Leases:
    """Taking one again inside its block is free."""

    def __init__(self, enrolment: Enrolment, memos: Memos) -> None:
        self._enrolment, self._registry, self._memos = enrolment, enrolment.registry, memos
        self._held: list[str] = []

    @property
    def has_tenant(self) -> bool:
        return "tenant" in self._held

    def tenant(self) -> AbstractContextManager[None]:
        return self._leased("tenant")

    def erasing(self) -> AbstractContextManager[None]:
        """Lets an erasure delete without waiting for the tenant's lease. Whoever needs both takes that one first."""
        return self._leased("erasing-tenant")

    def night(self) -> AbstractContextManager[None]:
        """Held by a process that takes all of a night's steps."""
        return self._leased("night-tenant")

    def await_listing(self) -> None:
        """Before a search or a scrub. A fleet's listing that is under way may yet store what has just been deleted."""
        if self._registry.config.fleet_of(name := self._enrolment.name):
            with listing_lease(self._registry.lake, fleet_name(name)):
                pass

    @contextmanager
    def _leased(self, name: str) -> Iterator[None]:
        with ExitStack() as stack:
            if name not in self._held:
                stack.enter_context(self._registry.lake.root.leased(f"{name}={self._enrolment.opened.id}"))
                if not self.has_tenant:  # which a rename or a move needs too
                    self._registry.reload()
                    self._enrolment.require_unmoved()
                self._memos.forget_open()
                self._held.append(name)
                stack.callback(self._held.remove, name)
            yield
