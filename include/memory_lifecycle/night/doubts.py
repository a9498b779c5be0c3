"""What a night says about the usage that it could not see."""

from memory_lifecycle import clock
from memory_lifecycle.model.run import ACTING_WINDOW
from memory_lifecycle.night.run_folder import Snapshot, Summary
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.usage.coverage import NO_TRAIL, Coverage


def judge_coverage(coverage: Coverage, snapshot: Snapshot, summary: Summary) -> None:
    """A gap is red on the night that finds it. Afterwards, and during warm-up, it only keeps records."""
    problems = _new_gaps(coverage, snapshot) if snapshot.source == "live" else []
    summary.problems += problems
    if not coverage.has_trail:
        summary.notes.append(NO_TRAIL)
    elif coverage.unread_days:
        summary.notes.append(f"nothing is pruned by score until ingest has read {coverage.unread_days} older days")
    elif not coverage.is_proved:
        summary.notes.append(
            "the trail shows no search by an agent in the last `prune_days` days, so it may not log them; "
            "nothing is pruned by score until it shows one"
        )
    elif not problems and round(coverage.share, 9) < MIN_COVERAGE:
        summary.notes.append(
            f"usage is known for {coverage.share:.0%} of the window; nothing is pruned by score below 90%"
        )
    if coverage.last_gap_end > clock.midnight(coverage.last_day + clock.DAY):
        summary.notes.append("a trail or one of its recent files is unreadable, so nothing is pruned by score")


def _new_gaps(coverage: Coverage, snapshot: Snapshot) -> list[str]:
    problems, since = [], min(coverage.last_day, (snapshot.previous or snapshot.as_of).date())
    if lost := [day for day in coverage.lost if day >= since]:
        days = ", ".join(map(str, lost[-5:]))
        problems.append(f"usage coverage lost on {days}: check the trail and the ingest task's log")
    told = min(snapshot.previous or clock.EPOCH, snapshot.as_of - ACTING_WINDOW)  # a cleared run stays red
    if unmatched := {day: found.searches for day, found in coverage.unmatched.items() if found.found > told}:
        problems.append(
            f"usage logs show {sum(unmatched.values()):,} searches that the trail lacks, on "
            f"{', '.join(map(str, list(unmatched)[-5:]))}, so those days are not covered: check that the trail logs "
            "data events in every account and region of the agents, and that the logs have AWS's request ids"
        )
    return problems
