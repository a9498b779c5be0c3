"""Runs a job as its task does, and draws pages as the web server does, with no Airflow in between."""

import json
import re
from html import unescape
from types import SimpleNamespace

import msgspec
import pytest

from memory_lifecycle.console import pages
from memory_lifecycle.console.jobs.job import Job
from memory_lifecycle.console.query import Query
from memory_lifecycle.console.reveal import reveal
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle_page.render import render

ADMIN = SimpleNamespace(sees_text=True, may_start=lambda _: True)


class Shown:
    def __init__(self, console, page, error=None):
        self.data, self.error = json.loads(msgspec.json.encode(page)), error
        if page:
            values = {"page": self.data, "person": ADMIN, "sees_text": True, "tenant": page.tenant, "query": {}}
            self.html = render("lake.html", **values)
            self.words = " ".join(unescape(re.sub(r"<head>.*</head>|<[^>]*>", " ", self.html, flags=re.S)).split())
            self._console = console

    @property
    def texts(self):
        """What a person with the permission would be shown."""
        references = map(unescape, re.findall(r'data-private="([^"]*)"', self.html))
        return [found.text for found in self._console.reveal(references).values()]

    def block(self, title):
        return next(block for block in self.data["blocks"] if block["title"] == title)


class Console:
    def __init__(self, site):
        self._site = site

    def page(self, page, **query):
        return Shown(self, pages.page(self._site.deployment, page, Query.of({"tenant": "acme"} | query)))

    def reveal(self, references):
        return reveal(self._site.deployment, references)

    def run(self, job, run=None, **params):
        shown, params = [None], {"tenant": "acme"} | params
        try:
            job(Job(self._site.deployment, run or self._site.run(), params, shown.append))
        except LifecycleError as error:
            return Shown(self, shown[-1], error)
        return Shown(self, shown[-1])

    def confirm(self, job, preview, **params):
        return self.run(job, **params | preview.data["confirmation"]["params"], confirm=True)

    def do(self, job, **params):
        return self.confirm(job, self.run(job, **params), **params)


@pytest.fixture
def console(site):
    return Console(site)
