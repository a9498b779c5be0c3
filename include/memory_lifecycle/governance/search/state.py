"""Frameworks keep a session's state as the events of made-up actors. Which of those are, or may be, a user's?"""

from collections import defaultdict

from memory_lifecycle.aws.directory import keeps_state
from memory_lifecycle.aws.events import events_in
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.governance.search.found import Found, Wanted
from memory_lifecycle.model.changes import Event
from memory_lifecycle.model.namespaces import mentions
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.content import as_object


def find_state(memory: Memory, wanted: Wanted, whole: bool) -> None:
    """Unless `whole`, only under the names that Strands is known to use."""
    directory, users = wanted.ownership.directory, {user.actor: user for user in wanted if user.actor}
    for actor, user in users.items():
        for keeper, session in directory.state_keepers(actor):
            events = events_in(memory, [(keeper, session)], payloads=True)
            others = set(directory.users_in(session)) - {actor}
            if not others and all(map(_is_strands_state, events)):
                user.events += [event._replace(content=None) for event in events]
            else:
                _doubt(user, events, others)
    if whole and users:
        _find_under_any_name(memory, wanted, users)


def _find_under_any_name(memory: Memory, wanted: Wanted, users: dict[str, Found]) -> None:
    """Three signs point to a made-up actor: a session of the user's, a name with their id, and no person's words.

    It takes two, since people share sessions and have similar names. Asking about every user would take hours, so an
    actor who owns records is looked at only for its name.
    """
    directory, by_session = wanted.ownership.directory, defaultdict[str, set[str]](set)
    for actor in users:
        for session in directory.sessions_of(actor):
            by_session[session].add(actor)

    def named_in(name: str) -> set[str]:
        words = mentions(name, in_part=True)
        return (words & users.keys()).union(*(by_session[session] for session in words & by_session.keys()))

    others = {name: named_in(name) for name in sorted(directory.actors - users.keys())}
    suspects = [name for name, named in others.items() if named or (by_session and name not in wanted.owners)]
    for keeper, sessions in zip(suspects, in_parallel(directory.sessions_of, suspects, 8), strict=True):
        for session in sorted(sessions):
            named, present = others[keeper], by_session.get(session, set())
            related = named - present if keeps_state(keeper, session) else named | present
            events = events_in(memory, [(keeper, session)], payloads=True) if related else []
            for actor in related:
                # The service lists `ana/kid` as a person of their own.
                is_both = actor in named & present and not keeper.startswith(f"{actor}/")
                if is_both or not any(map(_has_words_of_a_person, events)):
                    _doubt(users[actor], events, set())


def _doubt(user: Found, events: list[Event], others: set[str]) -> None:
    if events:
        user.doubtful_events += [event._replace(content=None) for event in events]
        user.rivals |= others | {events[0].actor}


def _is_strands_state(event: Event) -> bool:
    """A person can be called `agent_smith`, but does not speak in blobs."""
    payload = (event.content or {}).get("payload", [])
    return event.actor.endswith(f"_{event.session}") or all("blob" in part for part in payload)


def _has_words_of_a_person(event: Event) -> bool:
    """A framework can pass its state off as a user's turn, in JSON."""
    turns = (part.get("conversational", {}) for part in (event.content or {}).get("payload", []))
    return any(turn.get("role") == "USER" and as_object(turn["content"].get("text", "")) is None for turn in turns)
