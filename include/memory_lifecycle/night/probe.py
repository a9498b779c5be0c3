"""Did the night break a search that must work? If so, it brings back the records responsible, and is red."""

from datetime import datetime

import pyarrow.compute as pc
from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import CONSOLIDATED, REWRITTEN, Lineage
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance.restore import Selection, restore, tally
from memory_lifecycle.lake.audit import OF_PACKING
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import ERASED, PRUNED, VANISHED
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.run_folder import Summary
from memory_lifecycle.policy.probes import ProbeResult, ask_all
from memory_lifecycle.rules import plural, some_of

FILE = "probes.json"
OURS = (*PRUNED, *CONSOLIDATED)


class Baseline(Struct):
    """Record ids, by each probe's keyed hash. It outlives its run, so that the next night checks a killed one."""

    run_id: str = ""
    checked: str = ""  # once it is done with: by which run
    since: datetime = clock.EPOCH
    passed: dict[str, set[str]] = field(default_factory=dict)  # the records that answered it before the changes, if any
    broken: dict[str, set[str]] = field(default_factory=dict)  # those to bring back


def take_baseline(plan: Plan, memory: Memory) -> set[str]:
    """Before each step that a probe guards, under the lease. Returns the records that the probes rely on."""
    if not (tables := plan.tables).settings.probes:
        return set()
    if (baseline := _stored(tables)).run_id != plan.run.id:
        for answer in ask_all(tables, memory):
            baseline.passed.setdefault(_name(tables, answer), set()).update(answer.matches)
        baseline.since = baseline.since if baseline.run_id else plan.snapshot.as_of
        baseline.run_id = plan.run.id
        tables.private("measures").save(FILE, baseline)
    return set().union(*baseline.passed.values())


def probe(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    """It runs however the steps before it ended. With no baseline, it only counts."""
    if not tables.settings.probes or not (plan := Plan.of(tables, run)):
        return None
    earlier = plan.folder.summary("probe") or Summary()
    with tables.leases.tenant():
        with plan.folder.step("probe", memory.aws) as summary:
            summary.problems, summary.codes, summary.figures = earlier.problems, earlier.codes, earlier.figures
            Journal(tables, memory).recover()
            baseline = _stored(tables) if plan.acts else Baseline()
            _check(tables, memory, run, baseline, summary)
        if baseline.run_id:  # only now is what it showed safe in the summary
            tables.private("measures").save(FILE, Baseline(checked=run.id))
    return summary


def _check(tables: Tables, memory: Memory, run: Run, baseline: Baseline, summary: Summary) -> None:
    done = tables.actions.of_run(run.id, run.date, pc.field("status") == "done", ["reason", "at"])
    if changed := pc.max(done.filter(among("reason", OURS) | OF_PACKING)["at"]).as_py():
        clock.sleep_until(changed + tables.settings.list_lag)
    answers, numbers = ask_all(tables, memory), dict[str, list[int]]()
    needs_baseline = len(done.filter(among("reason", OURS))) > 0 and baseline.checked != run.id
    for answer in answers:
        numbers.setdefault(_judge(tables, answer, baseline, needs_baseline), []).append(answer.number)
    counts = {result: len(own) for result, own in numbers.items()}
    if "broken" in counts or "broken" not in summary.figures.get("probes", ()):  # a rerun does not hide it
        summary.figures = {"probes": counts}
    summary.line = ", ".join(f"{count} {result}" for result, count in counts.items())
    if "failing" in numbers:
        summary.note(
            "probe_failing", f"{_named(numbers['failing'])}: no answer, but not through pruning or consolidation"
        )
    if "untried" in numbers:
        what = f"{_named(numbers['untried'])} failed after the night's changes"
        _report(summary, "probe_untried", f"{what}; no earlier result is left")
    if unasked := len(baseline.passed.keys() - {_name(tables, answer) for answer in answers}):
        summary.note("probe_left", f"{plural(unasked, 'probe')} left the file during the night, and got no second try")
    if "broken" in numbers:
        tables.private("measures").save(FILE, baseline)
        _repair(tables, memory, run, set().union(*baseline.broken.values()), numbers["broken"], summary)


def _judge(tables: Tables, answer: ProbeResult, baseline: Baseline, needs_baseline: bool) -> str:
    """Notes in the baseline what is broken, and by the removal of which records."""
    name = _name(tables, answer)
    if name in baseline.broken:
        return "broken"
    if answer.matches:
        return "passed"
    if not baseline.passed.get(name):
        return "untried" if needs_baseline and name not in baseline.passed else "failing"
    catalog = tables.catalog()
    lines = catalog.columns("record_id", "pack", where=among("pack", baseline.passed[name])).record_id
    answered = set(map(Lineage(catalog).latest, [*baseline.passed[name], *lines]))
    reasons = {
        record_id: ERASED if entry.erased else entry.gone_reason for record_id, entry in catalog.by_id(answered).items()
    }
    if removed := {record_id for record_id, reason in reasons.items() if reason in OURS}:
        baseline.broken[name] = removed
    elif any(reasons.get(record_id) in (None, VANISHED) for record_id in answered):  # a merge may have outranked it
        merged = among("heir", answer.hits) & among("gone_reason", REWRITTEN) & (pc.field("gone") >= baseline.since)
        baseline.broken[name] = {entry.record_id for entry in catalog.entries(merged)}
    return "broken" if name in baseline.broken else "failing"


def _repair(tables: Tables, memory: Memory, run: Run, culprits: set[str], numbers: list[int], summary: Summary) -> None:
    what = f"{_named(numbers)} passed before the night's changes and failed after"
    unerased = [name for name, entry in tables.catalog().by_id(culprits).items() if not entry.erased]
    outcomes = (
        restore(tables, memory, run, Selection(records=unerased, by_probe=True), confirm=True) if unerased else []
    )
    if any(outcome.status in ("failed", "pending") for outcome in outcomes):
        raise LifecycleError(f"{what}, and not all of the records responsible are back: {tally(outcomes)}")
    named = ", ".join(outcome.record_id for outcome in outcomes[:10])
    result = f"{tally(outcomes)} ({named})" if outcomes else "no change of ours explains it"
    _report(summary, "probe_broken", f"{what}; {result}")


def _report(summary: Summary, code: str, message: str) -> None:
    """In place of what an earlier attempt said of it."""
    summary.problems = [problem for problem in summary.problems if problem not in summary.told(code)]
    summary.fail(code, f"probe: {message}")


def _stored(tables: Tables) -> Baseline:
    with dispensable():
        return tables.private("measures").load(FILE, Baseline) or Baseline()
    return Baseline()


def _name(tables: Tables, answer: ProbeResult) -> str:
    return tables.lake.keyed(repr(answer.probe))


def _named(numbers: list[int]) -> str:
    return f"probes {some_of(numbers, 10)}" if len(numbers) > 1 else f"probe {numbers[0]}"
