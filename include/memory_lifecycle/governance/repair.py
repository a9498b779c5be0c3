"""Mends the files of the lake that hold the truth, as far as the others can tell what they said.

What can be derived is made anew by whoever next needs it, and so is not here.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from msgspec import Struct

from memory_lifecycle.config.fleet import fleet_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import DamagedError, LifecycleError, UsageError, describe
from memory_lifecycle.governance.faults import Fault, Inspection, is_damaged
from memory_lifecycle.lake.layout import FORMAT, FORMAT_FILE, Lake
from memory_lifecycle.lake.registry import FILE, SPARE, Registration, Registry
from memory_lifecycle.model.run import Run
from memory_lifecycle.usage.history import History, describe_loss
from memory_lifecycle.usage.ledger import Ledger


class Repair(Struct, frozen=True):
    tenant: str | None  # None for what all tenants share
    file: str
    status: str  # to_mend, mended, or left for a person
    note: str


def repair(deployment: Deployment, run: Run, only: str | None, confirm: bool) -> list[Repair]:
    """Of one tenant or fleet, or of all. Without `confirm`, a preview, which ends where it could not read on."""
    if confirm:
        run.require_live()
    repairs = list(_treat(None, _shared_faults(deployment), confirm))
    try:
        names = _tenants(deployment := deployment.reopened(), only)
        deployment.lake.keyed("")  # needs the secret
    except DamagedError:
        return repairs
    for name in names:
        try:
            repairs += _repair_tenant(deployment.reopened() if confirm else deployment, run, name, confirm)
        except (LifecycleError, OSError) as error:
            if name == only and isinstance(error, UsageError):
                raise
            repairs.append(Repair(name, "", "left", describe(error)))
    return repairs


def _treat(tenant: str | None, faults: Iterator[Fault], confirm: bool) -> Iterator[Repair]:
    """Each is mended before the next is looked for, since that may need it."""
    for fault in faults:
        if fault.mend and confirm:
            fault.mend()
        status = ("mended" if confirm else "to_mend") if fault.mend else "left"
        yield Repair(tenant, fault.file, status, fault.note)


def _shared_faults(deployment: Deployment) -> Iterator[Fault]:
    root = deployment.folder(deployment.config.lake)
    if is_damaged(lambda: Lake.open(root)):
        yield Fault(root.url(FORMAT_FILE), "written again", partial(root.write, FORMAT_FILE, FORMAT))
    lake = Lake(replace(root, private=root.full("private")))
    if is_damaged(lambda: Registry(lake, deployment.config)):
        if is_damaged(spare := partial(root.load, SPARE, dict[str, Registration])) or not spare():
            note = "made from the tenants' settings; a rename or a move must then be told again"
            yield Fault(root.url(FILE), note, partial(lake.root.save, FILE, {}))
        else:
            yield Fault(root.url(FILE), "put back from its spare copy", partial(lake.root.save, FILE, spare()))
    if lake.missing_witness:
        note = (
            "the lake was set back: first place again the holds since, then accept it, then repeat the erasures since"
        )
        yield Fault(root.url(), note, lake.accept_setback)
    if damaged := History(lake, Ledger(lake)).damaged:
        yield Fault(root.url("access"), describe_loss(damaged, "nothing is pruned by score"))


def _tenants(deployment: Deployment, only: str | None) -> list[str]:
    """Those too of which only the archive is left."""
    registry = deployment.registry
    unknown = set(deployment.lake.tenants_in("archive")) - {own.id for own in registry.tenants.values()}
    names = list(dict.fromkeys([*registry.tenants, *registry.departed, *sorted(unknown)]))
    if only is None:
        return names
    return [name for name in names if fleet_name(name) == only] if only in deployment.config.fleets else [only]


def _repair_tenant(deployment: Deployment, run: Run, name: str, confirm: bool) -> Iterator[Repair]:
    if (
        (fleet := deployment.config.fleet_of(name))
        and fleet.memory_id
        and name in deployment.lake.tenants_in("archive")
    ):
        deployment.registry.take_note({name: fleet.memory_id})  # the store may show no record of it
        tables = deployment.tables(name)
        memory = deployment.memory(tables.settings)
    else:
        tables, memory = deployment.tenant(name)
    with ExitStack() as stack:
        if confirm:
            stack.enter_context(tables.leases.tenant())
            stack.enter_context(tables.leases.erasing())
        stack.enter_context(tables.damage.tolerated())
        yield from _treat(name, Inspection(tables, memory, run, confirm).faults(), confirm)
