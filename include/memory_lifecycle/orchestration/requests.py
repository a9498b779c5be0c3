"""The tasks of `memory_restore` and `memory_erase`."""

import logging
from collections import Counter
from typing import Any

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance import restore as restoring
from memory_lifecycle.orchestration.context import opened

log = logging.getLogger(__name__)


def restore() -> dict[str, int]:
    params = get_current_context()["params"]
    selection = restoring.Selection(*(params[name] or None for name in ("record", "actor", "run")))
    outcomes = restoring.restore(*opened(params["tenant"]), selection, params["confirm"])
    for outcome in outcomes:
        log.info("%s: %s", outcome.record_id, ", ".join(filter(None, (outcome.status, outcome.new_id, outcome.note))))
    counts, line = Counter(outcome.status for outcome in outcomes), restoring.tally(outcomes)
    if counts["failed"]:
        raise LifecycleError(line)
    if counts["no_copy"] and params["confirm"]:
        raise AirflowFailException(line)
    log.info("%s: %s", "restore" if params["confirm"] else "preview", line)
    return dict(counts)


def erase() -> None:
    params = get_current_context()["params"]
    receipts = erasing.erase(*opened(params["tenant"]), params["actors"], params["confirm"])
    _publish(receipts)
    if params["confirm"] and not all(receipt.ok for receipt in receipts):
        raise AirflowFailException(_summary(receipts))


def sweep() -> bool:
    """A sensor: true once the service can extract no more for the users of this run."""
    context = get_current_context()
    asked: list[dict[str, Any]] = context["ti"].xcom_pull("erase", key="receipts") or []
    if not context["params"]["confirm"]:
        raise AirflowSkipException("a preview needs no sweep")
    began, ours = clock.now(), {receipt["erasure"] for receipt in asked}
    receipts = [r for r in erasing.sweep(*opened(context["params"]["tenant"])) if r.erasure in ours]
    _publish(receipts)
    return all(receipt.sweep_after is None or receipt.sweep_after <= began for receipt in receipts)


def _publish(receipts: list[erasing.Receipt]) -> None:
    get_current_context()["ti"].xcom_push("receipts", msgspec.to_builtins(receipts))
    for number, receipt in enumerate(receipts, 1):
        log.info(
            "User %d, %s: %s. Not erased: %s", number, receipt.status, receipt.counts, " ".join(receipt.not_erased)
        )
    if any(receipt.status == "failed" for receipt in receipts):
        raise LifecycleError(_summary(receipts))
    log.info("erase: %s", _summary(receipts))


def _summary(receipts: list[erasing.Receipt]) -> str:
    counts = Counter(receipt.status for receipt in receipts)
    return ", ".join(f"{count} {status}" for status, count in counts.items()) or "nothing is open"
