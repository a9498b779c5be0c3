"""How a reader gets past a damaged file. Otherwise it stops the work, and its error names the remedy."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.folder import Folder

log = logging.getLogger(__name__)
PUT_BACK = "put it back from a backup or an older version, or else delete it"


@contextmanager
def dispensable() -> Iterator[None]:
    """Around the reading of a file that can be derived. If that is missing or damaged, the block ends there."""
    try:
        yield
    except FileNotFoundError:
        pass
    except DamagedError as error:
        log.warning("%s is damaged, and will be made anew", error.url)


class Damage:
    """A tenant's. `written_off` has a file for each audit file that `repair` has given up; those are never changed."""

    def __init__(self, root: Folder, written_off: Folder) -> None:
        self._root, self._written_off = root, written_off
        self.is_tolerated = False
        self.met: dict[str, str] = {}  # while it was tolerated: each message, by its file

    @contextmanager
    def tolerated(self) -> Iterator[None]:
        """For the work that does what it can and says what it could not, such as an erasure."""
        if not (was_tolerated := self.is_tolerated):
            self.is_tolerated, self.met = True, {}
        try:
            yield
        finally:
            self.is_tolerated = was_tolerated

    @contextmanager
    def passable(self) -> Iterator[None]:
        """Around the reading of one file. If that is damaged and may be passed over, the block ends there."""
        try:
            yield
        except DamagedError as error:
            if self._written_off.exists(self._name(error.url)):
                return
            if not self.is_tolerated:
                raise
            self.met[error.url] = str(error)

    def write_off(self, url: str) -> None:
        self._written_off.write(self._name(url), b"1")

    def _name(self, url: str) -> str:
        return url.removeprefix(self._root.url()).strip("/").replace("/", "_")
