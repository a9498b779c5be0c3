"""Removes records that a person names. They come back from the archive only when named again."""

from collections.abc import Sequence

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.target import Result, Target, look_up, remove, take_in
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority
from memory_lifecycle.model.rows import CORRECTED, FORGOTTEN, MOVED, VANISHED
from memory_lifecycle.model.run import Run


def forget(tables: Tables, memory: Memory, run: Run, record_ids: Sequence[str], confirm: bool) -> list[Result]:
    """One result for each distinct id, in order. Without `confirm`, a preview."""
    if not record_ids:
        raise UsageError("name at least one record")
    targets = look_up(tables, memory, record_ids)
    if not confirm:
        return [_refusal(tables, t, targets) or t.result("preview", _note(tables, t, targets)) for t in targets]
    run.require_live()
    with writing(tables, memory):
        authority, targets = Authority("request", run, clock.now()), look_up(tables, memory, record_ids)
        refusals = {target.name: _refusal(tables, target, targets) for target in targets}
        going = [target for target in targets if not refusals[target.name]]
        take_in(tables, going)
        _mark(tables, run, [target for target in going if not target.record], [t for t in targets if t.is_held])
        left = remove(tables, memory, going, FORGOTTEN, authority)

    def result(target: Target) -> Result:
        if (name := target.entry.record_id) in left:
            return target.result("held") if left[name] == "legal_hold" else target.result("failed", left[name])
        return target.result("forgotten" if target.record else "already_gone", _note(tables, target, targets))

    return [refusals[target.name] or result(target) for target in targets]


def _refusal(tables: Tables, target: Target, targets: list[Target]) -> Result | None:
    if target.is_held:
        return target.result("held", "a legal hold keeps it")
    if target.record or not target.entry.heir or target.entry.gone_reason == CORRECTED:
        return None
    carriers = Lineage(tables.catalog()).carriers([target.entry.record_id]) - {t.entry.record_id for t in targets}
    live = (entry for entry in tables.catalog().by_id(carriers).values() if not entry.gone)
    if heir := next(live, None):
        return target.result("lives_on", "what it said is in another record; forget or correct that", heir.record_id)
    return None


def _mark(tables: Tables, run: Run, gone: list[Target], held: list[Target]) -> None:
    """Audits the requests that remove nothing. A record that had left already must now stay out of a restore."""
    rows = [tables.action(run, "forget", "already_gone", target.entry.record_id) for target in gone]
    rows += [tables.action(run, "forget", FORGOTTEN, t.entry.record_id, "skipped", detail="legal_hold") for t in held]
    tables.actions.append(run.date, f"forget-{run.slug}", rows)
    ours = [target.entry for target in gone if target.entry.gone_reason not in (None, VANISHED, MOVED, CORRECTED)]
    tables.catalog().amend({entry.record_id: {"gone_reason": FORGOTTEN} for entry in ours})


def _note(tables: Tables, target: Target, targets: list[Target]) -> str | None:
    same = among("content_hash", [target.entry.content_hash]) & pc.field("gone").is_null()
    found = tables.catalog().columns("record_id", "content_hash", "gone", where=same).record_id
    twins = sorted(set(found) - {name for t in targets for name in (t.name, t.entry.record_id)})
    notes = [f"the same text stays in {', '.join(twins)}"] * bool(twins)
    return "; ".join(["it had left the store already"] * (not target.record) + notes) or None
