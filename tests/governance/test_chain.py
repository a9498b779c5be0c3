import shutil

import pytest

from memory_lifecycle.lake.chain import Chain
from tests.stories import EXPIRED, Killed, hold


def findings(site, *arguments):
    done = site.cli("audit", "verify", "--tenant", "acme", "--json", *arguments)
    found = [(each["file"], each["problem"]) for each in done.json()["tenants"]["acme"]["findings"]]
    assert done.status == bool(found)
    return found


def named(site, pattern):
    return sorted(str(file.relative_to(site.folder / "lake")) for file in (site.folder / "lake").glob(pattern))


@pytest.fixture
def audited(site):
    site.add("Old.", EXPIRED), site.night(), site.add("Older.", EXPIRED), site.next_night(), hold(site, "--actor", "bo")
    assert findings(site) == []
    return site


def test_nights_requests_reruns_backfills_and_a_rename_all_verify(any_site):
    site, run = any_site, any_site.run()
    site.add("Old.", EXPIRED), site.add("Bo's.", 1, actor="bo")
    site.night(id=run.id), site.night(id=run.id), site.night(backfill=True)
    site.cli("erase", "--tenant", "acme", "--actor", "bo", "--yes")
    site.configure("corp", **site.drop_tenant("acme")), site.cli("tenant", "rename", "acme", "corp", "--yes")

    head = site.cli("run", "--json").json()["audit_heads"]["corp"]

    found = site.cli("audit", "verify", "--json").json()["tenants"]["corp"]
    assert (found["findings"], found["head"], found["unlinked"]) == ([], head, 0)
    assert found["files"] == len(site.lake.paths("actions")) + 2


@pytest.mark.parametrize("table", ["actions", "runs"])
def test_an_edited_added_or_missing_file_is_named_and_no_night_covers_for_it(audited, table):
    site, lake = audited, audited.lake
    first, *_, last = named(site, f"{table}/**/*.parquet")
    added = last.replace(".parquet", "-2.parquet")
    lake.write(added, lake.read(last)), lake.write(first, lake.read(last)), lake.delete([last])
    expected = [(first, "edited"), (added, "added"), (last, "missing")]

    assert findings(site) == expected
    site.next_night()
    assert findings(site) == expected


@pytest.mark.parametrize("position", [0, 2, -1])
@pytest.mark.parametrize("problem", ["edited", "missing"])
def test_a_link_that_is_edited_or_missing_is_named(audited, position, problem):
    site, link = audited, named(audited, "chain/**/*.json")[position]
    site.lake.write(
        link, site.lake.read(link).replace(b"2027-", b"2026-", 1)
    ) if problem == "edited" else site.lake.delete([link])

    assert site.next_night().problems == []
    assert findings(site) == [(link, problem)]


def test_a_chain_that_is_begun_again_says_so(audited):
    site = audited
    for folder in ("chain", "private/chain"):
        shutil.rmtree(site.folder / "lake" / folder)

    assert [problem for _, problem in findings(site)] == ["missing"]
    site.next_night()
    assert [problem for _, problem in findings(site)] == ["restarted"]


def test_only_a_published_head_shows_that_the_whole_lake_was_rolled_back(audited):
    site = audited
    shutil.copytree(site.folder / "lake", site.folder / "backup")
    head = site.cli("run", "--json").json()["audit_heads"]["acme"]
    hold(site)
    assert findings(site, "--head", head) == []

    shutil.rmtree(site.folder / "lake"), (site.folder / "backup").rename(site.folder / "lake")

    assert (findings(site), findings(site, "--head", head)) == ([], [("chain/tenant=acme", "head_not_found")])


def test_a_file_whose_writer_died_before_its_link_is_no_forgery_and_is_linked_by_the_next_night(audited, monkeypatch):
    site, before = audited, named(audited, "actions/**/*.parquet")

    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Chain, "_append", die), hold(site, "--actor", "cy")
    [orphan] = set(named(site, "actions/**/*.parquet")) - set(before)

    assert findings(site) == []
    site.next_night(days=5), site.lake.delete([orphan])
    assert findings(site) == [(orphan, "missing")]
