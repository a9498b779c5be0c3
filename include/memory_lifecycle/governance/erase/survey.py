"""Sorts what a search has found: what an erasure takes, what a hold keeps, and what a person must decide.

It reads nothing and changes nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.config import Tenant
from memory_lifecycle.governance.search.found import ELSEWHERE, EVENTS, Found, Searches, shows_use
from memory_lifecycle.lake.erasures import Erasure, Leftover
from memory_lifecycle.model.rows import ERASED, MOVED, VANISHED, Entry
from memory_lifecycle.model.run import Event
from memory_lifecycle.model.scopes import Scope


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
    contents: set[str] = field(default_factory=set)  # hashes of what it covers, which the service may reissue
    kept: set[str] = field(default_factory=set)  # and of the records that are held or in doubt
    later: Counter[str] = field(default_factory=Counter)  # what the user has added since the request
    users: set[str] = field(default_factory=set)  # of a whole tenant: the keyed ids of those with events
    keepers: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)  # why: a damaged file, or a memory that does not answer

    @property
    def has_data(self) -> bool:
        ours = [self.records, self.former, self.strays, self.events, self.searches]
        return any([*ours, self.held, self.doubts, self.stranded])

    @property
    def still_to_go(self) -> list[str]:
        return sorted(self.kept | {entry.content_hash for entry in self.records})


class Grounds(NamedTuple):
    """What decides, beside the erasure itself."""

    settings: Tenant
    scope: Scope | None
    holds: Holds


def classify(erasure: Erasure, found: Sequence[Found], grounds: Grounds, earlier: Survey) -> Survey:
    """`earlier` is from the last search, which may have seen what has been deleted since."""
    survey = Survey(contents=set(earlier.contents), users=set(earlier.users), keepers=set(earlier.keepers))
    survey.failures = list(dict.fromkeys(why for user in found for why in user.unread))
    if erasure.is_of_everyone:
        survey.users |= {user.subject for user in found if user.is_listed}
    for user in found:
        if erasure.is_of_everyone or user.actor or user.doubtful_events or user.outside:
            _Sorter(erasure, user, grounds, survey).sort()
    return survey


class _Sorter:
    """Adds what is one user's to a survey."""

    def __init__(self, erasure: Erasure, user: Found, grounds: Grounds, survey: Survey) -> None:
        self._erasure, self._user, self._survey = erasure, user, survey
        self._holds, self._memory_id = grounds.holds, grounds.settings.memory_id
        beyond_reach = (entry for entry in user.entries if not erasure.reaches(entry, self._memory_id))
        self._doubts = user.doubts(has_namesake=shows_use(beyond_reach, self._memory_id))
        self._reaches_events = erasure.reaches_into(grounds.scope)
        since = erasure.at if erasure.finished else erasure.last_event
        self._later_events = [event.at for event in user.events if event.at > since and self._reaches_events]
        # A record from after this moment is not this erasure's business: it may come from the user's newer words.
        self._cutoff = min([erasure.at + grounds.settings.extraction_lag, *self._later_events])

    def sort(self) -> None:
        if self._reaches_events:
            self._sort_events()
        self._sort_records()
        self._sort_searches()
        self._survey.stranded += self._user.outside
        self._survey.keepers |= self._user.keepers

    def _sort_events(self) -> None:
        erasure, user, holds = self._erasure, self._user, self._holds
        for name, events in user.event_groups():
            for_others = user.is_held_elsewhere if name == EVENTS else any(map(holds.cover_user, user.rivals))
            is_held = for_others or holds.cover_user(str(user.actor))
            covered = [event for event in events if event.at <= erasure.last_event and not erasure.finished]
            if covered and self._takes(name, is_held, "events", len(covered)):
                self._survey.events.setdefault(str(user.actor), []).extend(covered)
        if EVENTS not in self._doubts:
            self._survey.later += Counter(events=len(self._later_events))

    def _sort_records(self) -> None:
        erasure, user, survey = self._erasure, self._user, self._survey
        entries = [entry for entry in [*user.entries, *user.strays] if erasure.reaches(entry, self._memory_id)]
        unremoved = (entry for entry in entries if entry.gone_reason in (None, VANISHED))
        survey.contents |= {entry.content_hash for entry in unremoved if entry.began <= self._cutoff}
        covered = {*survey.contents, *erasure.contents, *erasure.in_doubt}
        held, strays, reissued = _held(entries, self._holds), set(map(id, user.strays)), _reissued(entries, user)
        for entry in entries:
            count = int(entry not in reissued and not entry.lines)  # its new id is counted, or its lines are
            is_covered = entry.began <= self._cutoff or entry.gone_reason == ERASED or entry.content_hash in covered
            if not is_covered:
                survey.later += Counter(records=count if entry.actor == user.actor else 0)
            elif self._takes(entry.record_id, entry.record_id in held, "records", count):
                self._place(entry, is_stray=id(entry) in strays)
            else:
                survey.kept.add(entry.content_hash)

    def _place(self, entry: Entry, is_stray: bool) -> None:
        if is_stray:
            self._survey.strays.append(entry)
        elif entry.gone:
            self._survey.former.append(entry)
        else:
            self._survey.records.append(entry)
        if entry.gone_reason == MOVED and not entry.lines:
            self._survey.stranded.append(Leftover(entry.record_id, ELSEWHERE, self._user.shapes[entry.namespace]))

    def _sort_searches(self) -> None:
        erasure, is_held = self._erasure, self._holds.cover_user(self._user.actor or "")
        for searches in self._user.searches:
            if not erasure.reaches_path(searches.memory_id, searches.scope):
                continue
            times = [at for at in searches.times if at <= max(self._cutoff, erasure.last_event)]
            if searches.is_theirs:
                self._survey.later += Counter(queries=len(searches.times) - len(times))
            if times and self._takes(searches.id, is_held, "queries", len(times)):
                self._survey.searches.append(searches._replace(times=times))

    def _takes(self, name: str, is_held: bool, what: str, count: int) -> bool:
        """Not what is in doubt, unless a person has included it; nor what is held. Both are noted."""
        doubts = self._survey.doubts
        if doubt := self._doubts.get(name):
            if doubt.place == "events" and name in doubts:  # of the tenant's other users
                doubt = replace(doubt, count=doubt.count + doubts[name].count)
            doubts[name] = doubt
            if name not in self._erasure.included:
                return False
        if is_held:
            self._survey.held += Counter({what: count})
        return not is_held


def _reissued(entries: list[Entry], user: Found) -> set[Entry]:
    """Those whose content the store now has under another id."""
    listed = {entry.content_hash for entry in entries if entry.record_id in user.listed}
    return {e for e in entries if e.content_hash in listed and e.record_id not in user.listed and not e.archive}


def _held(entries: list[Entry], holds: Holds) -> set[str]:
    """The service may have reissued a held record since the last inventory. Nobody can clear a gone one's metadata."""
    held = holds.held_ids([replace(entry, legal_hold=False) if entry.gone else entry for entry in entries])
    # A pack that has been rewritten may still have a held line's words.
    held |= {str(entry.pack) for entry in entries if entry.record_id in held and entry.gone_reason == VANISHED}
    contents = {entry.content_hash for entry in entries if entry.record_id in held}
    return {entry.record_id for entry in entries if entry.content_hash in contents}
