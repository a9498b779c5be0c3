"""Removes records that a person names. They come back from the archive only when named again."""

from collections.abc import Sequence

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.present import confirmed, twins
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.target import Result, Target, look_up, remove, take_in
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority
from memory_lifecycle.model.rows import FORGOTTEN, MOVED, VANISHED
from memory_lifecycle.model.run import Run


def forget(tables: Tables, memory: Memory, run: Run, record_ids: Sequence[str], confirm: bool) -> list[Result]:
    """One result for each distinct id, in order. Without `confirm`, a preview."""
    if not record_ids:
        raise UsageError("name at least one record")
    targets = look_up(tables, memory, record_ids)
    if not confirm:
        staying = _staying(tables, memory, targets)
        return [_refusal(t, staying[t.name]) or t.result("preview", _note(t, staying[t.name])) for t in targets]
    run.require_live()
    with writing(tables, memory):
        authority, targets = Authority("request", run, clock.now()), look_up(tables, memory, record_ids, patient=True)
        staying = _staying(tables, memory, targets)
        refusals = {target.name: _refusal(target, staying[target.name]) for target in targets}
        going = [target for target in targets if not refusals[target.name]]
        take_in(tables, going)
        _mark(tables, run, [target for target in going if not target.record], [t for t in targets if t.is_held])
        left = remove(tables, memory, going, FORGOTTEN, authority)

    def result(target: Target) -> Result:
        if (name := target.entry.record_id) in left:
            return target.result("held") if left[name] == "legal_hold" else target.result("failed", left[name])
        return target.result("forgotten" if target.record else "already_gone", _note(target, staying[target.name]))

    return [refusals[target.name] or result(target) for target in targets]


def _staying(tables: Tables, memory: Memory, targets: list[Target]) -> dict[str, list[str]]:
    """For each, the other records in the store that have its text, or are of its line."""
    catalog, leaving = tables.catalog(), {target.entry.record_id for target in targets if not target.is_held}
    lineage, alike = Lineage(catalog), twins(tables, memory, [target.entry for target in targets])
    kin = {target.name: lineage.kin(target.entry.record_id) for target in targets}
    known = catalog.by_id({name for own in kin.values() for name in own} - leaving).values()
    live = {record.record_id for record in confirmed(tables, memory, (entry for entry in known if not entry.gone))}

    def of(target: Target) -> list[str]:
        same = {record.record_id for record in alike if record.content_hash == target.entry.content_hash}
        return sorted((same | (kin[target.name] & live)) - leaving - {target.entry.record_id})

    return {target.name: of(target) for target in targets}


def _refusal(target: Target, staying: list[str]) -> Result | None:
    if target.is_held:
        return target.result("held", "a legal hold keeps it")
    if staying and not target.record:
        return target.result("lives_on", "another record stands for it; forget or correct that", staying[0])
    return None


def _mark(tables: Tables, run: Run, gone: list[Target], held: list[Target]) -> None:
    """Audits the requests that remove nothing. A record that had left already must now stay out of a restore."""
    entries = [target.entry for target in gone]
    rows = [
        tables.actions.row(run, "forget", "already_gone", e.record_id, content_hash=e.content_hash) for e in entries
    ]
    rows += [
        tables.actions.row(run, "forget", FORGOTTEN, t.entry.record_id, "skipped", detail="legal_hold") for t in held
    ]
    tables.actions.append(run.date, f"forget-{run.slug}", rows)
    # The reason of one that has an heir says what the heir is to it.
    plain = [entry for entry in entries if not entry.heir and entry.gone_reason not in (None, VANISHED, MOVED)]
    tables.catalog().amend({entry.record_id: {"gone_reason": FORGOTTEN} for entry in plain})


def _note(target: Target, staying: list[str]) -> str | None:
    if staying:
        return f"what it says stays, whole or in part, in {', '.join(staying)}"
    return None if target.record else "it had left the store already"
