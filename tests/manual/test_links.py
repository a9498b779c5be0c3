import re

import pytest

from memory_lifecycle.project import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"])


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    found = (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in found]


def anchors(page):
    return [
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {to for to, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_every_page_that_the_code_names_exists():
    files = [path for top in ("include", "dags", "deploy", "benchmarks") for path in (ROOT / top).rglob("*.*")]
    texts = (path.read_text() for path in files if path.suffix in (".py", ".yaml", ".sh"))

    assert {
        name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text) if not (ROOT / name).exists()
    } == set()
