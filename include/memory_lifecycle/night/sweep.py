"""What is owed whether or not the memory can be listed: open erasures, and archive copies past their time."""

import logging
from collections import Counter
from contextlib import suppress

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.commit import Outcomes
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import DamagedError, code_of, describe
from memory_lifecycle.governance import erase
from memory_lifecycle.governance.copies import lapse, older_copies
from memory_lifecycle.governance.erase.receipt import Receipt, issued
from memory_lifecycle.lake import outbox
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.run_folder import RunFolder, Summary, drop_old_folders
from memory_lifecycle.rules import plural
from memory_lifecycle.usage.tidy import drop_old_scores, tidy

log = logging.getLogger(__name__)


def sweep(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    """Before the inventory, so that what came late is not copied. Its failure does not stop the night."""
    folder, lapses = RunFolder(tables, run), tables.settings.mode != "shadow"
    if not run.is_live:
        return None
    is_owed = _is_owed(tables, lapses)
    notes = drop_old_scores(tables, run)
    if not (is_owed or notes or folder.summary("sweep")):
        return None
    with folder.step("sweep", memory.aws) as summary:
        summary.note("old_scores", *notes)
        _sweep(tables, memory, run, lapses, summary)
    return summary


def _is_owed(tables: Tables, lapses: bool) -> bool:
    """Damage is for the step itself to name, and must not keep an open erasure waiting."""
    with tables.damage.tolerated():
        has_open = any(not erasure.swept for erasure in tables.erasures.all())
    if has_open or tables.damage.met or tables.erasures.is_untidy or not tables.any_catalog().is_current:
        return True
    return lapses and bool(older_copies(tables, tables.copy_days))


def look_after_lake(deployment: Deployment, run: Run) -> list[str]:
    """What no tenant's night does. Returns what went wrong."""
    if not run.is_live:
        return []
    problems = _sweep_departed(deployment, run)
    try:
        tidy(deployment.reopened(), run)
    except Exception as error:
        problems.append(f"`access` could not be tidied: {describe(error)}")
    try:
        outbox.drop_old(deployment.reopened().lake, run.date)
    except Exception as error:
        problems.append(f"old files under private/outbox/ could not be destroyed: {describe(error)}")
    return problems


def _sweep_departed(deployment: Deployment, run: Run) -> list[str]:
    """Those that have left the config are swept under their last settings. A resting one has only scores left."""
    problems = []
    config, registry = deployment.config, deployment.registry
    resting = [name for name, found in registry.tenants.items() if found.is_resting and config.retention.scores_days]
    for name in dict.fromkeys([*registry.departed, *resting]):
        summary = Summary()
        try:
            registry = deployment.reopened().registry if registry.lake.root.fences else registry  # a lease was lost
            for note in drop_old_scores(tables := Tables(registry, name), run):
                log.warning("%s: %s", name, note)
            if name in registry.configured:
                continue
            registry.require_agreement(name)
            _sweep(tables, deployment.memory(tables.settings), run, True, summary)
            tables.chain.begin()
            with tables.leases.tenant():
                drop_old_folders(tables, run)
            log.info("%s, which has left the config: %s", name, summary.line)
        except Exception as error:
            summary.fail(code_of(error), describe(error))
        problems += [f"{name}, which has left the config: {problem}" for problem in summary.problems]
    return problems


def _sweep(tables: Tables, memory: Memory, run: Run, lapses: bool, summary: Summary) -> None:
    """The copies come first, since they need nothing of the store. A failure of theirs waits for the erasures."""
    lapsed = Outcomes()
    if tables.any_catalog().behind:
        with writing(tables, memory):  # which brings it up to date
            pass
    try:
        lapsed = lapse(tables, memory, run) if lapses else lapsed
    except DamagedError as error:
        summary.fail(error.code, str(error))
    with tables.damage.tolerated():
        before = {r.erasure: r for r in issued(tables, [e.id for e in tables.erasures.all() if not e.swept])}
        receipts = erase.sweep(tables, memory, run, confirm=tables.settings.mode != "shadow")
    summary.fail("damaged", *(problem for problem in tables.damage.met.values() if problem not in summary.problems))
    if tables.erasures.is_untidy and not tables.damage.met:
        with suppress(PermissionError), tables.leases.erasing():  # only a role that may erase can move them
            tables.erasures.tidy()
    _tell(tables, receipts, before, summary)
    summary.line = f"{len(receipts)} erasures swept, {lapsed.statuses['done']} archive copies lapsed"
    lapsed.raise_failures()


def _tell(tables: Tables, receipts: list[Receipt], before: dict[str, Receipt], summary: Summary) -> None:
    command = f"`memory-lifecycle erase --tenant {tables.name} --sweep --yes`"
    statuses = Counter(receipt.status for receipt in receipts)
    if any(_has_news(receipt, before.get(receipt.erasure)) for receipt in receipts if receipt.status == "preview"):
        summary.fail(
            "erasure_in_shadow", f"an erased user has data left, and a shadow night deletes nothing: run {command}"
        )
    if statuses["failed"]:
        failed = plural(statuses["failed"], "erasure has", "erasures have")
        summary.fail("erasure_failed", f"{failed} failed in part: {command} says why")
    for receipt in receipts:
        url, filed = tables.receipts.url(f"{receipt.erasure}.json"), before.get(receipt.erasure)
        was = filed.status if filed else None
        if receipt.status == "incomplete" and not receipt.leftovers:
            summary.fail(
                "erasure_unsearched", f"{receipt.erasure} is incomplete, since not all could be searched; see {url}"
            )
        elif receipt.status == "incomplete":  # red on the night that finds it, since a filed receipt may say otherwise
            tell = summary.note if was == "incomplete" else summary.fail
            tell("leftovers", f"{receipt.erasure} is incomplete until a person decides about the leftovers in {url}")
        elif receipt.status == "erased" and was not in ("erased", "already_erased"):
            summary.note("erasure_complete", f"{receipt.erasure} is now complete; its receipt is {url}")
    if statuses["held"]:
        waiting = plural(statuses["held"], "erasure waits", "erasures wait")
        summary.note("erasure_held", f"{waiting} for a legal hold to end")


def _has_news(preview: Receipt, filed: Receipt | None) -> bool:
    """There is data to erase, or a leftover that the receipt on file does not name."""
    named = {left.id for left in filed.leftovers} if filed else set()
    unnamed = {left.id for left in preview.leftovers} - named
    return bool(unnamed) or any(
        preview.counts[place] for place in ("records", "events", "archive", "catalog", "queries")
    )
