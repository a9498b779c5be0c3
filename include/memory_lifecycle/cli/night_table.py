"""One tenant's night, for a person."""

from collections import Counter

from memory_lifecycle.cli.output import print_table, say
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.night.fleet.audit import Night
from memory_lifecycle.usage.coverage import NO_TRAIL


def print_night(tenant: str, row: RunRow) -> None:
    by_reason: dict[tuple[str, str], Counter[str]] = {}
    for key, count in row.decisions.items():
        kind, decision, reason = key.split("/")
        by_reason.setdefault((decision, reason), Counter())[kind] = count
    say()
    print_table(
        f"{tenant} ({row.mode}): {row.records_before:,} records before, {row.records_after:,} after",
        ["decision", "reason", "records", "kinds"],
        [
            (
                *key,
                kinds.total(),
                ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(3))
                + (", ..." if len(kinds) > 3 else ""),
            )
            for key, kinds in sorted(by_reason.items())
        ],
    )
    if row.expired + row.pruned + row.consolidated + row.created:
        removed = {"expired": row.expired, "pruned": row.pruned, "consolidated": row.consolidated}
        say(f" removed: {_counts(removed)}; created: {row.created:,}")
    else:
        say(" the store was not changed")
    if row.accepted or row.refused:
        say(f" consolidations: {_counts(row.accepted)}; refused: {_counts(row.refused)}")
    _print_usage(row)
    _print_what_is_left(row)


def _print_usage(row: RunRow) -> None:
    if row.decisions and not any(note.startswith(NO_TRAIL) for note in row.notes):
        say(f" usage: {row.coverage:.0%} of days covered, {row.blind_share:.0%} of searches blind")
    for principal, records in list(row.shielding.items())[:3]:
        say(f"   {principal} shields {records:,} records")
    if row.holdout:
        spared, read, blind = (row.holdout[name] for name in ("spared", "read", "blind"))
        say(f" holdout: {spared:,} records spared; read since: {read:,}; in reach of a blind search since: {blind:,}")
    if row.probes:
        restored = f"; restored: {row.restored:,}" if row.restored else ""
        say(f" probes: {_counts(row.probes)}{restored}")


def _print_what_is_left(row: RunRow) -> None:
    waiting = {
        "wait for another night": row.waiting,
        "wait for review": row.pending_reviews,
        "past their TTL": row.overdue,
    }
    if any(waiting.values()):
        say(f" left: {_counts({what: count for what, count in waiting.items() if count})}")
    if row.reconstructed:
        say(
            " note: this date is before the first inventory, so only records that survived until then are scored",
            "yellow",
        )
    for note in row.notes:
        say(f" note: {note}", "yellow")
    for problem in row.problems:
        say(f" FAILED: {problem}", "red")


def print_members(night: Night) -> None:
    """`--json` has a line for each."""
    failed = sum(line.outcome == "failed" for line in night.members.values())
    changed = sum(bool(line.expired + line.pruned + line.consolidated) for line in night.members.values())
    say(f" customers: {len(night.members):,}, of them {changed:,} with removals and {failed:,} failed")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items())) or "none"
