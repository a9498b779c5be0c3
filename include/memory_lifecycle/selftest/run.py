"""The trials in their order, and the report."""

import logging
from collections.abc import Callable
from datetime import timedelta

import botocore
from msgspec import Struct

from memory_lifecycle import __version__, clock
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.selftest.bench import ASSUMPTIONS, MARK, OUT_OF_REACH, Bench, Result, Seen
from memory_lifecycle.selftest.packs import PackTrials
from memory_lifecycle.selftest.trail import TrailTrials
from memory_lifecycle.selftest.trials import EventTrials, RecordTrials

log = logging.getLogger(__name__)

PREVIEW = (
    f"It writes up to 10 short records and 3 made-up conversations, all under names that begin with `{MARK}`, and the "
    "service may extract a few more records from those. It edits one record, makes two searches, and deletes all "
    "that it wrote. The names of three actors and their sessions stay listed, since no call removes them.",
    "At list prices that costs about $0.02. If AWS bills List and Get as searches, they add about $0.20.",
    "It waits for the service's listings four times, for up to 10 minutes each; and for extraction and for the trail's "
    "events as long as --wait allows.",
)
TRAIL_TRIALS = [name for name in ASSUMPTIONS if name.startswith("trail_")]


class Report(Struct):
    """It names no memory, account, person or bucket."""

    version: str
    botocore: str
    region: str
    results: list[Result]
    trail_fields: dict[str, list[str]]
    problems: list[str]
    cleaned_up: bool
    may_extract_more: bool

    @property
    def is_sound(self) -> bool:
        return not (self.problems or any(result.matters for result in self.results))


class _Notebook:
    """A call that fails costs only the trials that need it."""

    def __init__(self) -> None:
        self.seen = {name: Seen(None, why) for name, why in OUT_OF_REACH.items()}
        self.problems: list[str] = []

    def does(self, step: Callable[[], object], about: str = "") -> bool:
        try:
            step()
        except (LifecycleError, OSError) as error:  # an OSError's own words name the file
            cause = (error.strerror or type(error).__name__) if isinstance(error, OSError) else str(error)
            self.problems.append(f"{about}: {cause}" if about else cause)
            return False
        return True

    def tries(self, *trials: Callable[[], Seen]) -> None:
        for trial in trials:
            log.info("Trying %s", name := trial.__name__)
            if not self.does(lambda: self.seen.update({name: trial()})):  # noqa: B023
                self.seen[name] = Seen(None, self.problems[-1])


def selftest(bench: Bench, trail: TrailTrials | None, wait: timedelta) -> Report:
    book, records, events = _Notebook(), RecordTrials(bench), EventTrials(bench, clock.now() + wait)
    packs = PackTrials(bench, events.extracts, wait)
    try:
        has_talked, has_packed = book.does(events.write), book.does(packs.write)
        if book.does(records.write):
            book.tries(records.token, records.system_keys, records.unknown_strategy, records.create_lag)
            deadline = clock.now() + wait
            has_called = trail and book.does(lambda: trail.call(records.namespace))
            book.tries(records.root_path, records.raw_prefix, records.exact_namespace, records.created_filter)
            book.tries(records.timestamp, records.no_strategy, records.schema_metadata, records.eventless_actor)
            book.tries(records.edit_lag, records.updated_filter)
            book.tries(records.missing_delete, records.gone_at_once, records.delete_lag)
            if trail and has_called and book.does(lambda: trail.wait(deadline), "the trail"):
                book.tries(trail.trail_calls, trail.trail_scope, trail.trail_request_ids, trail.trail_agent)
            if has_packed:
                book.tries(packs.pack_found, packs.pack_kept)
        if has_talked:
            book.tries(events.text_forms, events.late_extraction, events.names_outlive)
    finally:
        log.info("Cleaning up")
        if not (cleaned_up := book.does(bench.clean_up, "the clean-up")):  # after Ctrl-C there is no report to say it
            log.error("Some of the test's records or events may be left; %s", book.problems[-1])
    if not trail:
        book.seen |= dict.fromkeys(TRAIL_TRIALS, Seen(None, "it needs --trail"))
    return Report(
        version=__version__,
        botocore=botocore.__version__,
        region=bench.memory.region,
        results=[Result.of(name, book.seen.get(name, Seen(None, "an earlier step failed"))) for name in ASSUMPTIONS],
        trail_fields=trail.fields() if trail else {},
        problems=list(dict.fromkeys(book.problems)),
        cleaned_up=cleaned_up,
        may_extract_more=events.extracts,
    )
