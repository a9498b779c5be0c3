"""The tasks of `memory_restore` and `memory_erase`."""

import logging
from collections import Counter
from datetime import date
from typing import Any

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.governance import erase as erasing
from memory_lifecycle.governance import restore as restoring
from memory_lifecycle.governance.erase.receipt import issued
from memory_lifecycle.orchestration.context import opened

log = logging.getLogger(__name__)


def restore() -> dict[str, int]:
    params = get_current_context()["params"]
    selection = restoring.Selection(
        records=(params["record"] or "").replace(",", " ").split(),
        actor=params["actor"] or None,
        runs=[*filter(None, [params["run"]]), *_ids(params["runs"])],
        since=date.fromisoformat(params["since"]) if params["since"] else None,
        only_kept=params["only_kept"],
    )
    outcomes = restoring.restore(*opened(params["tenant"]), selection, params["confirm"])
    for o in outcomes:
        left = f"removed on {o.removed:%Y-%m-%d} as {o.reason}" if o.removed else None
        log.info("%s: %s", o.record_id, ", ".join(filter(None, (o.kind, left, o.status, o.new_id, o.note))))
    counts, line = Counter(outcome.status for outcome in outcomes), restoring.tally(outcomes)
    if counts["failed"]:
        raise LifecycleError(line)
    if counts["no_copy"] and params["confirm"]:
        raise AirflowFailException(line)
    log.info("%s: %s", "restore" if params["confirm"] else "preview", line)
    return dict(counts)


def erase() -> None:
    params = get_current_context()["params"]
    decisions = _ids(params["include"]), _ids(params["dismiss"])
    if not params.get("offboard"):
        receipts = erasing.erase(*opened(params["tenant"]), params["actors"], params["confirm"], *decisions)
    elif _ids(params["actors"]):
        raise UsageError("give `actors` or `offboard`, not both")
    else:
        receipts = [erasing.offboard(*opened(params["tenant"]), params["confirm"], *decisions)]
    _publish(receipts)
    if params["confirm"] and not all(receipt.ok for receipt in receipts):
        raise AirflowFailException(_summary(receipts))


def sweep() -> bool:
    """A sensor: true once the service can extract no more for the users of this run."""
    context = get_current_context()
    asked: list[dict[str, Any]] = context["ti"].xcom_pull("erase", key="receipts") or []
    if not context["params"]["confirm"]:
        raise AirflowSkipException("a preview needs no sweep")
    if asked and all(receipt["status"] == "no_match" for receipt in asked):
        raise AirflowSkipException("no id matched; the next night looks once more")
    began, (tables, memory, run) = clock.now(), opened(context["params"]["tenant"])
    erasing.sweep(tables, memory, run)
    _publish(receipts := issued(tables, [receipt["erasure"] for receipt in asked]))  # a night may have closed some
    if any(receipt.sweep_after and receipt.sweep_after > began for receipt in receipts):
        return False
    if any(receipt.status in ("incomplete", "held") for receipt in receipts):
        raise AirflowFailException(_summary(receipts))
    return True


def _ids(given: list[str] | None) -> list[str]:
    return [name.strip() for name in given or () if name.strip()]


def _publish(receipts: list[erasing.Receipt]) -> None:
    get_current_context()["ti"].xcom_push("receipts", msgspec.to_builtins(receipts))
    for number, receipt in enumerate(receipts, 1):
        log.info(
            "User %d, %s: %s. Not erased: %s", number, receipt.status, receipt.counts, " ".join(receipt.not_erased)
        )
        for left in receipt.leftovers:
            log.warning("User %d, leftover %s: %d in %s, %s", number, left.id, left.count, left.place, left.shape)
    if any(receipt.status == "failed" for receipt in receipts):
        raise LifecycleError(_summary(receipts))
    log.info("erase: %s", _summary(receipts))


def _summary(receipts: list[erasing.Receipt]) -> str:
    counts = Counter(receipt.status for receipt in receipts)
    return ", ".join(f"{count} {status}" for status, count in counts.items()) or "nothing is open"
