"""The actors and sessions that the service lists. It keeps their names after their events have gone."""

from collections import defaultdict
from functools import cache

from memory_lifecycle.aws.events import actors_of, sessions_of
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import in_parallel

# Older Strands session managers kept a session's state as events of the actors `session_ID` and `agent_NAME`.
SESSION_STATE, AGENT_STATE = "session_", "agent_"


class Directory:
    """Each list is fetched when it is first needed, and once."""

    def __init__(self, memory: Memory) -> None:
        self.denial = ""
        self.sessions_of = cache(lambda actor: frozenset(sessions_of(memory, actor)))
        self._actors = cache(lambda: frozenset(actors_of(memory)))
        self._by_session = cache(self._index_sessions)

    @property
    def actors(self) -> frozenset[str]:
        """Empty for a role that may not list them. Less is then proved, and holds cover more."""
        try:
            return frozenset() if self.denial else self._actors()
        except AwsError as error:
            if error.status != 403:
                raise
            self.denial = str(error)
            return frozenset()

    def users_in(self, session: str) -> list[str]:
        """Session ids are unique only within an actor, and no call goes from one to the other, so this asks of all."""
        actors = self._by_session().get(session, [])
        return [actor for actor in actors if not keeps_state(actor, session)] or actors

    def state_keepers(self, actor: str) -> list[tuple[str, str]]:
        """The made-up actors in a user's sessions, each with the session."""
        sessions = self.sessions_of(actor)
        agents = [name for name in self._actors() if name.startswith(AGENT_STATE)] if sessions else []
        found = {(agent, session) for agent in agents for session in self.sessions_of(agent) & sessions}
        found |= {(name, session) for session in sessions if (name := SESSION_STATE + session) in self._actors()}
        return sorted(pair for pair in found if pair[0] != actor)

    def _index_sessions(self) -> dict[str, list[str]]:
        found, actors = defaultdict(list), sorted(self._actors())
        for actor, sessions in zip(actors, in_parallel(self.sessions_of, actors, 8), strict=True):
            for session in sessions:
                found[session].append(actor)
        return found


def keeps_state(actor: str, session: str) -> bool:
    return actor == SESSION_STATE + session or actor.startswith(AGENT_STATE)
