"""What a person does in the console, inside Airflow's frame, whether or not the web server reaches the lake."""

import re
from pathlib import Path

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=document.title=1> {{ 7 * 7 }}"


class Screens:
    def __init__(self, page, airflow, reach):
        self.page, self.airflow, self.is_near = page, airflow, reach == "near"
        self.frame = page.frame_locator("iframe")
        self.main = self.frame.locator("main")
        self.addresses = []
        page.on("request", lambda request: self.addresses.append(request.url))

    def log_in(self, user):
        self.page.goto("/auth/login/")
        self.page.fill("#username", user)
        self.page.fill("#password", self.airflow.password)
        self.page.press("#password", "Enter")
        self.page.wait_for_url(lambda url: "/auth/login" not in url)

    def enter(self):
        self.log_in("admin")
        self.page.get_by_role("link", name="Memory", exact=True).click()
        expect(self.main).to_contain_text("Saved by the last run")

    def go(self, locator):
        """Clicks, and waits for the next page, and for its run if it has one."""
        with self.page.expect_event("framenavigated"):
            locator.click()
        expect(self.frame.locator("h1")).to_be_visible()
        if (fetch := self.frame.get_by_role("button", name="Fetch it with a DAG run")).count():
            assert not self.is_near
            expect(self.main).to_contain_text("The web server cannot read it: it has had no answer")
            return self.go(fetch)
        expect(self.frame.locator("main:not([data-follow])")).to_be_visible()
        return None

    def link(self, name, within=None):
        self.go((within or self.frame).get_by_role("link", name=name, exact=True).first)

    def press(self, name):
        self.go(self.frame.get_by_role("button", name=name, exact=True).first)

    def job(self, title, **fields):
        self.link("Jobs"), self.link(title)
        self.fill(**fields)

    def fill(self, **fields):
        for name, value in fields.items():
            self.frame.locator(f"#{name}").fill(value)

    def find(self, wanted):
        self.frame.get_by_placeholder("A user's or a record's id").fill(wanted)
        self.press("Find")

    def status(self, words):
        expect(self.frame.locator("[data-status]")).to_have_text(words)
        expect(self.frame.locator("[data-state]")).to_have_attribute("data-state", "success")

    def reads(self, *texts):
        """On the page; or from afar in the file that it names, and then not on the page."""
        if self.is_near:
            for text in texts:
                expect(self.main).to_contain_text(text)
            return
        path = Path(self.frame.locator("[data-file]").first.inner_text())
        assert "private/outbox/" in str(path)
        assert all(text in path.read_text() for text in texts)
        assert not re.search("|".join(map(re.escape, texts)), self.main.inner_text())
