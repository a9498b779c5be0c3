"""Why a night did not remove all that it had planned to."""

from collections import Counter

import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle.model.rows import UNSCREENED, RunRow
from memory_lifecycle.night.run_folder import PLAN, RunFolder

STOPPING = {
    "expire": {"choose", "expire"},
    "prune": {"choose", "expire", "consolidate", "archive", "delete"},
}


def shortfall(folder: RunFolder, row: RunRow, actions: pd.DataFrame, consolidates: bool) -> dict[str, int]:
    """The plan's records that did not go by its rule, as `decision/why`. `actions` are the run's removals."""
    planned = sum(map(row.planned, STOPPING))
    done = actions[actions.status == "done"]
    is_whole = planned == row.expired + row.pruned <= len(done)
    if row.mode == "shadow" or is_whole or not folder.folder.exists(PLAN):
        return {}
    went = dict(zip(done.record_id, done.reason, strict=True))
    undone = actions[actions.status != "done"].sort_values("at")
    why_not = dict(zip(undone.record_id, undone.detail.where(undone.status == "skipped", "failed"), strict=True))

    put_off = {step for step, summary in folder.summaries().items() if summary.figures.get("waiting")}

    def why(record_id: str, decision: str, labels: str) -> str:
        if record_id in went:
            return "consolidated"
        if record_id in why_not:
            return str(why_not[record_id])
        if STOPPING[decision].intersection(row.failed_steps):
            return "stopped"
        if decision == "prune" and UNSCREENED in labels:
            return UNSCREENED
        if put_off & ({"expire"} if decision == "expire" else {"archive", "delete"}):
            return "no_time"
        return "consolidation" if decision == "prune" and consolidates else "not_reached"

    counts = Counter[str]()
    for batch in folder.plan.open(PLAN).batches(["record_id", "decision", "labels", "reason"]):
        due = batch.filter(pc.field("decision").isin(list(STOPPING))).to_pydict().values()
        counts.update(
            f"{decision}/{why(name, decision, labels)}"
            for name, decision, labels, reason in zip(*due, strict=True)
            if went.get(name) != reason
        )
    return dict(counts)
