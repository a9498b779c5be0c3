"""The two signals that need a record's text. Both are lexical, so scoring never waits for a model."""

from collections.abc import Iterator
from datetime import date

import pandas as pd

from memory_lifecycle.consolidation.groups import peers
from memory_lifecycle.consolidation.similarity import Lexicon
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import partition
from memory_lifecycle.lake.rows import Record, record_key
from memory_lifecycle.steps.context.work import RECORDS, Work
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.shards import by_owner

SIGNALS = ["density", "redundancy"]
NO_SIGNALS = pd.DataFrame(columns=SIGNALS, index=pd.Index([], "int64"), dtype=float)


def measured(workspace: Workspace, work: Work) -> pd.DataFrame:
    """By record key. Only what the tenant's scorer can use is measured."""
    if workspace.tenant.scorer == "decay":
        return NO_SIGNALS
    parts = [NO_SIGNALS]
    for _, shard in by_owner(work.batches(RECORDS)):
        records = parquet.to_rows(Record, shard)
        redundancy = dict(_redundancy(workspace, records)) if workspace.tenant.scorer != "four_signal" else {}
        keys = pd.Index(list(redundancy), "int64")  # given a dict, pandas overflows on two distant keys
        parts.append(pd.DataFrame({"redundancy": list(redundancy.values())}, keys, dtype=float))
    return pd.concat(parts)


def stored(workspace: Workspace, day: date) -> pd.DataFrame:
    """What that day's last live run measured, if there was one."""
    scores = workspace.lake.table("scores", workspace.name)
    paths = scores.paths(partition(day, "live"))
    if not paths:
        return NO_SIGNALS
    table = parquet.open_large(scores, paths[-1]).read(["record_id", *SIGNALS])
    return table.select(SIGNALS).to_pandas().set_axis([record_key(name) for name in table["record_id"].to_pylist()])


def _redundancy(workspace: Workspace, records: list[Record]) -> Iterator[tuple[int, float]]:
    for group in peers(records, workspace.memory.strategies):  # type: ignore[arg-type]
        lexicon = Lexicon([record.text for record in group.records], weighted=False)
        for position, record in enumerate(group.records[:-1]):
            yield record.key, min(1.0, float(lexicon.row(position)[position + 1 :].max()))
