"""Holds all of a fleet's plans together against its limit, before any of them is carried out."""

import logging
from collections.abc import Collection, Mapping

from memory_lifecycle.config import Fleet
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.run import Run, Spend
from memory_lifecycle.night.fleet.folder import Choice, Demand, FleetFolder, Roster
from memory_lifecycle.night.plan import OverLimitError, how_to_approve
from memory_lifecycle.policy.limits import A_FEW, fleet_ceiling

log = logging.getLogger(__name__)

MAX_DISTRUSTING = 3  # customers. One can have records that sway the models, but these show a fault of the models.


def choose(deployment: Deployment, name: str, run: Run) -> str:
    folder, fleet = FleetFolder(deployment.lake, name, run), deployment.config.fleets[name]
    roster = folder.roster()
    outcomes = folder.outcomes(roster, "score")
    scored = {member: outcome.demand for member, outcome in outcomes.items() if outcome.demand}
    demands = {member: demand for member, demand in scored.items() if demand.acts}
    total = _Total(fleet, demands.values())

    # Copies go early only if the number shows that the person was told of them.
    is_approved = bool(total.needed) and (run.approve or 0) >= (total.backlog if total.early_copies else total.needed)
    refusal = remark = None
    if not is_approved and total.is_over:
        refusal = f"{total}. Nothing was changed. {how_to_approve(name, total.backlog)}"
    elif not is_approved and (stopping := sum(bool(demand.needed) for demand in demands.values())) > 1:
        remark = f"{stopping:,} customers are over their own limits, and {total}. {how_to_approve(name, total.backlog)}"
    elif (everyone := _Total(fleet, scored.values())).is_over and not is_approved:
        remark = f"outside shadow mode this night would stop: {everyone}"

    room = total.limit - total.spent + ((run.approve or 0) - total.backlog if is_approved else -total.allowed)
    extra = _for_consolidation(demands, room)
    allowances = {member: scored[member].removals + extra.get(member, 0) for member in scored if outcomes[member].waits}
    backlogs = {member: demand.removals + demand.early_copies for member, demand in demands.items()}
    approvals = {member: backlog for member, backlog in backlogs.items() if backlog and is_approved}
    remarks, budgets = list(filter(None, [remark])), _budgets(fleet, roster, {m: scored[m] for m in allowances})
    if (distrusting := sum(demand.distrusts_models for demand in scored.values())) >= MAX_DISTRUSTING:
        remarks.append(
            f"no model is asked for any customer while those of {distrusting:,} are stopped; see `review list`"
        )
        budgets = []
    folder.put(Choice(roster.as_of, refusal, allowances, approvals, remarks, budgets))
    if refusal:
        raise OverLimitError(refusal)
    log.info("%s choose: %s", name, line := f"{len(allowances):,} customers have work; {total}")
    return line


class _Total:
    """A plan that its own limit will stop counts up to that limit: it is a sign of a bad policy, not a veto."""

    def __init__(self, fleet: Fleet, demands: Collection[Demand]) -> None:
        self.records, self.spent = sum(d.records for d in demands), sum(d.spent for d in demands)
        self.removals, self.allowed = sum(d.removals for d in demands), sum(d.allowed for d in demands)
        self.early_copies = sum(d.early_copies for d in demands)
        self.limit, self.backlog = fleet_ceiling(fleet, self.records), self.removals + self.early_copies
        self.is_over = self.allowed > max(0, self.limit - self.spent)
        beyond = min(self.removals, self.removals + self.spent - self.limit)
        self.needed = max(beyond + self.early_copies, sum(d.needed for d in demands))

    def __str__(self) -> str:
        return (
            f"the fleet's plan removes {self.removals:,} of {self.records:,} records"
            + f" and destroys {self.early_copies:,} archive copies early" * bool(self.early_copies)
            + f", {'over' if self.is_over else 'with'} a limit of {self.limit:,}"
            + f", of which this run has used {self.spent:,}" * bool(self.spent)
        )


def _for_consolidation(demands: Mapping[str, Demand], room: int) -> dict[str, int]:
    """What the plans leave of the limit, by how much each has to compare. Who gets none has more tomorrow."""
    shares, left, fresh = dict[str, int](), max(0, room), sum(demand.compare for demand in demands.values())
    for member, demand in sorted(demands.items(), key=lambda item: -item[1].compare):
        if demand.compare:
            shares[member] = min(left, max(min(A_FEW, 2 * demand.compare), left * demand.compare // fresh))
            left, fresh = left - shares[member], fresh - demand.compare
    return shares


def _budgets(fleet: Fleet, roster: Roster, demands: Mapping[str, Demand]) -> list[Spend]:
    """For each shard, by how much it has to compare. A share for each customer could be too small for one call."""
    limits = fleet.fleet_limits
    whole = Spend(limits.max_calls, limits.max_tokens, limits.max_embeddings)
    fresh = [sum(demands[m].compare for m in roster.share(shard) if m in demands) for shard in range(roster.shards)]
    return [Spend(*(amount * own // max(1, sum(fresh)) for amount in whole)) for own in fresh]
