"""SIGTERM ends Python without its exit handlers, so the log is written first."""

import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any


def before_sigterm(action: Callable[[], None]) -> None:
    """Puts `action` ahead of whatever SIGTERM does now. Python allows that on the main thread alone."""
    previous = signal.getsignal(signal.SIGTERM)
    can_follow = previous is signal.SIG_DFL or (callable(previous) and not isinstance(previous, _Handler))
    if can_follow and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _Handler(action, previous))


@dataclass(frozen=True)
class _Handler:
    action: Callable[[], None]
    previous: Any

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            self.action()
        finally:
            if callable(self.previous):
                self.previous(number, frame)
            # A later handler that passes the signal on would not have called the default, and expects to live.
            elif signal.getsignal(number) is self:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
