"""`explain`: a record's life in plain words."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

import typer

from memory_lifecycle.analysis import explain as explaining
from memory_lifecycle.analysis.explain import Life, departure, way_back
from memory_lifecycle.cli.options import AsJson, ConfigFile, TenantName
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.rows import REASONS
from memory_lifecycle.policy.scorers import PUBLISHED


def explain(
    record_id: Annotated[str, typer.Argument()], tenant: TenantName, config: ConfigFile = None, as_json: AsJson = False
) -> None:
    """Tell a record's life: origin, usage, score, decision, actions and what comes next."""
    life = explaining.explain(Deployment.load(config).tenant(tenant)[0], record_id.strip())
    if as_json:
        return print_json(life)
    say(f"{life.record.record_id} ({life.record.kind})", "bold")
    parts = {"Origin": _origin, "Score": _score, "Actions": _actions, "Now": _present}
    for heading, tell in parts.items():
        if lines := list(tell(life)):
            say(f"\n{heading}", "bold")
            say("\n".join(f"  {line}" for line in lines))
    return None


def _origin(life: Life) -> Iterator[str]:
    record = life.record
    yield f"Its content entered memory on {_at(record.origin)}; this id dates from {_at(record.created)}."
    if record.namespace:
        yield f"Its namespace is {record.namespace}."
    for source in life.replaces:
        if source.restored_as == record.record_id:
            yield f"It was {way_back(source)} from {source.record_id}."
        else:
            yield f"It replaces {source.record_id} ({source.gone_reason or 'merged'})."


def _score(life: Life) -> Iterator[str]:
    if life.scores_dropped:
        yield "The scores that nights gave it are no longer kept: see `retention.scores_days`."
    elif not life.score:
        yield "It has not been scored."
    if not (score := life.score):
        return
    yield f"As of {_at(score.as_of)}, in run {score.run_id}, under policy {score.policy_version}:"
    if score.last_accessed_at:
        yield (
            f"{score.access_count:,} accesses, {score.recent_accesses:,} of them in 30 days, the last on "
            f"{_at(score.last_accessed_at)}. A blind search that could have returned it counts."
        )
    else:
        yield "No access was seen."
    if life.scorer not in PUBLISHED:
        yield (
            f"Reads that name it: {score.reads:,}; answers that relied on it: {score.uses:,}; days since its last "
            f"access on which its user's searches passed it over: {score.missed_days:,}."
        )
    for term, value in life.terms.items():
        yield f"  {value + 0:+.3f}  {term}"
    yield f"  {score.score:6.3f}  score by `{life.scorer}`, whose prune band is below {life.threshold:g}"
    yield f"Decision: {score.decision}, because {REASONS[score.reason]} (rule `{score.reason}`)."
    if score.would_prune:
        yield f"Otherwise it would have gone, because {REASONS[score.would_prune]}."


def _actions(life: Life) -> Iterator[str]:
    for action in life.actions:
        detail = f"; {action.detail}" if action.detail else ""
        yield (
            f"{_at(action.at)}: {action.action} ({action.reason}) {action.status}, by {action.operator} "
            f"in run {action.run_id} under policy {action.policy_version}{detail}."
        )


def _present(life: Life) -> Iterator[str]:
    record = life.record
    if record.legal_hold:
        yield "Its `legal_hold` metadata holds it."
    for hold in life.holds:
        ends = f"until {_at(hold.expires)}" if hold.expires else "until released"
        yield f"{hold.id} of {hold.owner} holds it {ends}: {hold.reason}"
    if not record.gone:
        yield from explaining.outlook(life)
        return
    yield f"{departure(record)} on {_at(record.gone)}, because {REASONS[str(record.gone_reason)]}."
    if record.heir:
        yield f"{record.heir} took its place."
    if record.restored_as:
        yield f"It was {way_back(record)} as {record.restored_as}."
    if record.erased:
        yield f"This tenant's copies of it were all erased on {_at(record.erased)}."
    elif life.archive:
        yield f"Its archive copy, kept until {life.recoverable_until}, is in {life.archive}"
    else:
        yield "There is no archive copy."


def _at(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
