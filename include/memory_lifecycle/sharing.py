"""Clients are slow to make, so a process keeps them."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def shared(make: Callable[P, R]) -> Callable[P, R]:
    """One result for the same arguments, until boto3's usual sources would give other credentials or endpoints."""
    lock, made_for = threading.Lock(), object()
    kept: Any = lru_cache(128)(make)

    @wraps(make)
    def find(*args: P.args, **kwargs: P.kwargs) -> R:
        nonlocal made_for
        with lock:
            if made_for != (made_for := _sources()):
                kept.cache_clear()
            result: R = kept(*args, **kwargs)
            return result

    return find


def _sources() -> object:
    signed_in = 0
    with suppress(OSError, RuntimeError):
        file = Path(os.environ.get("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")).expanduser()
        signed_in = file.stat().st_mtime_ns if file.is_file() else 0
    # A forked process must not write to its parent's connections.
    return os.getpid(), signed_in, frozenset((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
