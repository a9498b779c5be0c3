"""One run of a job: its parameters as people really type them, its preview, and its result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config.tenant import digest
from memory_lifecycle.console.blocks import Confirmation, Offer, Page, link
from memory_lifecycle.console.reveal import transcript
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.lake import sealing
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.run import Run

P = ParamSpec("P")
R = TypeVar("R")
Leave = Callable[[str | None, str, str], dict[str, str]]


@dataclass
class Job:
    deployment: Deployment
    run: Run
    params: Mapping[str, Any]
    show: Callable[[Page], object]

    @cached_property
    def opened(self) -> tuple[Tables, Memory, Run]:
        return *self.deployment.tenant(self.required("tenant")), self.run

    @property
    def tables(self) -> Tables:
        return self.opened[0]

    @property
    def is_preview(self) -> bool:
        return not self.params.get("confirm")

    def one(self, name: str) -> str | None:
        """None if it is blank."""
        return sealing.plain(self.deployment.lake, (self.params.get(name) or "").strip()).strip() or None

    def required(self, name: str) -> str:
        if not (value := self.one(name)):
            raise UsageError(f"`{name}` is required, and was left blank")
        return value

    def lines(self, name: str) -> list[str]:
        """Without blank lines, surrounding spaces and repeats."""
        given = self.params.get(name) or []
        typed = [given] if isinstance(given, str) else given
        values = (sealing.plain(self.deployment.lake, value.strip()) for value in typed)
        return list(dict.fromkeys(line.strip() for value in values for line in value.splitlines() if line.strip()))

    def record_ids(self, name: str) -> list[str]:
        return " ".join(self.lines(name)).replace(",", " ").split()

    def actors(self) -> list[str]:
        for number, actor in enumerate(actors := self.lines("actors"), 1):
            try:
                checked_actor(actor)
            except UsageError as error:
                raise UsageError(f"id {number} of `actors` cannot be one: {error}. Give one id a line") from None
        return actors

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(given) if (given := self.one(name)) else None
        except ValueError:
            raise UsageError(f"`{name}` is not a date as YYYY-MM-DD") from None

    def again(self, label: str, job: str, *names: str) -> Offer:
        """The same request once more. An id that was given in the clear is not repeated so."""
        lake, params = self.deployment.lake, dict[str, Any](tenant=self.tables.name)
        for name in names:
            values = self.lines(name)
            if name in ("actor", "actors"):
                values = [sealing.sealed(lake, value) for value in values]
            params[name] = values[0] if name == "actor" else values
        return Offer(label, job, params)

    def confirmation(
        self, label: str, warning: str = "", grounds: object = None, of_tenant: bool = True
    ) -> Confirmation:
        """Call it before any change. It refuses to confirm a preview whose settings or `grounds` no longer hold."""
        now = self.deployment.lake.keyed(digest([of_tenant and self.tables.settings.policy_version, grounds]))[:12]
        if not self.is_preview and self.params.get("previewed") not in (None, "", now):
            raise RefusedError(
                "settings, lake, holds or records have changed since the preview, so this try did nothing"
            )
        return Confirmation(label, {"previewed": now}, warning)

    def publish(self, page: Page, confirmation: Confirmation | None = None) -> None:
        page.confirmation = confirmation if self.is_preview else None
        if self.params.get("write_text") and self.is_preview and page.tenant:
            with self.outbox() as leave:
                if text := transcript(self.deployment, page):
                    page.files |= leave(None, f"{self.run.slug}.txt", text)
        self.show(page)

    @contextmanager
    def outbox(self) -> Iterator[Leave]:
        """Read the text inside the block: what an erasure has taken meanwhile must not be written again."""
        tables = self.tables
        erasures = tables.erasures.all()

        def leave(owner: str | None, name: str, text: str) -> dict[str, str]:
            with tables.leases.erasing():
                if tables.erasures.all() != erasures:
                    raise LifecycleError("an erasure ran while the text was read, so it was not written; try again")
                path = tables.outbox.put(owner, name, text.encode(errors="replace"))
            return {path: tables.outbox.folder.url(path)}

        yield leave


def once(work: Callable[Concatenate[Job, P], R]) -> Callable[Concatenate[Job, P], R | None]:
    """A run that has succeeded and is then cleared would otherwise undo what people have decided since."""

    @wraps(work)
    def unless_finished(job: Job, /, *args: P.args, **kwargs: P.kwargs) -> R | None:
        if job.is_preview:
            return work(job, *args, **kwargs)
        run, tenant, folder = job.run, job.tables.name, job.tables.private("finished")
        if folder.exists(name := f"{run.due:%Y-%m-%dT%H%M%S}_{run.slug}"):
            audit = link("What it did", "audit", tenant, run=run.id, day=run.date)
            about = (
                "This run had succeeded before it was cleared, so nothing was done again. Start a new one to repeat it."
            )
            job.show(Page(title="Done already", tenant=tenant, about=about, links=[audit]))
            return None
        run.require_live()
        result = work(job, *args, **kwargs)
        folder.write(name, b"1")
        return result

    return unless_finished
