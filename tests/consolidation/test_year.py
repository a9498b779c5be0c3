"""365 nights under a model that merges whatever it may. Each statement has its own number, to follow it by."""

import json
import random
import re

import pytest

from memory_lifecycle import clock
from memory_lifecycle.model.rows import RunRow

TTL_DAYS, LAST_WRITE = 60, 340


def parcels(numbers):
    return f"The user asks about late deliveries to the old harbour warehouse, such as {', '.join(numbers)}."


def merge_the_two_newest(prompt):
    pair = [record for record in json.loads(prompt)["records"] if "harbour" in record["text"]][-2:]
    if len(pair) < 2:
        return json.dumps({"changes": []})
    summary = parcels([number for record in pair for number in re.findall(r"\d+", record["text"])])
    claim = {"outcome": "merge", "records": [record["id"] for record in pair], "summary": summary, "confidence": 1}
    return json.dumps({"changes": [claim]})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("every", "packing"),
    [(1, None), (10, None), (1, {"after_days": 3})],
    ids=["nightly", "every tenth night", "packed"],
)
def test_merging_again_and_again_never_extends_a_ttl_and_the_store_settles(site, every, packing):
    site.configure(packing=packing, min_read_score=0)
    site.configure(prune_days=1, kinds={"fact": {"ttl_days": TTL_DAYS, "prune": False}})
    site.sandbox.model = merge_the_two_newest
    chance, stated, rows = random.Random(7), {}, list[RunRow]()

    for night in range(0, 365, every):
        if night < LAST_WRITE and chance.random() < 0.2 * every:
            stated[str(1000 + night)] = clock.today()
            site.add(parcels([str(1000 + night)]))
            if packing:  # and one that no model merges
                stated[str(2000 + night)] = clock.today()
                site.add(f"Locker{2000 + night}.")
        rows.append(site.next_night(every))

        ages = {number: (clock.today() - day).days for number, day in stated.items()}
        remembered = re.findall(r"\d+", " ".join(site.texts()))
        assert len(remembered) == len(set(remembered))
        assert max((ages[number] for number in remembered), default=0) <= TTL_DAYS
        assert {number for number, age in ages.items() if age < TTL_DAYS - 30} <= set(remembered)

    merged_ids = {action.record_id for action in site.actions(action="create")}
    assert len(site.actions(reason="merged")) > 20
    assert sum(action.record_id in merged_ids for action in site.actions(action="archive", reason="merged")) > 5
    assert bool(packing) == (min(sum(row.packed for row in rows), sum(row.unpacked for row in rows)) > 10)
    assert {row.outcome for row in rows} == {"success"}
    assert {(row.model_calls, row.created) for row in rows[(LAST_WRITE + 10) // every :]} == {(0, 0)}
