"""Labels new and changed records, by our own rules and optionally by a guardrail."""

import pandas as pd

from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.config import Screening
from memory_lifecycle.errors import AwsError, DeclinedError
from memory_lifecycle.model.rows import UNSCREENED
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text import screen

GUARDRAIL = "guardrail"
PERSONAL = (*sorted(screen.SENSITIVE), GUARDRAIL)


class Screen:
    """A record that the guardrail has not seen keeps the label `unscreened`, beside those that the rules gave it."""

    def __init__(self, bedrock: Bedrock, settings: Screening, may_call: bool) -> None:
        self._bedrock, self._settings = bedrock, settings
        self._calls_left = self._settings.max_guardrail_calls if may_call else 0
        self.version = f"{screen.VERSION} {self._settings.guardrail_id} {self._settings.guardrail_version}"
        self.waiting = 0
        self.declined = 0
        self.error: AwsError | None = None

    def label(self, records: pd.DataFrame) -> pd.DataFrame:
        due = records.labels.str.contains(UNSCREENED)
        texts = records.text[due].tolist()
        found = [set(screen.labels(text)) for text in texts]
        if self._settings.guardrail_id:
            asked = texts[: self._calls_left]
            self._calls_left -= len(asked)
            verdicts = [*in_parallel(self._ask, asked, 8), *[{UNSCREENED}] * (len(texts) - len(asked))]
            found = [own | ({UNSCREENED} if v is None else v) for own, v in zip(found, verdicts, strict=True)]
            self.waiting += verdicts.count({UNSCREENED})
            self.declined += verdicts.count(None)
        labels = pd.Series([",".join(sorted(each)) for each in found], records.index[due], "str")
        return records.assign(labels=records.labels.mask(due, labels))

    def _ask(self, text: str) -> set[str] | None:
        """None if the guardrail will not take this text."""
        if not self.error:
            try:
                return {GUARDRAIL} if self._bedrock.finds_personal_data(self._settings, text) else set()
            except DeclinedError:
                return None
            except AwsError as error:
                self.error = error
        return {UNSCREENED}
