"""The check of a fleet as a whole, and the few of its members that stand for it in the others."""

from functools import partial

from memory_lifecycle.analysis.doctor.finding import Finding, Result, attempt
from memory_lifecycle.config import Tenant
from memory_lifecycle.config.fleet import member_name
from memory_lifecycle.deployment import Deployment

FIX = "Check the region and the account, and allow bedrock-agentcore:ListMemoryRecords, or ListMemories."


def to_examine(deployment: Deployment, names: list[str]) -> tuple[dict[str, Tenant], list[Finding]]:
    """For a fleet: each customer with an override, and the first without."""
    tenants, findings = dict[str, Tenant](), list[Finding]()
    for name in names:
        if name in deployment.config.fleets:
            findings.append(attempt("fleet", name, partial(_fleet, deployment, name, tenants), FIX))
        elif deployment.config.fleet_of(name):
            tenants[name] = deployment.tenant(name)[0].settings
        else:
            tenants[name] = deployment.config.tenant(name)
    return tenants, findings


def _fleet(deployment: Deployment, name: str, sample: dict[str, Tenant]) -> Result:
    fleet, registry = deployment.config.fleets[name], deployment.registry
    registry.take_note(found := deployment.customers(name))
    members, overridden = registry.members(name), [member_name(name, customer) for customer in fleet.overrides]
    present = [member for member in members if member in found]
    standing = [*(m for m in present if m in overridden), *[m for m in present if m not in overridden][:1]]
    sample |= {member: registry.settings(member) for member in standing}
    if problems := list(filter(None, map(registry.disagreement, members))):
        detail = f"{len(problems):,} of {len(members):,} customers are refused. The first: {problems[0]}"
        return Result("failed", detail, f"Run that command, or `memory-lifecycle tenant move {name}` for all.")
    if not present:
        return Result("warning", "it has no customer", "Check its `namespaces`, or its `memory_names`.")
    if unknown := [member for member in overridden if member not in members]:
        return Result("warning", f"overrides name no customer: {', '.join(unknown)}", "Check their spelling.")
    return Result("ok", f"{len(present):,} customers; checked further: {', '.join(standing)}")
