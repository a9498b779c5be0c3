"""Real models as judges: through Bedrock, through files, or a small one that runs here."""

import hashlib
import threading
from collections import Counter
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from memory_lifecycle.aws.bedrock import MAX_REPLY_TOKENS, Bedrock
from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.config import Consolidation, Rates, Tenant
from memory_lifecycle.consolidation import prompt, second_opinion
from memory_lifecycle.consolidation.opinions import Ask, Models
from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.sandbox import model as stand_in
from memory_lifecycle.sandbox.bedrock import tokens

BEDROCK, FILES = "bedrock:", "files:"
REAL = f"nli, {BEDROCK}MODEL_ID or {FILES}FOLDER"
INSTRUCTIONS = {"first": prompt.system(with_junk=True), "second": second_opinion.SYSTEM}


def tenant_for(verify: bool) -> Tenant:
    """Under `value`, whose prompt also asks about junk."""
    return Tenant(memory_id="memora-0000000000", scorer="value", consolidation={"verify": verify})


def bedrock(**model: object) -> Bedrock:
    try:
        return Bedrock(Aws(from_environment(None), Rates()), Consolidation.model_validate(model))
    except ValidationError as error:
        raise UsageError(f"{BEDROCK}MODEL_ID {error.errors()[0]['ctx']['error']}") from None


class Panel:
    """The judge `FIRST` or `FIRST+SECOND`. It counts the tokens, at four characters each."""

    def __init__(self, judge: str, scripted: dict[str, dict[str, Ask]] | None = None) -> None:
        self._scripted, self._unanswered = scripted or {}, {opinion: dict[Path, str]() for opinion in INSTRUCTIONS}
        self.counts, self.first_prompts, self._lock = Counter[str](), list[str](), threading.Lock()
        names = judge.split("+", 1)
        first, *second = (
            partial(self._ask, own, self._named(own, name)) for own, name in zip(INSTRUCTIONS, names, strict=False)
        )
        self.models = Models(first, second[0] if second else None, names)

    def require_answers(self, is_chained: bool = True) -> None:
        """Writes the prompts that have no reply. If `is_chained`, the second opinion's depend on all of the first's."""
        first, second = self._unanswered.values()
        if waiting := (first or second) if is_chained else first | second:
            for path, text in waiting.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
            listed = "\n".join(map(str, sorted(waiting)))
            raise RefusedError(f"{listed}\nSave the reply to each beside it, as NAME.reply, and run this again.")

    def _ask(self, opinion: str, ask: Ask, text: str) -> str | None:
        reply = ask(text)
        read, written = tokens(INSTRUCTIONS[opinion] + text), tokens(reply or "")
        with self._lock:
            self.counts.update(model_calls=1, input_tokens=read, output_tokens=written)
            if opinion == "first":
                self.first_prompts.append(text)
        return reply

    def _named(self, opinion: str, name: str) -> Ask:
        if name.startswith(FILES):
            return partial(self._from_a_file, opinion, Path(name.removeprefix(FILES)).expanduser() / opinion)
        if name.startswith(BEDROCK):
            model_id = name.removeprefix(BEDROCK)
            return partial(bedrock(model_id=model_id).converse, model_id, INSTRUCTIONS[opinion], None)
        if name == "nli":
            from benchmarks.nli import Nli

            return getattr(Nli(), f"{opinion}_opinion")
        if name not in (scripts := self._scripted.get(opinion, {})):
            raise UsageError(f"a {opinion} opinion cannot be {name!r}; it is {', '.join([*scripts, REAL])}")
        return scripts[name]

    def _from_a_file(self, opinion: str, folder: Path, text: str) -> str | None:
        """A reply is found by its prompt, so none outlives a change of that. One that a night would cut off is lost."""
        whole = f"{INSTRUCTIONS[opinion]}\n\nThe user message:\n{text}\n"
        path = folder / f"{hashlib.sha256(whole.encode()).hexdigest()[:12]}.prompt"
        if (saved := path.with_suffix(".reply")).exists():
            try:
                reply = saved.read_text("utf-8-sig")
            except UnicodeDecodeError:
                raise UsageError(f"{saved} is not UTF-8; save it as that") from None
            return reply if tokens(reply) <= MAX_REPLY_TOKENS else None
        self._unanswered[opinion][path] = whole
        # Any usable reply keeps the run going, so that it finds the other prompts. Its figures are never given.
        return '{"changes": []}' if opinion == "first" else stand_in.second_opinion(text)
