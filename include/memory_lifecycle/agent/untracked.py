"""Notices the searches of clients that were never tracked, such as one that a framework made for itself."""

import logging
import re
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

from botocore.history import get_global_history_recorder

log = logging.getLogger(__name__)

SERVICE = "bedrock-agentcore"
PIPELINE = "memory-lifecycle/"  # in the user agent of the pipeline's own calls
SEARCH = re.compile(r"/memories/([^/]+)/retrieve$")

hooked = ContextVar("hooked", default=False)  # whether the call under way has reached a hook of `track`


class Watch:
    """Listens to botocore's history, the one place that hears every client, however and whenever it was made."""

    def __init__(self) -> None:
        self._listening = self._missed = False
        self._warned: set[str] = set()

    def start(self) -> None:
        if not self._listening:
            self._listening = True
            get_global_history_recorder().add_handler(self)
            get_global_history_recorder().enable()

    def missed(self) -> bool:
        """Whether there was such a search since this was last asked."""
        missed, self._missed = self._missed, False
        return missed

    def emit(self, event: str, payload: Any, source: str) -> None:
        if event == "API_CALL" and payload["service"] == SERVICE:
            hooked.set(False)
        elif event == "HTTP_REQUEST" and not hooked.get():
            search = SEARCH.search(payload["url"])
            if search and PIPELINE not in str(payload["headers"].get("User-Agent")):
                self._miss(unquote(search[1]).rpartition("/")[2])

    def _miss(self, memory_id: str) -> None:
        self._missed = True
        if memory_id not in self._warned:
            self._warned.add(memory_id)
            log.warning(
                "A search of %s is missing from the usage log, because its client is not tracked. A tracked session "
                "covers only the clients that it makes afterwards, and a framework may make its own. Track the client "
                "itself: track(store.client, ...) for LangGraph, track(manager.memory_client, ...) for Strands.",
                memory_id,
            )
