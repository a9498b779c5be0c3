import pytest

from memory_lifecycle.agent import in_holdout
from tests.stories import ALIKE

USERS = [f"user-{number}" for number in range(20_000)]
INSIDE, OUTSIDE = (next(user for user in USERS if in_holdout(user, 0.5) == wanted) for wanted in (True, False))
HELLO = "The user said hello."


def test_the_holdout_is_a_stable_share_that_only_grows():
    small, large = ({user for user in USERS if in_holdout(user, share)} for share in (0.05, 0.2))
    assert (len(small), len(large), small < large) == (pytest.approx(1000, 0.1), pytest.approx(4000, 0.1), True)
    assert [in_holdout("ana", share) for share in (0, 1)] == [False, True]
    assert [user for user in USERS[:8] if in_holdout(user, 0.5)] == ["user-3", "user-6", "user-7"]
    with pytest.raises(ValueError, match="from 0 to 1"):
        in_holdout("ana", 5)


def test_its_users_are_exempt_from_all_but_ttls(site):
    site.configure(holdout=0.5, max_records_per_user=4, consolidation={"enabled": True})
    for user in (INSIDE, OUTSIDE):
        for text in (HELLO, *ALIKE, "Owns a canoe.", "Owns a canoe."):
            site.add(text, 50, actor=user)
        site.add("Lived in Oslo.", 400, actor=user)

    row = site.night()

    left = [record.text for record in site.memory.records.values() if f"/{INSIDE}/" in record.namespace]
    assert sorted(left) == sorted([HELLO, *ALIKE, "Owns a canoe.", "Owns a canoe."])
    assert (row.expired, row.pruned, row.consolidated > 0, row.holdout["spared"]) == (2, 1, True, 1)


def test_each_night_reports_how_many_spared_records_were_read_since(site):
    site.configure(holdout=0.5)
    read, reissued, unread = (site.add(f"{HELLO}{'!' * number}", 50, actor=INSIDE) for number in range(3))
    searched = site.add(HELLO, 50, actor=INSIDE, kind="summary")
    site.log("GetMemoryRecord", 10, record_id=unread)
    site.watch(11)
    assert site.night().holdout == {"spared": 4, "read": 0, "blind": 0}
    heir = site.memory.reissue(reissued)
    site.wait(days=1)
    site.log("GetMemoryRecord", 0.5, record_id=read), site.log("GetMemoryRecord", 0.5, record_id=heir)
    site.log("RetrieveMemoryRecords", 0.5, path=f"/summaries/{INSIDE}/")

    assert site.next_night().holdout == site.night().holdout == {"spared": 4, "read": 2, "blind": 1}
    assert (site.scores()[searched].reason, site.scores()[read].would_prune) == ("holdout", "junk")
    assert "4 records spared; read since: 2" in site.cli("run").out
    assert "it would have gone, because" in site.cli("explain", "--tenant", "acme", unread).out
    assert site.files_holding(INSIDE) == ["private/catalog/tenant=acme/catalog.parquet"]


def test_a_spared_record_frees_its_place_and_new_settings_start_the_count_again(site):
    site.configure(holdout=0.5, max_records_per_user=2)
    for number in range(5):
        site.add(f"The user owns {number} boats.", 50, actor=INSIDE)
    spared = [site.night().holdout["spared"], site.next_night().holdout["spared"]]
    site.configure(max_records_per_user=4)

    assert [*spared, site.next_night().holdout["spared"]] == [3, 3, 1]
