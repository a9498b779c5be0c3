"""Runs a job as its task does, and draws pages as the web server does, with no Airflow in between."""

import re
from html import unescape
from types import SimpleNamespace

import pytest

from memory_lifecycle import jobs
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.jobs.job import Call
from memory_lifecycle.jobs.runner import perform, read
from memory_lifecycle.pages import lake
from memory_lifecycle.pages.blocks import as_data
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.reveal import reveal
from memory_lifecycle_page.render import render

ADMIN = SimpleNamespace(sees_text=True, may_start=lambda _: True)


class Shown:
    def __init__(self, console, page, error=None):
        self.data, self.error = page and as_data(page), error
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
        return Shown(self, lake.page(self._site.deployment, page, Query.of({"tenant": "acme"} | query)))

    def reveal(self, references):
        return reveal(self._site.deployment, references)

    def call(self, run=None):
        return Call(run or self._site.run(), "dag", self._site.config_file)

    def run(self, dag, run=None, **params):
        """`dag` is its id without `memory_`."""
        siblings, params, call = jobs.of_dag(f"memory_{dag}"), {"tenant": "acme"} | params, self.call(run)
        try:
            result = perform(read(jobs.meant(siblings, params), siblings, params, call), call)
        except LifecycleError as error:
            return Shown(self, None, error)
        return Shown(self, result.pages[0], result.error)

    def confirm(self, dag, preview, **params):
        return self.run(dag, **params | preview.data["confirmation"]["params"], confirm=True)

    def do(self, dag, **params):
        return self.confirm(dag, self.run(dag, **params), **params)


@pytest.fixture
def console(site):
    return Console(site)
