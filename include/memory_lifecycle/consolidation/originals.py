"""The texts that a merged record was first made from. A new merge must suit those too, or merges would drift."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.groups import Group
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.archive import Archive
from memory_lifecycle.model.rows import Planned


@dataclass(frozen=True)
class Originals:
    texts: Callable[[str], Iterable[str | None]]  # by record id; None for one that cannot be read
    embeddings: Embeddings | None = None

    def behind(self, records: list[Planned], most: int) -> list[Planned] | None:
        """Each record once for each text that it stands for, to at most `most`. None if one cannot be read."""
        found = ((record, text) for record in records for text in self._texts_or_own(record))
        originals = list(islice(found, most))
        return None if any(text is None for _, text in originals) else [replace(r, text=text) for r, text in originals]

    def group(self, originals: list[Planned]) -> Group:
        return Group(originals, vectors=self.embeddings.of([r.text for r in originals]) if self.embeddings else None)

    def _texts_or_own(self, record: Planned) -> Iterator[str | None]:
        texts = iter(self.texts(record.record_id))
        yield next(texts, record.text)
        yield from texts


def archived(lineage: Lineage, archive: Archive, record_id: str) -> Iterator[str | None]:
    """A copy that has lapsed, is damaged or is frozen in Glacier gives None."""
    for name, path in lineage.originals(record_id).items():
        copies = None
        with suppress(DamagedError):
            copies = archive.read(path) if path else None
        yield next((copy.text for copy in copies or () if copy.record_id == name), None)
