"""The library's messages name commands. Here there is no shell, so each becomes a link to the form that does it."""

import re

from markupsafe import Markup, escape

from memory_lifecycle_page import addresses
from memory_lifecycle_page.jobs import JOBS

# By the pattern of a command. Its groups fill in the form.
FORMS = {
    r"tenant rename (?P<renamed_from>\S+) (?P<tenant>\S+)": "rename",
    r"tenant move(?: (?P<tenant>\S+))?": "move",
    r"hold release (?P<release>\S+) --tenant (?P<tenant>\S+)": "release",
    r"erase --tenant (?P<tenant>\S+) --sweep --yes": "sweep",
    r"ingest(?: --from (?P<first>\S+) --to (?P<last>\S+))?": "ingest",
    r"run --tenant (?P<tenant>\S+) --approve (?P<approve>\d+)": "night",
    r"run --tenant \S+": "night",
    r"doctor(?: --(?P<exam>exam))?": "doctor",
    r"restore --(?:run|record)": "restore",
    r"forget": "forget",
    r"repair": "repair",
}
PAGES = {
    "tenant list": ("Tenants in the lake", "registry"),
    "hold list": ("Holds", "holds"),
    "review list": ("Review", "review"),
    "restore --list-runs": ("Audit", "audit"),
}


def advised(message: object) -> Markup:
    """Escaped, with what stands in backticks as code or as a link."""
    parts = re.sub(r", or trigger the DAG with approve = \{.*?\}", "", str(message)).split("`")
    if len(parts) % 2 == 0:
        return escape(message)
    return Markup().join(_command(part) if number % 2 else part for number, part in enumerate(parts))


def _command(code: str) -> Markup:
    command, link = code.removeprefix("memory-lifecycle "), Markup('<a href="{}">{}</a>').format
    for pattern, job in FORMS.items():
        if found := re.fullmatch(pattern, command):
            return link(addresses.page(f"jobs/{job}", **found.groupdict()), f"“{JOBS[job].title}”")
    if command in PAGES:
        return link(addresses.page(PAGES[command][1]), PAGES[command][0])
    return Markup("its page") if command == "explain" else Markup("<code>{}</code>").format(code)
