"""Sorts what a search has found: what an erasure takes, what a hold keeps, and what a person must decide."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.clock import EPOCH
from memory_lifecycle.governance.search import Found
from memory_lifecycle.governance.search.found import ELSEWHERE, EVENTS, Searches, shows_use
from memory_lifecycle.lake.registers import Erasure, Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Event
from memory_lifecycle.model.rows import ERASED, MOVED, VANISHED, Entry


@dataclass
class Survey:
    records: list[Entry] = field(default_factory=list)  # in the store
    former: list[Entry] = field(default_factory=list)  # only in the lake
    strays: list[Entry] = field(default_factory=list)
    events: dict[str, list[Event]] = field(default_factory=dict)  # by the user whose they are
    searches: list[Searches] = field(default_factory=list)

    held: Counter[str] = field(default_factory=Counter)
    doubts: dict[str, Leftover] = field(default_factory=dict)  # by id, whatever a person has decided about them
    stranded: list[Leftover] = field(default_factory=list)
    kept: set[str] = field(default_factory=set)  # the content hashes of the records that are held or in doubt
    later: Counter[str] = field(default_factory=Counter)  # what the user has added since the request
    failures: list[str] = field(default_factory=list)

    def hold_back(self, entry: Entry) -> None:
        self.records.remove(entry)
        self.held["records"] += 1
        self.kept.add(entry.content_hash)

    @property
    def has_data(self) -> bool:
        ours = [self.records, self.former, self.strays, self.events, self.searches]
        return any([*ours, self.held, self.doubts, self.stranded])


@dataclass
class Subject:
    """An erasure while it runs: of one user, or of all that a tenant has."""

    erasure: Erasure
    actor: str | None = None
    survey: Survey = field(default_factory=Survey)  # the last one
    counts: Counter[str] = field(default_factory=Counter)  # erased, by place, and not yet in the erasure's totals
    contents: set[str] = field(default_factory=set)  # hashes of what it covers, which the service may reissue
    users: set[str] = field(default_factory=set)  # the keyed ids of those with events
    keepers: set[str] = field(default_factory=set)
    failed_jobs: list[str] | None = field(default_factory=list)  # of extraction; None if they cannot be listed
    is_repeat: bool = False  # it was complete before this request, which has erased nothing so far
    is_request: bool = False  # and it has not been searched for yet
    decided_until: datetime = EPOCH  # a person's word on events or queries is not about any that are newer
    covered_at: datetime | None = None  # the erasure's `at` when the last search began
    listed_up_to: datetime = EPOCH  # that search saw what was written until then

    @property
    def stranded(self) -> list[Leftover]:
        return list(dict.fromkeys(self.erasure.stranded + self.survey.stranded))

    @property
    def still_to_go(self) -> list[str]:
        return sorted(self.survey.kept | {entry.content_hash for entry in self.survey.records})

    @property
    def leftovers(self) -> list[Leftover]:
        erasure = self.erasure
        undecided = [leftover for leftover in self.survey.doubts.values() if leftover.id not in erasure.included]
        by_id = {leftover.id: leftover for leftover in [*undecided, *erasure.stranded]}
        return [leftover for name, leftover in by_id.items() if name not in erasure.dismissed]

    def take_in(self, tables: Tables, found: Sequence[Found], holds: Holds) -> None:
        self.survey = Survey(failures=list(dict.fromkeys(why for user in found for why in user.unread)))
        if self.erasure.is_of_everyone:
            self.users |= {user.subject for user in found if user.is_listed}
        else:
            self.actor = found[0].actor
            found = [user for user in found if user.actor or user.doubtful_events or user.outside]
        if self.is_request:
            self._extend([time for user in found for time in user.times()])
        for user in found:
            self._sort(tables, user, holds)

    def _sort(self, tables: Tables, found: Found, holds: Holds) -> None:
        memory_id = tables.settings.memory_id
        found.has_namesake |= shows_use((e for e in found.entries if not self.erasure.reaches(e, memory_id)), memory_id)
        doubts = found.doubts()
        cutoff = self._sort_events(tables, found, doubts, holds)
        self._sort_records(tables, found, doubts, holds, cutoff)
        self.survey.stranded += found.outside
        self.keepers |= found.keepers
        for searches in (s for s in found.searches if self.erasure.reaches_path(s.memory_id, s.scope)):
            times = [at for at in searches.times if at <= max(cutoff, self.erasure.last_event)]
            self.survey.later += Counter(queries=(len(searches.times) - len(times)) * searches.is_theirs)
            if times and self._takes(
                doubts.get(searches.id), holds.cover_user(found.actor or ""), "queries", len(times)
            ):
                self.survey.searches.append(searches._replace(times=times))

    def _extend(self, times: list[tuple[str, datetime]]) -> None:
        """A request covers every event and query that there is, whatever time it claims."""
        erasure = self.erasure
        grown = {name for name, at in times if at > self.decided_until}
        included, dismissed = (sorted(set(names) - grown) for names in (erasure.included, erasure.dismissed))
        last = max([erasure.last_event, *(at for _, at in times)])
        self.erasure, self.is_request = replace(erasure, last_event=last, included=included, dismissed=dismissed), False

    def _sort_events(self, tables: Tables, found: Found, doubts: dict[str, Leftover], holds: Holds) -> datetime:
        """Returns the moment from which a new record is not this erasure's business."""
        erasure = self.erasure
        if not erasure.reaches_into(tables.scope):
            return erasure.at + tables.settings.extraction_lag
        for name, events in found.event_groups():
            for_others = found.is_held_elsewhere if name == EVENTS else any(map(holds.cover_user, found.rivals))
            is_held = for_others or holds.cover_user(str(found.actor))
            covered = [] if erasure.finished else [event for event in events if event.at <= erasure.last_event]
            if covered and self._takes(doubts.get(name), is_held, "events", len(covered)):
                self.survey.events.setdefault(str(found.actor), []).extend(covered)
        # Once the user has spoken again, a new record may come from that.
        since = erasure.at if erasure.finished else erasure.last_event
        later = [event.at for event in found.events if event.at > since]
        self.survey.later += Counter(events=len(later) * (EVENTS not in doubts))
        return min([erasure.at + tables.settings.extraction_lag, *later])

    def _sort_records(
        self, tables: Tables, found: Found, doubts: dict[str, Leftover], holds: Holds, cutoff: datetime
    ) -> None:
        erasure, survey = self.erasure, self.survey
        entries = [e for e in [*found.entries, *found.strays] if erasure.reaches(e, tables.settings.memory_id)]
        held, strays = _held(entries, holds) if entries else set(), set(map(id, found.strays))
        self.contents |= {e.content_hash for e in entries if e.began <= cutoff and e.gone_reason in (None, VANISHED)}
        covered = {*self.contents, *erasure.contents, *erasure.in_doubt}
        listed = {entry.content_hash for entry in entries if entry.record_id in found.listed}
        for entry in entries:
            is_reissued = entry.content_hash in listed and not (entry.record_id in found.listed or entry.archive)
            if entry.began > cutoff and entry.gone_reason != ERASED and entry.content_hash not in covered:
                survey.later += Counter(records=int(entry.actor == found.actor and not is_reissued))
            elif self._takes(doubts.get(entry.record_id), entry.record_id in held, "records", int(not is_reissued)):
                place = survey.strays if id(entry) in strays else survey.former if entry.gone else survey.records
                place.append(entry)
                if entry.gone_reason == MOVED:
                    survey.stranded.append(Leftover(entry.record_id, ELSEWHERE, found.shapes[entry.namespace]))
            else:
                survey.kept.add(entry.content_hash)

    def _takes(self, doubt: Leftover | None, is_held: bool, what: str, count: int = 1) -> bool:
        if doubt:
            known = self.survey.doubts.get(doubt.id) if doubt.place == "events" else None  # of the tenant's other users
            self.survey.doubts[doubt.id] = replace(doubt, count=doubt.count + known.count) if known else doubt
            if doubt.id not in self.erasure.included:
                return False
        self.survey.held += Counter({what: count * is_held})
        return not is_held


def _held(entries: list[Entry], holds: Holds) -> set[str]:
    """The service may have reissued a held record since the last inventory. Nobody can clear a gone one's metadata."""
    held = holds.held_ids([replace(entry, legal_hold=False) if entry.gone else entry for entry in entries])
    contents = {entry.content_hash for entry in entries if entry.record_id in held}
    return {entry.record_id for entry in entries if entry.content_hash in contents}
