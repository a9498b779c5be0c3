"""The lake, where the web server has pandas and a route to it. Nothing that it gives is kept."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from fastapi import HTTPException

from memory_lifecycle.config.file import config_path, load_config, parse_config
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle_page import database

if TYPE_CHECKING:
    from memory_lifecycle.orchestration.web import Web

T = TypeVar("T")
PATIENCE, TRUSTED = 10, 60  # seconds
NO_LAKE = "it finds no lake where the config has it"


class OutOfReachError(Exception):
    """Its message finishes the sentence "The web server cannot read the lake, because"."""


class _Attempt(threading.Thread):
    """With no route to S3 a call hangs for minutes, and a page must not."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.began, self.obstacle = time.monotonic(), f"it has had no answer in {PATIENCE} seconds"
        self.is_empty = False

    @property
    def is_old(self) -> bool:
        return not self.is_alive() and time.monotonic() > self.began + (1 if self.is_empty else TRUSTED)

    def run(self) -> None:
        try:
            self.is_empty = not _web().has_lake()
            self.obstacle = NO_LAKE if self.is_empty else ""
        except ImportError as error:
            self.obstacle = f"it lacks the package {error.name}"
        except Exception as error:
            self.obstacle = describe(error)


_lock, _attempts = threading.Lock(), list[_Attempt]()


def look() -> _Attempt:
    """Without waiting, so that a page which needs no lake can prepare for the next."""
    with _lock:
        if not _attempts or _attempts[0].is_old:
            _attempts[:] = [_Attempt()]
            _attempts[0].start()
        return _attempts[0]


def obstacle() -> str:
    """Empty if there is none."""
    attempt = look()
    attempt.join(max(0, attempt.began + PATIENCE - time.monotonic()))
    return attempt.obstacle


def call(read: "Callable[[Web], T]") -> T:
    if why := obstacle():
        raise OutOfReachError(why)
    try:
        return read(_web())
    except OSError as error:
        raise OutOfReachError(describe(error)) from None
    except LifecycleError as error:
        if error.code in ("no_scorer", "too_large"):  # a worker has the scorer's module, and the time
            raise OutOfReachError(str(error)) from None
        raise HTTPException(400, str(error)) from None


def _web() -> "Web":
    from memory_lifecycle.orchestration.web import Web

    parsed = None if config_path().exists() else database.config()
    return Web(parse_config(parsed) if parsed else load_config())
