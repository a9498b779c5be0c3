"""Each kind of file in the lake is cut, and deleted. The tenant's operator does only what the messages say."""

import re
import shutil
from pathlib import Path

import pytest

from memory_lifecycle import clock
from memory_lifecycle.night.in_process import night
from tests.promises.saved import SavedStore
from tests.stories import ALIKE, DELETE, EXPIRED, Killed, hold, kill_after, log_query

DERIVED = [
    "alerts/*/*",
    "ingest/days.json",
    "ingest/trails.json",
    "ingest/files/*",
    "leases/*",
    "private/chain/*/head.json",
    "private/chain/*/key",
    "private/digest/*/*",
    "private/embeddings/*/*/*",
    "private/erasures/*/index",
    "private/late/*/*",
    "private/marks/*/*",
    "private/measures/*/*",
    "private/queries/*/*",
    "private/queue/*/*",
    "private/registry.spare.json",
    "private/totals/*/*",
    "secret.check",
    "witness/*",
]
TRUTH = [
    "access/*/*",
    "actions/*/*/*",
    "chain/*/*/*",
    "format.json",
    "private/answers/*/*",
    "private/approvals/*/*",
    "private/archive/*/*/*/*",
    "private/catalog/*/*",
    "private/erasures/*/*.json",
    "private/erasures/*/closed/*",
    "private/holds/*/*",
    "private/intents/*/*",
    "private/policies/*/*",
    "private/registry.json",
    "private/secret",
    "private/work/*/*/*/*.*",
    "private/work/*/*/*/summaries/*",
    "receipts/*/*",
    "runs/*/*/*/*",
    "scores/*/*/*/*",
]
HELD, KEPT = "Held by its id.", "Kept by a reviewer."
ACME = ("--tenant", "acme")


class Operator:
    def __init__(self, site, file):
        self.site, self.file, self.backup, self.was_told = site, file, file.read_bytes(), False

    def does(self, *arguments):
        """Until it works."""
        for _ in range(4):
            if (done := self.site.cli(*arguments)).status == 0:
                return done
            self.was_told = True
            self.follow(" ".join((done.out + done.err).split()))
        pytest.fail(f"the remedy does not work for {arguments}: {done.out}{done.err}")

    def follow(self, message):
        assert "unexpected" not in message
        if command := re.search(r"`memory-lifecycle (ingest[^`]*|repair)`", message):
            self.site.cli(*command[1].split(), *["--yes"] * (command[1] == "repair"))
        elif "or else delete it" in message:
            self.file.unlink()
        elif "from a backup" in message:
            self.file.write_bytes(self.backup)
        else:  # the next night must be the remedy
            self.site.wait(days=1), self.site.watch(2)


@pytest.fixture(scope="session")  # a worker can come back to this file, and its lake is still there
def lived():
    return {}


@pytest.fixture
def site(quick_site, lived, tmp_path_factory):
    """The story is told once, and each test gets a copy of its end."""
    site, home = quick_site, tmp_path_factory.getbasetemp() / "every-file"
    site.configure_all(lake=str(home / "lake"), trails=[str(home / "trail")])
    site.configure(consolidation={"enabled": True, "embedding_model_id": "cohere.embed-v4:0"}, scorer="value")
    site.trail, site.root = home / "trail", home / "lake"
    if not lived:
        site._watched.clear(), site.watch(40)
        lived["ids"] = tell_story(site)
        lived["state"] = SavedStore(site.sandbox, site.memory), clock.now(), set(site._watched)
        shutil.copytree(home, f"{home}-saved")
    store, moment, watched = lived["state"]
    store.load(site.sandbox, site.memory), site.clock.move_to(moment)
    shutil.rmtree(home), shutil.copytree(f"{home}-saved", home)
    site.ids, site._watched = lived["ids"], set(watched)
    return site


def tell_story(site):
    ids = {"held": site.add(HELD, EXPIRED, actor="hal"), "kept": site.add(KEPT, 40, metadata={"risk": "high"})}
    site.add(ALIKE[0], 2), site.add(ALIKE[1], 1), site.add("Risky.", 40, actor="bo", metadata={"risk": "high"})
    site.add("Gone for good.", EXPIRED, actor="dee"), site.add("Eve's.", 1, actor="eve")
    ids["archived"] = site.add("Archived.", EXPIRED, actor="cy")
    hold(site, "--record", ids["held"])
    site.cli("run", "--approve", 1)
    site.cli("review", "answer", *ACME, ids["kept"], "keep")
    site.cli("erase", *ACME, "--actor", "dee", "--yes")
    site.next_night(days=6)
    site.cli("erase", *ACME, "--actor", "eve", "--yes")
    site.add("In flight.", EXPIRED, actor="fay"), log_query(site, "/facts/ana/", "tea")
    with pytest.raises(Killed):
        night(*kill_after(site, DELETE), site.run(purpose="killed"))
    site.lake.write("alerts/date=2027-03-10/run.json", b"{}")
    return ids


def test_the_story_leaves_each_kind_of_file_and_no_other(site):
    kinds = [{file for file in site.root.glob(kind) if file.is_file()} for kind in DERIVED + TRUTH]

    assert [kind for kind, files in zip(DERIVED + TRUTH, kinds, strict=True) if not files] == []
    assert set(filter(Path.is_file, site.root.rglob("*"))) == set().union(*kinds)


@pytest.mark.parametrize("mishap", ["cut", "deleted"])
@pytest.mark.parametrize("kind", DERIVED + TRUTH)
def test_nothing_held_goes_nothing_false_is_said_and_the_remedy_works(site, kind, mishap):
    file = max(filter(Path.is_file, site.root.glob(kind)))
    operator = Operator(site, file)
    file.write_bytes(operator.backup[: len(operator.backup) // 2]) if mishap == "cut" else file.unlink()
    site.add("Due tonight.", EXPIRED, actor="gil"), site.wait(days=1), site.watch(2)

    if (first := site.cli("run")).status == 0:
        assert "Due tonight." not in site.texts()
    receipt = site.cli("erase", *ACME, "--actor", "ana", "--yes", "--json")
    if receipt.status == 0:
        assert (site.files_holding("/ana/"), KEPT in site.texts()) == ([], False)
    else:
        operator.does("erase", *ACME, "--actor", "ana", "--yes")
    night = operator.does("run", "--json").json()["tenants"]["acme"]

    assert (sorted(site.texts()), night["records_after"]) == ([HELD, "Risky."], 2)
    assert site.files_holding("/ana/") == site.files_holding("/dee/") == []
    assert operator.does("explain", *ACME, site.ids["held"], "--json").json()["holds"]
    if kind in DERIVED:
        assert (first.status, operator.was_told) == (0, False), first.out
    if "archive" not in kind:
        operator.does("restore", *ACME, "--record", site.ids["archived"], "--yes")
        assert "Archived." in site.texts()
