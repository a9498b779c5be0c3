"""Failures that a test has ordered."""

import threading
from dataclasses import dataclass

from memory_lifecycle.sandbox.server import Call, ServiceError


@dataclass
class CallFault:
    operation: str
    code: str
    memory_id: str | None
    after: int
    times: int | None
    applied: bool

    def error(self, call: Call) -> ServiceError:
        subjects = [call.params[key] for key in ("namespace", "namespacePath", "actorId") if key in call.params]
        return ServiceError(self.code, " for ".join([f"{call.operation} failed", *subjects]))


@dataclass
class ItemFault:
    operation: str
    code: int
    item: str | None
    times: int | None


class Faults:
    def __init__(self) -> None:
        self.calls: list[CallFault] = []
        self.items: list[ItemFault] = []
        self._lock = threading.Lock()

    def strike_call(self, call: Call) -> CallFault | None:
        with self._lock:
            for fault in self.calls:
                if fault.operation == call.operation and fault.memory_id in (None, call.memory_id):
                    if fault.after:
                        fault.after -= 1
                    elif _spend(fault):
                        return fault
        return None

    def strike_item(self, operation: str, item: str) -> ItemFault | None:
        with self._lock:
            for fault in self.items:
                if fault.operation == operation and fault.item in (None, item) and _spend(fault):
                    return fault
        return None


def _spend(fault: CallFault | ItemFault) -> bool:
    if fault.times is None:
        return True
    fault.times -= 1
    return fault.times >= 0
