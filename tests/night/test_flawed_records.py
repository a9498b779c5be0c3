"""One record that cannot be read whole stops nothing else."""

import json

import pytest

from tests.stories import EXPIRED

FLAWS = {"half an emoji": "Ana loves \ud83d", "no text": ""}


@pytest.fixture(params=FLAWS.values(), ids=FLAWS)
def flawed(request, quick_site):
    quick_site.add("Bo lived in Oslo.", EXPIRED, actor="bo")
    return quick_site.add(request.param, 1)


def test_it_is_named_and_the_night_goes_on(quick_site, flawed):
    row = quick_site.night()

    assert (row.outcome, row.expired, list(quick_site.memory.records)) == ("success", 1, [flawed])
    assert any(flawed in note for note in row.notes)


@pytest.mark.parametrize(
    "command",
    [("erase", "--tenant", "acme", "--actor", "ana"), ("tenant", "offboard", "acme")],
    ids=["erase", "offboard"],
)
def test_it_is_erased(quick_site, flawed, command):
    assert quick_site.cli(*command, "--yes").status == 0
    assert flawed not in quick_site.memory.records


def test_a_ttl_takes_it_only_if_a_copy_can_be_made(quick_site):
    for text in FLAWS.values():
        quick_site.add(text, EXPIRED)

    assert quick_site.night().decisions == {"fact/expire/ttl": 1, "fact/keep/unreadable": 1}
    assert [copy.text for copy in quick_site.archived()] == ["Ana loves \ufffd"]


def test_half_an_emoji_stops_no_export_and_no_embedding(site):
    site.configure(consolidation={"embedding_model_id": "amazon.titan-embed-text-v2:0"})
    for text in ("Tea \ud83d", "Green tea"):
        site.add(json.dumps({"preference": text}), 1, kind="preference", metadata={"topic": text})
    site.add(json.dumps({"preference": "Mint tea"}), 1, kind="preference", metadata={"topic": "Tea \ud83d"})
    site.add(json.dumps({"Key \ud83d": "Tea"}), 1)
    site.memory.add_event("ana", "s1", "Hi \ud83d")

    assert site.night().problems == []
    for name in ("ana.json", "ana.html"):
        assert site.cli("export", "--tenant", "acme", "--actor", "ana", "--out", site.folder / name).status == 0
        assert "Hi \ufffd" in (site.folder / name).read_text()
