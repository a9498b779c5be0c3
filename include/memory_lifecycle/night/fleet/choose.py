"""Holds all of a fleet's plans together against its limit, before any of them is carried out."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping

from memory_lifecycle.config import Fleet
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.run import Run, Spend
from memory_lifecycle.night.fleet.folder import Allotment, Demand, FleetFolder, Roster, by_lot
from memory_lifecycle.night.plan import FleetLimitError, how_to_approve
from memory_lifecycle.policy.limits import A_FEW, fleet_ceiling
from memory_lifecycle.rules import applying

log = logging.getLogger(__name__)

MAX_DISTRUSTING = 3  # customers. One can have records that sway the models, but these show a fault of the models.


def choose(deployment: Deployment, name: str, run: Run) -> str:
    folder, fleet = FleetFolder(deployment.lake, name, run), deployment.config.fleets[name]
    roster = folder.roster()
    outcomes = folder.outcomes(roster, "score")
    scored = {member: outcome.demand for member, outcome in outcomes.items() if outcome.demand}
    acting = {member: demand for member, demand in scored.items() if demand.acts}
    waiting = {member: demand for member, demand in scored.items() if outcomes[member].waits}
    total = _Total(fleet, acting.values())
    if total.is_approved_by(approved := run.approve or 0):
        choice, room = Allotment(roster.as_of, approvals=_backlogs(acting)), total.left + approved - total.backlog
    else:
        choice, room = _unapproved(name, roster, total, _Total(fleet, scored.values())), total.left - total.allowed
    to_pack = sum(demand.packing for demand in acting.values())
    extra = Counter(_for_consolidation(acting, room - min(to_pack, room // 2)))
    extra.update(_for_packing(acting, room - extra.total(), run))
    choice.allowances.update({member: demand.removals + extra[member] for member, demand in waiting.items()})
    if (distrusting := sum(demand.distrusts_models for demand in scored.values())) >= MAX_DISTRUSTING:
        choice.remarks.append(
            f"no model is asked for any customer while those of {distrusting:,} are stopped; "
            "see `memory-lifecycle review list`"
        )
    else:
        choice.budgets.extend(_budgets(fleet, roster, waiting))
    folder.put(choice)
    if choice.refusal:
        raise FleetLimitError(choice.refusal)
    log.info("%s choose: %s", name, line := f"{len(waiting):,} customers have work; {total}")
    return line


def _backlogs(demands: Mapping[str, Demand]) -> dict[str, int]:
    return {member: backlog for member, demand in demands.items() if (backlog := demand.removals + demand.early_copies)}


def _unapproved(name: str, roster: Roster, total: "_Total", with_shadows: "_Total") -> Allotment:
    advice = how_to_approve(name, total.backlog)
    if total.is_over:
        return Allotment(roster.as_of, refusal=f"{total}. Nothing was changed. {advice}")
    remarks = {
        f"{total.stopping:,} customers are over their own limits, and {total}. {advice}": total.stopping > 1,
        f"outside shadow mode this night would stop: {with_shadows}": with_shadows.is_over,
    }
    return Allotment(roster.as_of, remarks=applying(remarks)[:1])


class _Total:
    """A plan that its own limit will stop counts up to that limit: it is a sign of a bad policy, not a veto."""

    def __init__(self, fleet: Fleet, demands: Collection[Demand]) -> None:
        self.records, self.spent = sum(d.records for d in demands), sum(d.spent for d in demands)
        self.removals, self.allowed = sum(d.removals for d in demands), sum(d.allowed for d in demands)
        self.early_copies = sum(d.early_copies for d in demands)
        self.limit, self.backlog = fleet_ceiling(fleet, self.records), self.removals + self.early_copies
        self.left, self.stopping = self.limit - self.spent, sum(bool(d.needed) for d in demands)
        self.is_over = self.allowed > max(0, self.left)
        beyond = min(self.removals, self.removals - self.left)
        self.needed = max(beyond + self.early_copies, sum(d.needed for d in demands))

    def is_approved_by(self, number: int) -> bool:
        """Copies go early only if the number shows that the person was told of them."""
        return bool(self.needed) and number >= (self.backlog if self.early_copies else self.needed)

    def __str__(self) -> str:
        words = f"the fleet's plan removes {self.removals:,} of {self.records:,} records"
        if self.early_copies:
            words += f" and destroys {self.early_copies:,} archive copies early"
        words += f", {'over' if self.is_over else 'with'} a limit of {self.limit:,}"
        return f"{words}, of which this run has used {self.spent:,}" if self.spent else words


def _for_consolidation(demands: Mapping[str, Demand], room: int) -> dict[str, int]:
    """What the plans leave of the limit, by how much each has to compare. Who gets none has more tomorrow."""
    shares, left, fresh = dict[str, int](), max(0, room), sum(demand.compare for demand in demands.values())
    for member, demand in sorted(demands.items(), key=lambda item: -item[1].compare):
        if demand.compare:
            shares[member] = min(left, max(min(A_FEW, 2 * demand.compare), left * demand.compare // fresh))
            left, fresh = left - shares[member], fresh - demand.compare
    return shares


def _for_packing(demands: Mapping[str, Demand], room: int, run: Run) -> dict[str, int]:
    """Each gets all that it asks for while there is room, since a share could be smaller than one pack."""
    shares, left = dict[str, int](), max(0, room)
    for member in by_lot(run, demands):
        shares[member] = min(left, demands[member].packing)
        left -= shares[member]
    return shares


def _budgets(fleet: Fleet, roster: Roster, demands: Mapping[str, Demand]) -> list[Spend]:
    """For each shard, by how much it has to compare. A share for each customer could be too small for one call."""
    limits = fleet.fleet_limits
    whole = Spend(limits.max_calls, limits.max_tokens, limits.max_embeddings)
    fresh = [sum(demands[m].compare for m in roster.share(shard) if m in demands) for shard in range(roster.shards)]
    return [Spend(*(amount * own // max(1, sum(fresh)) for amount in whole)) for own in fresh]
