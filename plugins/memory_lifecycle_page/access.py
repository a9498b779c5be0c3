"""Who may see counts, who may see text, and who may start a run. Airflow leaves a plugin's routes open to anyone."""

import json
import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.dag import DagModel
from airflow.models.log import Log
from airflow.utils.session import create_session
from fastapi import Depends, HTTPException, Request

from memory_lifecycle_page import NIGHTLY

log = logging.getLogger(__name__)

TEXT = "Memory Text"


@dataclass
class Person:
    user: Any

    def may_read(self, dag_id: str) -> bool:
        return self._may("GET", DagAccessEntity.XCOM, dag_id)

    def may_start(self, dag_id: str) -> bool:
        return self._may("POST", DagAccessEntity.RUN, dag_id)

    @cached_property
    def sees_text(self) -> bool:
        manager = get_auth_manager()
        if isinstance(manager, SimpleAuthManager):  # which gives every viewer every custom permission
            return str(self.user.role).lower() == "admin"
        return bool(manager.is_authorized_custom_view(method="GET", resource_name=TEXT, user=self.user))

    def require(self, dag_id: str) -> None:
        if not self.may_read(dag_id):
            raise HTTPException(403, f"This needs the permission to read the DAG {dag_id} and its XComs.")

    def require_start(self, dag_id: str) -> None:
        if not self.may_start(dag_id):
            raise HTTPException(403, f"This needs the permission to start runs of {dag_id}.")

    def views(self, what: list[str]) -> None:
        """Call it before any text or user id is read. What cannot be logged is not shown."""
        if not self.sees_text:
            raise HTTPException(403, f"Text and user ids need the permission “can read on {TEXT}”.")
        name, extra = self.user.get_name(), json.dumps({"viewed": [reference[:140] for reference in what]})
        with create_session() as session:
            session.add(Log(event="memory_text_viewed", owner=name, owner_display_name=name, extra=extra))

    def _may(self, method: Literal["GET", "POST"], entity: DagAccessEntity, dag_id: str) -> bool:
        details = DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))
        manager = get_auth_manager()
        return bool(manager.is_authorized_dag(method=method, access_entity=entity, details=details, user=self.user))


def _logged_in(request: Request, user: GetUserDep) -> Person:
    """The login cookie also goes with a form that a sibling site submits."""
    site, origin = request.headers.get("sec-fetch-site"), urlsplit(request.headers.get("origin", "")).netloc
    if request.method != "GET" and not (site == "same-origin" if site else origin == request.headers.get("host")):
        raise HTTPException(403, "This request did not come from the console's own page, so nothing was started.")
    return Person(user)


Anyone = Annotated[Person, Depends(_logged_in)]


def _reader(person: Anyone) -> Person:
    person.require(NIGHTLY)
    return person


Reader = Annotated[Person, Depends(_reader)]


def declare_permission() -> None:
    """So that FAB lists it among a role's choices. Admin gets it, as it gets every permission."""
    manager: Any = get_auth_manager()
    if not getattr(manager, "flask_app", None):
        return
    try:
        with manager.flask_app.app_context():
            if not manager.security_manager.get_permission("can_read", TEXT):
                manager.security_manager.create_permission("can_read", TEXT)
                manager.security_manager.update_admin_permission()
    except Exception:
        log.exception("The permission %r could not be made, so nobody sees text until the next start", TEXT)
