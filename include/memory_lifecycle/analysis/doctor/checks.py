"""Every check, in the order in which to fix them."""

import pkgutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import compress

import botocore.session

from memory_lifecycle.analysis.doctor import memory as memories
from memory_lifecycle.analysis.doctor import models, storage
from memory_lifecycle.analysis.doctor.exam import Exam, sit
from memory_lifecycle.analysis.doctor.finding import Finding, Result, attempt
from memory_lifecycle.analysis.doctor.storage import usage_log
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.config.fleet import member_name
from memory_lifecycle.config.models import PROFILE
from memory_lifecycle.consolidation.opinions import NO_MODELS, Models
from memory_lifecycle.deployment import Deployment, by_environment
from memory_lifecycle.errors import AwsError, LifecycleError
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.policy.probes import ask_all
from memory_lifecycle.policy.scorers import BUILT_IN
from memory_lifecycle.rules import plural, some_of
from memory_lifecycle.usage.sources import routes

SIGN_IN = "Set AWS_PROFILE or the key variables, or sign in again."
FIX_LAKE = "Check `lake`, and allow s3:ListBucket, s3:GetObject and kms:Decrypt; restore what is missing or damaged."
FIX_TRAIL = "Point `trails` at the folder that holds AWSLogs/, and allow s3:ListBucket on it to the role that reads it."
FIX_MEMORY = "Check `memory_id`, the region and the account, and allow bedrock-agentcore:GetMemory."
FIX_LISTING = "Allow bedrock-agentcore:ListMemoryRecords on the whole memory."
FIX_PROBES = "Check the file that `probes` names, and allow bedrock-agentcore:RetrieveMemoryRecords."
FIX_MODEL = "Check the id, the region and the account's access, and allow bedrock:InvokeModel on profile and model."
FIX_LIFECYCLE = "Check that the model still exists in this region, and allow bedrock:GetFoundationModel."
FIX_CUSTOMERS = "Fix what their own checks find, or the cause on their pages; then run a night."
MAX_FAILED = 10  # of a fleet's customers, to check one by one
FIX = "Check the region and the account, and allow bedrock-agentcore:ListMemoryRecords, or ListMemories."


def check_up(deployment: Deployment, tenant: str | None, exam: bool) -> tuple[list[Finding], dict[str, Exam]]:
    """Of one tenant or fleet, or of all. With `exam`, also the models' papers, by their tenants."""
    tenants, of_fleets = to_examine(
        deployment, [*deployment.config.tenants, *deployment.config.fleets] if tenant is None else [tenant]
    )
    findings, sat = [*_examine(deployment, tenants), *of_fleets], list(_sit_exams(deployment, tenants)) if exam else []
    return findings + [finding for finding, _ in sat], {finding.subject: paper for finding, paper in sat if paper}


def _examine(deployment: Deployment, tenants: Mapping[str, Tenant]) -> Iterator[Finding]:
    config = deployment.config
    if deployment.connections is by_environment:
        yield attempt("credentials", "boto3", _credentials, SIGN_IN)
    yield attempt("lake", config.lake, partial(storage.lake, deployment), FIX_LAKE)
    trails, trails_of = dict[tuple[str, object], storage.RecentTrail](), defaultdict(list)
    for name, tenant in tenants.items():
        for route in routes(deployment, [tenant]):
            trail = trails.setdefault((route.trail.name, route.folder), storage.RecentTrail(route))
            trail.wanted.add(tenant.memory_id)
            trails_of[name].append(trail)
    for (location, _), trail in trails.items():
        yield attempt("trail", location, trail.read, FIX_TRAIL)
    memory_ids = {tenant.memory_id for tenant in tenants.values()}
    for location in config.usage_logs:
        look = partial(usage_log, location, deployment.folder(location), memory_ids)
        yield attempt("usage log", location, look, "Check `usage_logs`, and allow s3:ListBucket on it.")

    seen = set[str]()
    for name, tenant in tenants.items():
        memory = deployment.memory(tenant)
        if tenant.scorer not in BUILT_IN:
            yield attempt("scorer", name, partial(_scorer, tenant), "Put its module on the Python path, beside dags/.")
        yield from _memory(config, name, memory, is_first=tenant.memory_id not in seen)
        seen.add(tenant.memory_id)
        yield Finding("events", name, *storage.events(trails_of[name], tenant.memory_id))
        yield attempt("history", name, partial(storage.history, deployment, name, tenant), FIX_LAKE)
        if tenant.probes:
            yield attempt("probes", name, partial(_probes, deployment, name, memory), FIX_PROBES)
        if tenant.consolidation.enabled:
            yield from _models(name, Bedrock(memory.aws, tenant.consolidation))


def _sit_exams(deployment: Deployment, tenants: Mapping[str, Tenant]) -> Iterator[tuple[Finding, Exam | None]]:
    """Tenants whose questions and models are the same sit it once."""
    sharing = defaultdict(list)
    for name, tenant in tenants.items():
        if tenant.consolidation.enabled:
            sharing[tenant.consolidation, tenant.models_name_junk, tenant.region_name].append(name)
        else:
            yield Finding("exam", name, "skipped", "consolidation is off", None), None
    for alike in sharing.values():
        tenant, subject = tenants[alike[0]], ", ".join(alike)
        try:
            aws = deployment.memory(tenant).aws
            exam = sit(
                Models.of(Bedrock(aws, tenant.consolidation), tenant), aws.counts, tenant, deployment.config.prices
            )
        except LifecycleError as error:
            yield Finding("exam", subject, "failed", str(error), FIX_MODEL), None
        else:
            yield Finding("exam", subject, *exam.result), exam


def _credentials() -> Result:
    """That AWS accepts them shows in the checks that follow."""
    if not (credentials := botocore.session.get_session().get_credentials()):
        return Result("failed", "none were found", SIGN_IN)
    credentials.get_frozen_credentials()  # an expired sign-in fails here
    return Result("ok", f"from {credentials.method}")


def _scorer(tenant: Tenant) -> Result:
    if not callable(pkgutil.resolve_name(tenant.scorer)):
        return Result("failed", f"{tenant.scorer} is not a function", "Name one that takes a DataFrame.")
    return Result("ok", f"{tenant.scorer} can be imported")


def _probes(deployment: Deployment, name: str, memory: Memory) -> Result:
    answers = ask_all(deployment.tenant(name)[0], memory)
    if failing := [str(answer.number) for answer in answers if not answer.matches]:
        detail = (
            f"{len(failing)} of {len(answers)} do not get their text, and so guard nothing: {', '.join(failing[:10])}"
        )
        return Result("warning", detail, "Correct them, or raise their `top_k`.")
    if not answers:
        return Result("warning", "the file has no probe for this tenant", "Add one, or remove `probes`.")
    return Result("ok", f"each of {len(answers)} gets its text")


def _memory(config: Config, name: str, memory: Memory, is_first: bool) -> Iterator[Finding]:
    """`is_first` among the tenants of that memory."""
    described = attempt("memory", name, partial(memories.status, memory), FIX_MEMORY)
    yield described
    checks = [
        ("strategies", partial(memories.strategies, memory), FIX_MEMORY),
        ("native ttl", partial(memories.native_ttl, memory), FIX_MEMORY),
        ("templates", partial(memories.templates, memory), FIX_LISTING),
    ]
    if is_first:
        checks.append(("ownership", partial(memories.ownership, memory, config), FIX_LISTING))
    for check, look, fix in checks:
        if described.status == "ok":
            yield attempt(check, name, look, fix)
        else:
            yield Finding(check, name, "skipped", "needs the memory", None)


def _models(name: str, bedrock: Bedrock) -> Iterator[Finding]:
    settings = bedrock.settings
    try:
        first, second = [*bedrock.model_ids, None, None][:2]
    except AwsError as error:
        yield Finding("model", name, "failed", str(error), FIX_MODEL)
        return
    if not first:
        yield Finding("model", name, "warning", NO_MODELS, "Name `model_id` and `verify_model_id`.")
    for check, model_id, call in (
        ("model", first, partial(models.answers, is_structured=settings.structured_output)),
        ("second model", second, partial(models.answers, is_structured=settings.verify_structured_output)),
        ("embeddings", settings.embedding_model_id, models.embeds),
    ):
        if model_id:
            yield attempt(check, name, partial(call, bedrock, model_id), FIX_MODEL)
            if profile := PROFILE.match(model_id.rpartition("/")[2]):
                yield attempt(f"{check} region", name, partial(models.region, bedrock.aws, profile), FIX_MODEL)
            yield attempt(f"{check} access", name, partial(models.availability, bedrock.aws, model_id), FIX_MODEL)
            yield attempt(f"{check} lifecycle", name, partial(models.lifecycle, bedrock.aws, model_id), FIX_LIFECYCLE)


def to_examine(deployment: Deployment, names: list[str]) -> tuple[dict[str, Tenant], list[Finding]]:
    """For a fleet: the customers whose last night failed, each with an override, and the first without."""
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
    present, due = [member for member in members if member in found], list(filter(registry.has_nights, members))
    failed = list(compress(due, in_parallel(partial(_has_failed, registry), due, 16)))
    plain = [member for member in present if member not in overridden][:1]
    standing = list(dict.fromkeys([*failed[:MAX_FAILED], *(m for m in present if m in overridden), *plain]))
    sample |= {member: registry.settings(member) for member in standing}
    if problems := list(filter(None, map(registry.disagreement, members))):
        detail = f"{len(problems):,} of {len(members):,} customers are refused. The first: {problems[0]}"
        return Result("failed", detail, f"Run that command, or `memory-lifecycle tenant move {name}` for all.")
    if failed:
        return Result("failed", f"the last night failed for {some_of(failed, MAX_FAILED)}", FIX_CUSTOMERS)
    if not present:
        return Result("warning", "it has no customer", "Check its `namespaces`, or its `memory_names`.")
    if unknown := [member for member in overridden if member not in members]:
        return Result("warning", f"overrides name no customer: {', '.join(unknown)}", "Check their spelling.")
    return Result("ok", f"{plural(len(present), 'customer')}, of which these were checked: {', '.join(standing)}")


def _has_failed(registry: Registry, member: str) -> bool:
    last = next(Tables(registry, member).runs.backwards(), None)
    return bool(last and last.outcome == "failed")
