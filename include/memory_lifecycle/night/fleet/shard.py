"""A task's share of a fleet. Each member's failure is its own, and a retry takes only those that have not finished."""

import gc
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Tenant
from memory_lifecycle.config.fleet import customer_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, RefusedError, describe
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import MARGIN, SHARD_TIME, Run, Spend
from memory_lifecycle.night.audit import failure
from memory_lifecycle.night.fleet.folder import FleetFolder, Progress, Stage, Standing, by_lot
from memory_lifecycle.night.fleet.member import Member
from memory_lifecycle.rules import some_of
from memory_lifecycle.usage.accesses import SharedAccesses

log = logging.getLogger(__name__)

SAVE_SECONDS = 15
UNCHECKED = "the fleet's plan was not held against its limit, so nothing was changed; clear the fleet's `choose`"


@dataclass
class _Sibling(Memory):
    """What is true of the whole memory is asked once for all its tenants."""

    known: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def description(self) -> dict[str, Any]:
        if self.exists and "description" not in self.known:
            self.known["description"] = super().description
        return self.known["description"] if self.exists else {}

    def pages(self, method: str, quota: str, **params: Any) -> Iterator[dict[str, Any]]:
        if method not in ("list_actors", "list_sessions"):
            return super().pages(method, quota, **params)
        if (question := (method, *params.values())) not in self.known:
            self.known[question] = list(super().pages(method, quota, **params))
        pages: list[dict[str, Any]] = self.known[question]
        return iter(pages)


class Shard:
    def __init__(self, deployment: Deployment, fleet: str, number: int, run: Run) -> None:
        if fleet not in deployment.config.fleets:
            raise RefusedError(f"the fleet {fleet} has left the config")
        self._fleet, self._number, self._run = fleet, number, run
        self._accounts: dict[object, Aws] = {}
        self._memories: dict[object, dict[object, Any]] = {}
        self._roster = FleetFolder(deployment.lake, fleet, run).roster()
        self._open(deployment)

    def score(self) -> str | None:
        roster, moments, names = self._roster, [self._roster.as_of, clock.now()], self._roster.share(self._number)
        memories = {scope.memory_id for name in names if (scope := self._registry.configured.get(name))}
        accesses = cache(lambda: SharedAccesses(self._registry.lake, memories))

        def work(name: str, member: Member) -> Standing:
            if self._run.is_live and name not in roster.found and not roster.error and member.rest():
                return Standing()
            return member.earlier(roster.as_of) or member.score(moments, accesses)

        return self._each("score", dict.fromkeys(names, self._run), work)

    def act(self, approvals: Mapping[str, int] = {}) -> str | None:
        """`approvals` are those that were given to single members."""
        scored = self._folder.progress(self._roster, "score", self._number).outcomes
        choice = self._folder.choice(self._roster)
        allowances, granted = (choice.allowances, choice.approvals) if choice else ({}, {})
        budget = choice.budgets[self._number] if choice and choice.budgets[self._number :] else Spend()
        run = replace(self._run, budget=budget, until=clock.now() + SHARD_TIME - 2 * MARGIN)
        waiting = by_lot(run, (name for name in scored if scored[name].waits))
        runs = {
            name: replace(run, approve=granted.get(name, approvals.get(name)), allowance=allowances.get(name, 0))
            for name in waiting
        }
        begun = set[str]()

        def work(name: str, member: Member) -> Standing:
            is_resuming = name in begun
            begun.add(name)
            return member.act(choice.refusal if choice and name in allowances else UNCHECKED, is_resuming)

        return self._each("act", runs, work)

    def _each(self, stage: Stage, runs: Mapping[str, Run], work: Callable[[str, Member], Standing]) -> str | None:
        """None if it has no member."""
        if not runs:
            return None
        progress = self._folder.progress(self._roster, stage, self._number)
        outcomes, saved_at = progress.outcomes, -float("inf")

        def is_paused(name: str) -> bool:
            return stage == "act" and outcomes[name].waits

        due = [name for name in runs if name not in outcomes or outcomes[name].stopped or is_paused(name)]
        progress.attempts += 1
        if progress.attempts % 2 == 0:  # a member that kills its worker must not keep the rest waiting every time
            due.reverse()
        gc.freeze()  # else each member pays for the collector's walks through Airflow and pandas
        try:
            queue = deque(due)
            while queue:
                name = queue.popleft()
                if time.monotonic() > saved_at + SAVE_SECONDS:
                    self._save(stage, progress)
                    saved_at = time.monotonic()
                run, counts = runs[name], self._counts()
                left = run.budget and run.budget.less(Spend.of(Counter(progress.spent)))
                try:
                    outcomes[name] = self._alone(name, replace(run, budget=left), work)
                finally:
                    progress.spent = dict(Counter(progress.spent) + (self._counts() - counts))
                if is_paused(name):
                    queue.append(name)
        finally:
            self._save(stage, progress)
        _raise_failures({name: outcomes[name] for name in runs if name in outcomes and outcomes[name].stopped})
        return f"{len(due)} customers, and {len(runs) - len(due)} that an earlier attempt had finished"

    def _save(self, stage: Stage, progress: Progress) -> None:
        self._folder.put_progress(stage, self._number, progress)
        self._registry.flush()

    def _alone(self, name: str, run: Run, work: Callable[[str, Member], Standing]) -> Standing:
        try:
            self._registry.require_configured(name)
            self._registry.require_agreement(name)
            tables = Tables(self._registry, name, remembers=True)
            with tables.leases.tenant(), tables.memos.remembering():
                return work(name, Member(tables, self._memory(tables.settings), run))
        except Exception as error:
            log.error("%s failed: %s", name, describe(error))
            row = failure(self._deployment.config.fleets[self._fleet].member(customer_name(name), ""), run, error)
            return Standing(row, stopped="refused" if isinstance(error, RefusedError) else "failed")
        finally:
            if self._registry.lake.root.fences:  # a lost lease refuses every write through this lake
                self._open(self._deployment.reopened())

    def _counts(self) -> Counter[str]:
        return sum((aws.counts for aws in self._accounts.values()), Counter[str]())

    def _open(self, deployment: Deployment) -> None:
        self._deployment, self._registry = deployment, deployment.registry
        self._registry.take_note(self._roster.found)
        self._registry.deferred = {}
        self._folder = FleetFolder(deployment.lake, self._fleet, self._run)

    def _memory(self, settings: Tenant) -> Memory:
        """Members of one account share their clients, and with them their pace."""
        if (account := (settings.aws_conn_id, settings.role_arn, settings.region_name)) not in self._accounts:
            self._accounts[account] = self._deployment.memory(settings).aws
        known = self._memories.setdefault((account, settings.memory_id), {}) if settings.paths != ("/",) else {}
        return _Sibling(self._accounts[account], settings, known=known)


def _raise_failures(failed: Mapping[str, Standing]) -> None:
    if failed:
        name, first = next(iter(failed.items()))
        cause = first.row.problems[0] if first.row else ""
        is_final = all(outcome.stopped == "refused" for outcome in failed.values())
        raise (RefusedError if is_final else LifecycleError)(f"{some_of(list(failed))} failed. {name}: {cause}")
