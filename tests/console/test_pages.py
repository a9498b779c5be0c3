import json
import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

from memory_lifecycle.errors import UsageError
from memory_lifecycle.night.report import report
from memory_lifecycle_page.render import render_report
from tests.consolidation.scripts import claiming
from tests.site import ago
from tests.stories import ALIKE, EXPIRED, UNUSED, add_many, hold


def counts_in(html):
    """Each number that is a link to a list of records, with that list's query."""
    links = re.findall(r'<a href="([^"]*/records\?[^"]*)"[^>]*>([\d,]+)</a>', html)
    return [(int(count.replace(",", "")), dict(parse_qsl(urlsplit(unescape(href)).query))) for href, count in links]


def run_page(site, row, **run):
    summary = report(site.run(id=row.run_id, **run), {"acme": row}) | {"prices": site.config.prices.model_dump()}
    return render_report([json.loads(json.dumps(summary))])


@pytest.fixture
def night(site):
    site.configure(mode="live", kinds={"episode": {"disposal": "delete"}})
    add_many(site, 3, EXPIRED), [site.add("New.", 1, actor=f"u{number}") for number in range(30)]
    site.add("The user owns a canoe.", UNUSED * 2, actor="bo")
    site.add("They met in Oslo.", EXPIRED, kind="episode"), site.add("Mail me at bo@example.com.", 2, actor="bo")
    site.add(ALIKE[0], 70), site.add(ALIKE[1], 60), site.watch()
    return site.night()


def test_every_count_of_a_night_opens_that_many_records(site, console, night):
    replay = site.night(date=ago(1).date())
    pages = [run_page(site, night), run_page(site, replay, date=ago(1).date()), console.page("tenant").html]

    for html in pages:
        assert len(counts_in(html)) > 4
        for count, query in counts_in(html):
            assert console.page("records", **query).data["blocks"][0]["total"] == count, query
    assert (night.archived, night.deleted) == (night.expired + night.pruned + night.consolidated - 1, 1)


def test_every_bar_opens_that_many_records(site, console, night):
    tenant = console.page("tenant")
    bars = [bar for title in ("By kind", "By age", "By label", "Largest users") for bar in tenant.block(title)["bars"]]

    assert len(bars) == 16
    for cell, count in bars:
        assert console.page(**cell["to"] | {"page": "records"}).data["blocks"][0]["total"] == count, cell
    for band, count in enumerate(night.histogram):
        assert (
            console.page("records", run=night.run_id, day=ago(0).date(), band=band).data["blocks"][0]["total"] == count
        )


def test_the_pages_of_a_list_have_each_record_once(console, night):
    parts = [console.page("records", offset=offset) for offset in (0, 25, 50)]

    names = [row[0]["text"] for part in parts for row in part.data["blocks"][0]["rows"]]
    assert len(names) == len(set(names)) == night.records_after
    assert "1 to 25 of" in parts[0].words


def test_no_page_holds_text_or_a_user_id_and_each_can_reveal_them(site, console):
    canary = site.add("The user has Zanzibar fever.", 40, actor="canary-id", metadata={"risk": "high"})
    site.add("The user left Zanzibar.", EXPIRED, actor="canary-id"), site.watch(), site.night()
    console.do("hold", actor="canary-id", reason="Zanzibar v. us", owner="legal")
    key = site.tables().lake.keyed("canary-id")

    pages = {name: {} for name in ("tenant", "records", "review", "holds", "audit", "erasures", "merges", "registry")}
    shown = {
        name: console.page(name, **q)
        for name, q in (pages | {"record": {"record": canary}, "user": {"user": key}}).items()
    }

    assert not [name for name, page in shown.items() if re.search("Zanzibar|canary", page.html + str(page.data))]
    assert {"The user has Zanzibar fever.", "The user left Zanzibar.", "canary-id"} <= set(shown["user"].texts)
    assert set(shown["holds"].texts) == {"Zanzibar v. us", "canary-id"}
    assert "/facts/canary-id/" in shown["record"].texts


def test_a_reference_reveals_nothing_of_another_tenant(site, console):
    site.configure(namespace="/acme/"), site.configure("beta", memory_id=site.memory.id, namespace="/beta/")
    theirs = site.add("Beta's secret.", 1, kind="other", namespace="/beta/ana/")
    site.watch(), site.night(), site.night("beta")

    shown = console.reveal([f"record acme {theirs}", f"record beta {theirs}", "record ../beta x", "nonsense"])

    assert [name for name, found in shown.items() if not found.is_missing] == [f"record beta {theirs}"]


def test_a_records_story_has_its_terms_its_rule_its_holds_and_its_day(site, console):
    record = site.add("The user speaks Basque.", 1)
    site.watch(), site.night(), hold(site, "--record", record, "--until", "2027-04-01")

    story = console.page("record", record=record)

    terms = next(block for block in story.data["blocks"] if block["type"] == "bars")
    assert sum(value for _, value in terms["bars"]) == pytest.approx(site.scores()[record].score, abs=0.002)
    assert "keep, because it was created or used recently" in story.words
    assert "However it is used, it is due for removal on 2028-03-0" in story.words
    assert story.block("Holds")["total"] == 1
    assert [offer["job"] for offer in story.data["offers"]] == ["correct", "hold", "forget"]


@pytest.mark.parametrize(
    ("mode", "effect"),
    [("shadow", "Nothing happens in shadow mode"), ("soft", "night archives it"), ("live", "deletes it for good")],
)
def test_a_question_says_what_remove_does_in_this_mode(site, console, mode, effect):
    site.configure(mode=mode, kinds={"fact": {"disposal": "delete"}})
    site.add("The user has asthma.", 40, metadata={"risk": "high"}), site.watch(), site.night()

    page = console.page("review")

    assert effect in page.words
    assert "Age 40 days Use no access was seen" in page.words
    assert "The user has asthma." in page.texts


def test_a_conflict_shows_both_texts(site, console):
    site.add("The user drives a Volvo.", 9), site.add("The user sold the car.", 2)
    site.sandbox.model = claiming("supersede", confidence=0.4)
    site.watch(), site.night()

    page = console.page("review")

    assert {"The user drives a Volvo.", "The user sold the car."} < set(page.texts)
    assert "Age 9 days; the newer one 2 days" in page.words


def test_a_question_does_not_show_a_text_that_the_answer_would_not_bind_to(site, console):
    record = site.add("The user has asthma.", 40, metadata={"risk": "high"})
    site.watch(), site.night(), site.memory.edit(record, "The user likes tea.")

    assert "has changed or gone since it was queued" in " ".join(console.page("review").texts)


def test_a_shadow_nights_merges_can_be_read(site, console):
    site.configure(mode="shadow")
    site.add(ALIKE[0], 10), site.add(ALIKE[1], 5), site.watch(), site.night(preview_merges=True)

    texts = console.page("merges").texts

    assert set(ALIKE) < set(texts)
    assert len(texts) == 3


def test_a_list_of_all_holds_names_a_tenant_that_it_cannot_read(site, console):
    site.add_tenant("beta"), hold(site)
    console.do("hold", tenant="beta", reason="Case 8", owner="legal")
    [path] = site.tables("beta").private("holds").paths()
    site.tables("beta").private("holds").write(path, b"{")

    page = console.page("holds", tenant="")

    assert "This list lacks some tenants beta:" in page.words
    assert page.data["blocks"][-1]["total"] == 1


@pytest.mark.parametrize(
    ("page", "query", "why"),
    [
        ("records", {"offset": "-1"}, "offset"),
        ("records", {"age": "old"}, "an age is one of"),
        ("records", {"run": "gone", "day": "2027-03-10"}, "no scores of that run"),
        ("receipt", {"receipt": "../../private/registry"}, "receipt"),
        ("audit", {"first": "2027-03-10", "last": "2027-03-01"}, "is after the last"),
        ("tenant", {"tenant": "acne"}, "there is no tenant 'acne'"),
    ],
)
def test_a_wrong_address_is_explained(console, page, query, why):
    with pytest.raises(UsageError, match=why):
        console.page(page, **query)


def test_a_tenant_with_no_night_has_every_page(console):
    for name in ("tenant", "records", "user", "review", "merges", "audit", "holds", "erasures", "registry"):
        assert console.page(name).data["title"]
