"""Records that a person names: to remove them, or to put one right."""

from __future__ import annotations

import json
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from memory_lifecycle import sealing
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.jobs.fields import COMMAND, DAG, Ask, Tenant, Via, a_record, words
from memory_lifecycle.jobs.job import Call, Change, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Notes, Page, Value, private
from memory_lifecycle.text.content import fields_of, with_fields

if TYPE_CHECKING:
    from memory_lifecycle.governance import forget as forgetting

DONE = ("forgotten", "corrected", "already_gone", "already_corrected")
TONES = dict.fromkeys(DONE, "ok") | {"failed": "failed", "preview": ""}
FOR_GOOD = "No copy is kept, so this cannot be undone."
UNSEARCHED = "Its words were looked for among its user's records, but for sessions begun since the last night."
QUOTED = "Other records of the user have these words, and stay. Forget or correct them too"


class Rectifying(Change, kw_only=True):
    dag, menu = "memory_forget", "For a user"

    tenant: Tenant
    records: Annotated[list[str], Ask("Records", "By id.", "--record", check=a_record, split=words)]

    def targets(self, call: Call) -> list[forgetting.Target]:
        from memory_lifecycle.governance.forget import look_up

        return look_up(*call.opened(self.tenant)[:2], call.whole_ids(self.tenant, self.records))

    def grounds(self, call: Call) -> object:
        return [(target.entry.content_hash, target.disposal, target.is_held) for target in self.targets(call)]

    def result(self, found: Sequence[forgetting.Result], done: str, button: str) -> Result:
        """`done` is what becomes of a record."""
        statuses = Counter(own.status for own in found)
        names = {"preview": f"would be {done}", "held": "kept by a hold"}
        rows = [self._row(own, names.get(own.status)) for own in sorted(found, key=lambda own: own.ok)]
        columns = ["Record", "Text", "Kind", "Status", "Archive copy", "Now in", "Note"]
        page = Page(title=self.title if self.confirm else f"What would be {done}", tenant=self.tenant)
        tone = blocks.worst(TONES.get(status, "check") for status in statuses)
        page.status = Cell(blocks.counted({names.get(name, name): n for name, n in statuses.items()}), tone=tone)
        page.about = UNSEARCHED
        page.blocks = [blocks.listing("", columns, rows), *self._quoting(found)]
        if going := [own for own in found if own.status == "preview" or self.destroys(own)]:
            page.confirmation = Confirmation(button, FOR_GOOD if any(o.disposal == "delete" for o in going) else "")
        result = Result([page], {"preview": not self.confirm, "records": found})
        if self.confirm and not all(own.ok for own in found):
            result.error = (LifecycleError if statuses["failed"] else RefusedError)(blocks.counted(statuses))
        return result

    def destroys(self, found: forgetting.Result) -> bool:
        return False

    def _row(self, own: forgetting.Result, status: str | None) -> list[Value]:
        copy = f"stays until {own.copy_until}" if own.copy_until else "none stays"
        return [
            blocks.record(self.tenant, own.record_id),
            private("record", self.tenant, own.new_id or own.record_id),
            own.kind,
            Cell(status, tone="" if own.ok else "check") if status else blocks.status(own.status, TONES),
            copy if own.ok or self.destroys(own) else "",
            blocks.record(self.tenant, own.new_id),
            own.note or "",
        ]

    def _quoting(self, found: Sequence[forgetting.Result]) -> Iterator[blocks.Block]:
        record = partial(blocks.record, self.tenant)
        rows: list[list[Value]] = [
            [record(other), private("record", self.tenant, other), record(own.record_id)]
            for own in found
            for other in own.quoted_in
        ]
        if rows:
            yield blocks.listing(QUOTED, ["Record", "Text", "Quotes"], rows)


class Forget(Rectifying, kw_only=True):
    """Removes records in any mode, whatever their score. A restore brings them back only by id."""

    title, command = "Forget records", "forget"

    destroy: Annotated[bool, Ask("Leave no archive copy", "Also of a record that has left the store already.")] = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.forget import forget

        names = call.whole_ids(self.tenant, self.records)
        return self.result(forget(*call.opened(self.tenant), names, self.confirm, self.destroy), "forgotten", "Forget")

    def destroys(self, found: forgetting.Result) -> bool:
        return self.destroy and found.status == "lives_on"


class Correct(Rectifying, kw_only=True):
    """Replaces a record's text. The correction gets a new id, and is never consolidated."""

    title, command, mark, button = "Correct a record", "correct", ("correct", True), "Show its text"

    records: Annotated[list[str], Ask("Record", "Its id.", "--record", check=a_record, split=words)]
    text: Annotated[str | None, Ask("What it should say", only=COMMAND)] = None
    # In a DAG, a first preview makes a key, a second takes the fields, and the confirmation takes the text.
    key: Annotated[str | None, Ask("Names the key of the text", only=DAG, is_hidden=True)] = None
    sealed_fields: Annotated[str | None, Ask("What was typed, encrypted", only=DAG, is_hidden=True)] = None
    sealed_text: Annotated[str | None, Ask("What is to be stored, encrypted", only=DAG, is_hidden=True)] = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if len(self.records) > 1:
            yield "records", "a correction takes one record"
        if via == "command" and not self.text:
            yield "text", "this is needed"

    def do(self, call: Call) -> Result:
        if call.via == "command":
            return self._correct(call, str(self.text))
        if not self.confirm:
            return self._correct(call, self._typed(call)) if self.sealed_fields else self._offer_fields(call)
        try:
            result = self._correct(call, sealing.unseal(self._key(call), self.sealed_text or ""))
        except RefusedError:
            self.give_up(call)
            raise
        if not result.error or isinstance(result.error, RefusedError):  # else a retry needs the key
            self.give_up(call)
        return result

    def give_up(self, call: Call) -> None:
        outbox = call.opened(self.tenant)[0].outbox
        outbox.destroy(list(filter(None, [outbox.find(f"{self.key}.key")])))

    def _correct(self, call: Call, text: str) -> Result:
        from memory_lifecycle.governance.correct import correct, worded
        from memory_lifecycle.pages.reveal import given

        [name] = call.whole_ids(self.tenant, self.records)
        result = self.result([correct(*call.opened(self.tenant), name, text, self.confirm)], "corrected", "Correct")
        page = result.pages[0]
        if page.confirmation and not self.confirm:
            wording = worded(self._original(call), text)
            if self.key:
                page.confirmation.params["sealed_text"] = sealed = sealing.seal(self.key, wording)
                stored = private("correction", self.tenant, f"{self.key} {sealed}")
            else:
                stored = given(call.opened(self.tenant)[0], wording)
            page.blocks.append(Notes("What will be stored", [stored], "text"))
        return result

    def _offer_fields(self, call: Call) -> Result:
        tables, [target] = call.opened(self.tenant)[0], self.targets(call)
        count, name = len(fields_of(self._original(call))), target.entry.record_id
        result = self.result([target.result("held" if target.is_held else "preview")], "corrected", "")
        if target.is_held:
            return result
        key = secrets.token_bytes(32)
        tables.outbox.put(
            target.entry.actor and tables.lake.keyed(target.entry.actor), f"{sealing.public(key)}.key", key
        )
        labels: list[Value] = [
            private("field", self.tenant, f"{name} {n} name", f"Field {n + 1}") for n in range(count)
        ]
        fields = [
            (label, private("field", self.tenant, f"{name} {place} text"))
            for place, label in enumerate(labels or ["What it should say"])
        ]
        result.pages[0].confirmation = Confirmation("Preview the correction", "", {"key": sealing.public(key)}, fields)
        return result

    def _typed(self, call: Call) -> str:
        typed: list[str] = json.loads(sealing.unseal(self._key(call), str(self.sealed_fields)))
        if not (names := fields_of(original := self._original(call))):
            return typed[0]
        try:
            return with_fields(original, dict(zip(names, typed, strict=True)))
        except ValueError as error:
            raise UsageError(str(error)) from None

    def _original(self, call: Call) -> str:
        [target] = self.targets(call)
        if not target.record:
            raise UsageError(f"{target.name} is no longer in the store; its page says what took its place")
        return target.record.text

    def _key(self, call: Call) -> bytes:
        outbox = call.opened(self.tenant)[0].outbox
        if not (self.key and (path := outbox.find(f"{self.key}.key"))):
            raise UsageError("the text's key has been used, or is over three days old. Start again with a preview")
        return outbox.folder.read(path)
