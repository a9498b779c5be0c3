"""The model is worth what it catches. Each bug has a seed that passes without it."""

from datetime import timedelta

import pytest

from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes import journal, preconditions
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.night import pack


def no_doubt(monkeypatch):
    """A delete that has not shown is taken to have failed, and its copy goes."""
    monkeypatch.setattr(journal, "DOUBT", timedelta(0))


def keepers_are_not_fetched(monkeypatch):
    monkeypatch.setattr(preconditions._Look, "_get", lambda _, entry: entry)


def holds_are_not_read_again(monkeypatch):
    """Only those count that the plan knew of."""
    monkeypatch.setattr(preconditions, "Holds", lambda tables, _: Holds(tables, tables.catalog().header.last_inventory))


def no_fence(monkeypatch):
    monkeypatch.setattr(Folder, "check_leases", lambda _: None)


def unfinished_packs_stay(monkeypatch):
    monkeypatch.setattr(pack, "unsound", lambda _: set())


BUGS = [
    (unfinished_packs_stay, 10, "is in 2 records"),
    (no_doubt, 39, "without a copy"),
    (keepers_are_not_fetched, 1328, "for no reason"),
    (holds_are_not_read_again, 1997, "which is held"),
    (no_fence, 1619, "after losing its lease"),
]


@pytest.mark.parametrize(("plant", "seed", "complaint"), BUGS, ids=[plant.__name__ for plant, *_ in BUGS])
def test_the_model_catches_a_planted_bug(play, monkeypatch, plant, seed, complaint):
    assert not play(seed)

    plant(monkeypatch)

    assert complaint in (play(seed) or "")
