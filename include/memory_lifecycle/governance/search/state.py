"""Frameworks keep a session's state as the events of made-up actors. Which of those are, or may be, a user's?"""

from collections import defaultdict
from collections.abc import Callable

from memory_lifecycle.aws.events import Directory, events_in, keeps_state
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.governance.search.found import Found, Wanted
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import mentions
from memory_lifecycle.model.run import Event
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.content import as_object


def find_state(tables: Tables, memory: Memory, wanted: Wanted, wide: bool) -> None:
    """Unless `wide`, only under the names that Strands is known to use, or that an earlier search has found."""
    directory, users = wanted.ownership.directory, {user.actor: user for user in wanted if user.actor}
    for actor, user in users.items():
        for keeper, session in directory.state_keepers(actor):
            events = events_in(memory, [(keeper, session)], payloads=True)
            others = set(directory.users_in(session)) - {actor}
            if not others and all(map(_is_strands_state, events)):
                user.events += [event._replace(content=None) for event in events]
            else:
                _doubt(user, events, others)
    if wide and users:
        _find_under_any_name(tables, memory, wanted, users)
    _remember(tables, memory, wanted)


def _remember(tables: Tables, memory: Memory, wanted: Wanted) -> None:
    """The service drops an emptied session after a day, and with it what tied the state to an erased user."""
    directory, keyed = wanted.ownership.directory, tables.lake.keyed
    users = {user.subject: user for user in wanted}
    for erasure in tables.erasures.all():
        user = users.get("" if erasure.is_of_everyone else erasure.subject)
        if user and erasure.keepers and not erasure.swept:
            found = {(event.actor, event.session) for own in users.values() for event in own.doubtful_events}
            _doubt(user, events_in(memory, _sessions_among(erasure.keepers, directory, keyed) - found), set())
    for user in users.values():
        user.keepers = {keyed(name) for e in user.doubtful_events for name in (e.actor, f"{e.actor} {e.session}")}


def _sessions_among(keepers: list[str], directory: Directory, keyed: Callable[[str], str]) -> set[tuple[str, str]]:
    actors = (actor for actor in directory.actors if keyed(actor) in keepers)
    return {
        (actor, own) for actor in actors for own in directory.sessions_of(actor) if keyed(f"{actor} {own}") in keepers
    }


def _find_under_any_name(tables: Tables, memory: Memory, wanted: Wanted, users: dict[str, Found]) -> None:
    """Three signs point to a made-up actor: a session of the user's, a name with their id, and no person's words.

    It takes two, since people share sessions and have similar names. Asking about every user would take hours, so an
    actor who owns records, or was erased as a user, is looked at only for its name.
    """
    directory, by_session = wanted.ownership.directory, defaultdict[str, set[str]](set)
    for actor in users:
        for session in directory.sessions_of(actor):
            by_session[session].add(actor)

    def named_in(name: str) -> set[str]:
        words = mentions(name, in_part=True)
        return (words & users.keys()).union(*(by_session[session] for session in words & by_session.keys()))

    others = {name: named_in(name) for name in sorted(directory.actors - users.keys())}
    erased = {erasure.subject for erasure in tables.erasures.all()}
    strangers = {name for name in others.keys() - wanted.owners if tables.lake.keyed(name) not in erased}
    suspects = [name for name, named in others.items() if named or (by_session and name in strangers)]
    for keeper, sessions in zip(suspects, in_parallel(directory.sessions_of, suspects, 8), strict=True):
        for session in sorted(sessions):
            _judge(memory, users, (keeper, session), others[keeper], by_session.get(session, set()))


def _judge(memory: Memory, users: dict[str, Found], place: tuple[str, str], named: set[str], present: set[str]) -> None:
    """`named` are the users whom the actor's name points to, and `present` those who have that session."""
    keeper, session = place
    if related := named - present if keeps_state(keeper, session) else named | present:
        events = events_in(memory, [place], payloads=True)
        for actor in related:
            # The service lists `ana/kid` as a person of their own.
            is_both = actor in named & present and not keeper.startswith(f"{actor}/")
            if is_both or not any(map(_has_words_of_a_person, events)):
                _doubt(users[actor], events, set())


def _doubt(user: Found, events: list[Event], others: set[str]) -> None:
    if events:
        user.doubtful_events += [event._replace(content=None) for event in events]
        user.rivals |= others | {event.actor for event in events}


def _is_strands_state(event: Event) -> bool:
    """A person can be called `agent_smith`, but does not speak in blobs."""
    payload = (event.content or {}).get("payload", [])
    return event.actor.endswith(f"_{event.session}") or all("blob" in part for part in payload)


def _has_words_of_a_person(event: Event) -> bool:
    """A framework can pass its state off as a user's turn, in JSON."""
    turns = (part.get("conversational", {}) for part in (event.content or {}).get("payload", []))
    return any(turn.get("role") == "USER" and as_object(turn["content"].get("text", "")) is None for turn in turns)
