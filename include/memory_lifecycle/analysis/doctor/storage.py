"""Checks of the lake, the trails and the agents' usage logs."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from memory_lifecycle import clock
from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.config import Tenant
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.layout import FORMAT_FILE, Lake
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.rules import plural
from memory_lifecycle.usage.cloudtrail import TrailReader
from memory_lifecycle.usage.coverage import NO_TRAIL, TrailView, measure
from memory_lifecycle.usage.evidence import Evidence
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Ledger
from memory_lifecycle.usage.logfile import Parsed, check_size, unpack
from memory_lifecycle.usage.sources import Route, Source, TrailFiles, UsageLog

RECENT_DAYS = 3
RECENT_FILES = 2000
SELECTOR = (
    "Give the trail an advanced event selector with eventCategory = Data and resources.type = "
    "AWS::BedrockAgentCore::Memory, for read events too, in the memory's account and region."
)
TRACK = "Give the agent's `track` this location and the client that really searches; see docs/agent.md."


def lake(deployment: Deployment) -> Result:
    root = deployment.folder(deployment.config.lake)
    root.require_place()
    opened = Lake.open(root)
    if not root.exists(FORMAT_FILE):
        return Result("ok", "new; the first run sets it up")
    opened.keyed("")  # needs the secret
    return Result("ok", "its format and its secret are readable")


def history(deployment: Deployment, name: str, tenant: Tenant) -> Result:
    config, registry = deployment.config, deployment.registry
    registry.take_note({name: tenant.memory_id} if config.fleet_of(name) else {})
    if problem := registry.disagreement(name):
        return Result("failed", problem, "Run that command, or undo the change to the config.")
    inventory, ledger = Tables(registry, name).catalog().header.last_inventory, Ledger(registry.lake)
    if not inventory:
        return Result("warning", "no night has run", f"Run `memory-lifecycle run --tenant {name}` in shadow mode.")
    stored = History(registry.lake, ledger)
    if damaged := stored.damaged:
        fix = f"Restore them, or run `memory-lifecycle ingest --from {damaged[0]} --to {clock.today()}`."
        return Result("failed", f"`access` has lost files of {plural(len(damaged), 'day')}", fix)
    shows_search, window = Evidence(registry.lake, stored, tenant).shows_search, f"the last {tenant.prune_days} days"
    coverage = measure(
        TrailView(ledger.days, config.trails_of(tenant), tenant.memory_id), clock.now(), tenant.prune_days, shows_search
    )
    if not coverage.has_trail:
        return Result("ok", f"last inventory on {inventory.date()}")
    detail = f"last inventory on {inventory.date()}; {coverage.share:.0%} of {window} are covered"
    if coverage.unmatched:
        lacking = f"on {len(coverage.unmatched)} of them the trail lacks searches that the usage logs show"
        return Result("warning", f"{detail}; {lacking}", SELECTOR)
    if not coverage.is_proved:
        fix = "Nothing is pruned by score until it shows one. If agents have searched, check the trail's selector."
        return Result("warning", f"{detail}: the trail shows no search by an agent", fix)
    if round(coverage.share, 9) < MIN_COVERAGE:
        return Result("warning", detail, "Nothing is pruned by score below 90%. Wait, or look at the ingest DAG's log.")
    return Result("ok", detail)


class RecentTrail:
    """The newest files of one trail, read until every memory that is `wanted` has shown a search."""

    def __init__(self, route: Route) -> None:
        self._route, self.wanted = route, set[str]()
        self.searched, self.accessed = set[str](), set[str]()
        self.is_partial = False

    @cached_property
    def _trail(self) -> TrailFiles:
        return TrailFiles(*self._route, TrailReader(keyed=lambda _: "").read)

    def read(self) -> Result:
        if not (files := recent_files(self._trail)):
            return Result("failed", f"no file was delivered in {RECENT_DAYS} days", "Check that the trail is logging.")
        read = unreadable = 0
        for parsed in in_parallel(lambda file: parse(self._trail, file), files[:RECENT_FILES], 4):
            read, unreadable = read + 1, unreadable + (parsed is None or parsed.malformed_memory_events > 0)
            if parsed:
                self.searched |= {memory_id for _, memory_id in parsed.searched}
                self.accessed |= {access.memory_id for access in parsed.accesses}
            if self.wanted <= self.searched:
                break
        self.is_partial = read == RECENT_FILES < len(files)
        if unreadable:
            fix = "Allow s3:GetObject, and kms:Decrypt on the trail's key. `memory-lifecycle ingest` names each file."
            return Result("failed", f"{unreadable} of {read} files tried are unreadable", fix)
        return Result("ok", f"{plural(len(files), 'file')} in {RECENT_DAYS} days; read {read:,}")


def recent_files(source: Source) -> list[File]:
    """The newest first."""
    days = [clock.today() - age * clock.DAY for age in range(RECENT_DAYS)]
    return [file for day in days for file in reversed(source.files(day))]


def parse(source: Source, file: File) -> Parsed | None:
    with suppress(OSError, LifecycleError):
        check_size(file.size)
        return source.parse(unpack(source.folder.read(file.path)))
    return None


def events(trails: Sequence[RecentTrail], memory_id: str) -> Result:
    if not trails:
        return Result("skipped", NO_TRAIL)
    if any(memory_id in trail.searched for trail in trails):
        return Result("ok", "the trail shows this memory's searches")
    if any(trail.is_partial for trail in trails):
        return Result("warning", f"no search of this memory is in a trail's newest {RECENT_FILES:,} files", SELECTOR)
    if any(memory_id in trail.accessed for trail in trails):
        return Result("failed", "the trail shows this memory's Gets, but no List or Retrieve", SELECTOR)
    wait = " If it has one, run this again in 15 minutes: its own listing should then show."
    return Result("failed", f"the trail shows no event of this memory in {RECENT_DAYS} days", SELECTOR + wait)


def usage_log(location: str, folder: Folder, memory_ids: Collection[str]) -> Result:
    """It is read until a line names one of the memories."""
    log = UsageLog(location, folder)
    if not (files := recent_files(log)):
        return Result("warning", f"no file was written in {RECENT_DAYS} days, so searches are blind", TRACK)
    for read, parsed in enumerate(in_parallel(lambda file: parse(log, file), files[:RECENT_FILES], 4), 1):
        if not parsed:
            fix = "Allow s3:GetObject and kms:Decrypt. `memory-lifecycle ingest` names each file."
            return Result("failed", f"1 of {read} files tried is unreadable", fix)
        if parsed.malformed:
            return Result("warning", f"a file has malformed lines: {parsed.causes[0]}", "docs/agent.md has the format.")
        if any(access.memory_id in memory_ids for access in parsed.accesses):
            return Result("ok", f"{plural(len(files), 'file')} in {RECENT_DAYS} days; read {read:,}")
    return Result("warning", "no recent line names a memory of these tenants, so their searches are blind", TRACK)
