"""Replaces a record with a person's text. The correction is written first, so that a failure loses nothing."""

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import confirmed, describe_record
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance.copies import caveat
from memory_lifecycle.governance.forget import Result, Target, look_up, remove, take_in, traces_of
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import CORRECTED, Entry, Record
from memory_lifecycle.model.run import Authority, Create, Run
from memory_lifecycle.text.content import in_form_of, prose

MAX_CHARACTERS = 16_000


def correct(tables: Tables, memory: Memory, run: Run, record_id: str, text: str, confirm: bool) -> Result:
    """Without `confirm`, a preview. Repeating it finishes what a failure left."""
    [target] = look_up(tables, memory, [record_id])
    made = _made(tables, memory, target, text)
    staying, quoting, _ = traces_of(tables, memory, [target])[target.name]
    others = [name for name in [*staying, *quoting] if not (made and name == made.record_id)]
    return replace(_correct(tables, memory, run, target, made, text, confirm), quoted_in=others)


def _correct(
    tables: Tables, memory: Memory, run: Run, target: Target, made: Entry | None, text: str, confirm: bool
) -> Result:
    if not confirm:
        status = "held" if target.is_held else "preview" if target.record else "already_corrected"
        return target.result(status, caveat(memory, target.entry), made.record_id if made else None)
    run.require_live()
    with writing(tables, memory):
        authority, [target] = Authority("request", run, clock.now()), look_up(tables, memory, [target.name])
        made, name = _made(tables, memory, target, text), target.entry.record_id
        if target.is_held:
            row = tables.actions.row(run, "correct", "requested", name, "skipped", detail="legal_hold")
            tables.actions.append(run.date, f"correct-{run.slug}", [row])
            return target.result("held", "a legal hold keeps it as it is")
        take_in(tables, [target])
        if target.record and not made:
            draft = _draft(tables, memory, target.record, text)
            row = tables.actions.row(
                run, "correct", "requested", content_hash=draft.content_hash, consolidated_from=[name]
            )
            undone = commit(tables, memory, [Create(row, draft, [target.record])], authority).undone
            if not (made := _correction(tables, name)):
                why = undone[0].detail if undone else "see the run's rows in `actions`"
                return target.result("held" if why == "legal_hold" else "failed", f"nothing was changed: {why}")
        assert made
        left = remove(tables, memory, [target], CORRECTED, authority, made)
    if name in left:
        return target.result("failed", f"the correction is written, but run this again: {left[name]}", made.record_id)
    status = "corrected" if target.record else "already_corrected"
    return target.result(status, caveat(memory, target.entry), made.record_id)


def worded(original: str, text: str) -> str:
    """The text as it will be stored."""
    try:
        text.encode()
        wording = in_form_of(original, text.strip())
    except ValueError as error:
        raise UsageError("the text is not valid Unicode" if isinstance(error, UnicodeError) else str(error)) from None
    if not (text.strip() and prose(wording.strip("[]")).strip()) or len(wording) > MAX_CHARACTERS:
        raise UsageError(f"a correction has 1 to {MAX_CHARACTERS:,} characters; to remove a record, forget it")
    return wording


def _made(tables: Tables, memory: Memory, target: Target, text: str) -> Entry | None:
    """The correction that an earlier attempt wrote. Refuses a request that cannot be carried out."""
    made = _correction(tables, target.entry.record_id)
    stored = memory.own(memory.find(made)) if made else None
    if made and stored:
        if worded(stored.text, text) != stored.text:
            raise UsageError(f"{target.name} has the correction {made.record_id} already; correct that one")
        return made
    if not target.record:
        heir = f"; {target.entry.heir} took its place" if target.entry.heir else ""
        raise UsageError(f"{target.name} is no longer in the store{heir}")
    if worded(target.record.text, text) == target.record.text:
        raise UsageError("the record has that text already")
    # The original may have been reissued or restored since, and no longer know its correction.
    same = among("content_hash", [_draft(tables, memory, target.record, text).content_hash])
    earlier = tables.catalog().entries(same & pc.field("corrected").is_valid() & pc.field("gone").is_null())
    there = {record.record_id: record.content_hash for record in confirmed(tables, memory, earlier)}
    return next((entry for entry in earlier if there.get(entry.record_id) == entry.content_hash), None)


def _correction(tables: Tables, record_id: str) -> Entry | None:
    catalog = tables.catalog()
    heirs = catalog.by_id(entry.heir for entry in catalog.by_id([record_id]).values() if entry.heir)
    return next((heir for heir in heirs.values() if heir.corrected and not heir.gone), None)


def _draft(tables: Tables, memory: Memory, original: Record, text: str) -> Record:
    now, wording = clock.now(), worded(original.text, text)
    stored = Stored(
        "", wording, original.namespace, original.strategy_id, original.record_type, now, now, original.metadata
    )
    kept = {name: getattr(original, name) for name in ("actor", "claimants", "kind", "inherits_delete")}
    return replace(describe_record(tables.lake, memory.strategies, stored, now), corrected=now, **kept)
