"""New log files -> the `access` table."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta

import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.config import Config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import DamagedError, LifecycleError, describe
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.upgrade import EVERY_TRAIL
from memory_lifecycle.model.rows import Access
from memory_lifecycle.model.run import Run
from memory_lifecycle.usage import bases
from memory_lifecycle.usage.cloudtrail import TrailReader
from memory_lifecycle.usage.coverage import is_listed, note_unmatched, unread_days
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import REDELIVERY_DAYS, Day, DayFiles, Flaw, Ledger, origin_of
from memory_lifecycle.usage.logfile import Parsed
from memory_lifecycle.usage.queries import Queries
from memory_lifecycle.usage.sources import Download, Reader, Route, Source, TrailFiles, UsageLog, log_name, routes

log = logging.getLogger(__name__)

COMMIT_ROWS = 50_000
BACKLOG_TIME = timedelta(minutes=15)  # that one run gives to a trail's older days


@dataclass
class Ingested:
    files: int = 0
    events: int = 0
    duplicates: int = 0
    malformed: int = 0
    malformed_lines: list[str] = field(default_factory=list)  # the first few of each usage log, with their causes
    set_aside: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    too_old: list[date] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(value) if isinstance(value, list) else value for name, value in vars(self).items()}

    @property
    def error(self) -> LifecycleError | None:
        more = f" and {len(self.failures) - 20} more" if self.failures[20:] else ""
        return LifecycleError(f"could not read {'; '.join(self.failures[:20])}{more}") if self.failures else None

    def raise_failures(self) -> None:
        if self.error:
            raise self.error


def ingest(
    deployment: Deployment,
    run: Run,
    days: Sequence[date],
    retry_set_aside: bool = False,
    rebuild: bool = True,
    backlog_before: date = date.min,
) -> Ingested:
    """Reads the files of some delivery days that no run has read yet. Failures are in the result.

    With `rebuild`, those of the days that `access` has lost are read again, as far as the logs still have them.
    Last come the days before `backlog_before` that a trail has and nobody has read, as time allows.
    """
    config, lake = deployment.config, deployment.lake
    with lake.root.leased("ingest"):
        ledger = Ledger(lake)
        bases.mend_horizon(lake)
        lost = set[date]()
        if rebuild and (lost := set(days).intersection((stored := History(lake, ledger)).damaged)):
            ledger.forget(lost)
            stored.drop_unreadable(lost)
        with closing(_Session(lake, ledger, run, _groups(config), retry_set_aside)) as session:
            for route in routes(deployment, [None, *config.all_settings.values()]):
                session.add_trail(route)
            for location in config.usage_logs:
                session.add_usage_log(location, deployment.folder(location))
            for day in days:
                if day <= clock.today():
                    session.read_day(day)
            session.read_backlog(backlog_before)
        if lost and not session.result.failures:
            session.history.write_off(lost)
        session.compare_logs()
        ledger.save_days()
        if run.is_live:
            session.trim(Queries(lake))
    log.info("ingest: %s", session.result.counts)
    return session.result


def catch_up(deployment: Deployment, run: Run, recent_days: int = REDELIVERY_DAYS) -> Ingested:
    """The days that scoring needs and nobody has read whole; for a live run, also the recent ones, for late files."""
    config = deployment.config
    longest = max(tenant.prune_days for tenant in config.all_settings.values())
    known = Ledger(deployment.lake).days
    needed = clock.days_between(run.date - (longest + 1) * DAY, run.date - DAY)
    sources = [*{trail for trails in _groups(config) for trail in trails}, *map(log_name, config.usage_logs)]
    days = {day for day in needed if not is_listed(known, day, sources) or known[day].is_due(sources)}
    if run.is_live:
        days.update(clock.days_between(clock.today() - recent_days * DAY, clock.today()))
    return ingest(deployment, run, sorted(days), rebuild=False, backlog_before=needed[0])


def _groups(config: Config) -> set[tuple[str, ...]]:
    """Each set of trails that a tenant rests on."""
    return {tuple(config.trails_of(settings)) for settings in config.all_settings.values()} - {()}


class _Session:
    """Events are stored before their file is noted as read, so a kill only costs a second fetch."""

    def __init__(
        self, lake: Lake, ledger: Ledger, run: Run, groups: set[tuple[str, ...]], retry_set_aside: bool
    ) -> None:
        self._run, self._groups, self._retry_set_aside = run, groups, retry_set_aside
        self._ledger, self.history, self._parser = ledger, History(lake, ledger), TrailReader(lake.keyed)
        ledger.mend(self.history.files)
        self.history.note_sizes()
        self._horizon = self.history.horizon or date.min
        self._reader = Reader(self._parser.read)
        self._trails: set[str] = set()
        self._logs: set[str] = set()
        self._sources: list[Source] = []
        self.result = Ingested()

    def close(self) -> None:
        self._reader.close()

    def add_trail(self, route: Route) -> None:
        self._trails.add(route.trail.name)
        try:
            trail = TrailFiles(*route, self._parser.read)
            self._ledger.note_beginnings({trail.name: trail.first_day()})
            self._sources.append(trail)
        except (OSError, LifecycleError) as error:
            self._fail(route.trail.name, error)

    def add_usage_log(self, location: str, folder: Folder) -> None:
        self._sources.append(UsageLog(location, folder))
        self._logs.add(log_name(location))

    def read_backlog(self, before: date) -> None:
        until, readable = clock.now() + BACKLOG_TIME, self._trails & {source.name for source in self._sources}
        for day in sorted(unread_days(self._ledger, readable, self._horizon, before), reverse=True):
            if clock.now() < until:
                self.read_day(day)

    def compare_logs(self) -> None:
        try:
            note_unmatched(self._ledger, self.history, self._groups)
        except (OSError, DamagedError) as error:
            self._fail("`access` to compare the usage logs with the trail", error)

    def trim(self, queries: Queries) -> None:
        try:
            for url, error in queries.trim():
                self._fail(url, error)
        except OSError as error:
            self._fail("private/queries to trim it", error)

    def read_day(self, day: date) -> None:
        if day < self._horizon:  # its events could not be stored, so it must not come to look covered
            self.result.too_old.append(day)
            return
        began, summary = clock.now(), self._ledger.day(day)
        listed, found = self._list(day)
        files = self._ledger.files(day) if found or summary.unread_in else DayFiles()
        unseen = self._out_of_sight(day, summary, listed)
        if jobs := [job for job in found if self._is_due(job, files)]:
            files.owed.update(job.url for job in jobs)
            summary.unread_in = dict(unseen | self._unread(files))
            self._ledger.save_days()
            self._ledger.save_files(day, files)
            self._read(day, jobs, files)
        summary.unread_in = dict(unseen | self._unread(files))
        summary.listed |= dict.fromkeys(listed, began)

    def _unread(self, files: DayFiles) -> Counter[str]:
        return files.unread_in(self._trails) + Counter({name: files.unread_of(name) for name in self._logs})

    def _out_of_sight(self, day: date, summary: Day, listed: set[str]) -> Counter[str]:
        """A source that cannot be listed has the unread files that it had, and one if the day may have brought more."""
        before = Counter(summary.unread_in)
        if count := before.pop(EVERY_TRAIL, 0):
            before.update(dict.fromkeys([*self._trails, *summary.listed], count))
        before |= Counter(name for name in self._trails | self._logs if not is_listed(self._ledger.days, day, [name]))
        return Counter({trail: count for trail, count in before.items() if trail not in listed})

    def _list(self, day: date) -> tuple[set[str], list[Download]]:
        listed, jobs = set(), dict[str, Download]()
        for source in self._sources:
            try:
                for job in (Download(source, file) for file in source.files(day)):
                    if (first := jobs.setdefault(job.url, job)) is not job:
                        jobs[job.url] = first._replace(others=(*first.others, job))
                listed.add(source.name)
            except OSError as error:
                self._fail(f"{source.name} for {day}", error)
        return listed, list(jobs.values())

    def _is_due(self, job: Download, files: DayFiles) -> bool:
        flaw = files.flawed.get(job.url)
        if flaw and flaw.is_settled and flaw.version == job.file.version and not self._retry_set_aside:
            self.result.set_aside.append(job.url)
            return False
        return job.url not in files.read

    def _read(self, day: date, jobs: list[Download], files: DayFiles) -> None:
        pending = parquet.Collector(Access)
        for number, (job, parsed) in enumerate(self._reader.read(jobs), 1):
            files.owed.discard(job.url)
            if isinstance(parsed, Parsed):
                pending.extend(parsed.accesses) if parsed.table is None else pending.add(parsed.table)
                self._note(job, parsed, files)
            else:
                flaw = files.flawed.get(job.url)
                failed_in = flaw.failed_in if flaw and flaw.version == job.file.version else []
                runs = sorted({*failed_in, self._run.id})
                files.flawed[job.url] = Flaw(job.file.version, runs, job.source.costs_coverage)
                self._fail(job.url, parsed)
            if len(pending) >= COMMIT_ROWS or number == len(jobs):
                self._commit(day, pending.take(), files)
                if len(jobs) >= 100:
                    log.info("%s: %d of %d files", day, number, len(jobs))

    def _note(self, job: Download, parsed: Parsed, files: DayFiles) -> None:
        self.result.files += 1
        self.result.malformed += parsed.malformed
        for cause in parsed.causes:
            self.result.malformed_lines.append(f"{job.url}, {cause}")
            log.warning("Left out %s", self.result.malformed_lines[-1])
        for day, memory_id in parsed.searched:
            if day >= self._horizon:
                by_others = (day, memory_id) in parsed.searched_by_others
                self._ledger.day(day).note_search(memory_id, origin_of(job.url), by_others)
        if parsed.malformed_memory_events:
            log.warning(
                "%s has %d malformed memory events, so its day is uncovered", job.url, parsed.malformed_memory_events
            )
            files.flawed[job.url] = Flaw(job.file.version)
        elif parsed.causes:  # a usage log, which is read again if it is mended
            files.flawed[job.url] = Flaw(job.file.version, costs_coverage=False)
        else:
            files.flawed.pop(job.url, None)
            files.read.add(job.url)

    def _commit(self, day: date, accesses: pa.Table, files: DayFiles) -> None:
        stored = self.history.append(accesses)
        self.result.events += stored
        self.result.duplicates += len(accesses) - stored
        self._ledger.save_days()
        self._ledger.save_files(day, files)

    def _fail(self, what: str, error: Exception) -> None:
        cause = (error.strerror or type(error).__name__) if isinstance(error, OSError) else describe(error)
        self.result.failures.append(f"{what} ({cause})")
        log.error("Could not read %s (%s)", what, cause)
