import math
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.local import Scratch
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Entry
from memory_lifecycle.policy.decisions import Ttls, decide
from memory_lifecycle.policy.limits import ceiling
from memory_lifecycle.policy.scorers import SIGNALS
from tests.site import A_YEAR

NOW = datetime(2027, 3, 10, 2, tzinfo=UTC)
ORDINARY = {
    "record_id": "mem-1",
    "namespace": "/facts/ana/",
    "kind": "fact",
    "size": 20,
    "access_count": 0,
    "recent_accesses": 0,
    "confidence": 0.5,
    "density": 0.0,
    "redundancy": 0.0,
    "flagged": False,
    "held": False,
    "sensitive": False,
    "exposed": False,
    "volatile": False,
    "condemned": False,
    "retention_policy": None,
    "inherits_delete": False,
    "specificity": 0.5,
    **dict.fromkeys(["junk", "over_budget", "holdout", "restored_in_bulk"], False),
    **dict.fromkeys(["reads", "uses", "activation", "missed_days"], 0),
    "would_prune": None,
}


def tenant(**settings):
    return Tenant(memory_id="support-AbCdEf1234", **{"scorer": "decay", "kinds": A_YEAR} | settings)


def record(age, idle=None, spared=None, created=None, **signals):
    """All times are in days before now."""
    days = {
        "origin": age,
        "created": created or age,
        "last_accessed_at": idle,
        "spared_at": spared,
        "maybe_read_at": None,
        "restored": None,
    }
    moments = {name: [None if n is None else NOW - timedelta(days=n)] for name, n in days.items()}
    return pd.DataFrame(moments, dtype="datetime64[us, UTC]").assign(**ORDINARY | signals)


def decide_all(records, coverage=1.0, dark=1000, **settings):
    policy = tenant(**settings)
    records = Ttls(Catalog(Table(Entry, Scratch("empty"))), policy).join(records)
    return decide(records, policy, NOW, coverage, NOW - timedelta(days=dark))


def judge(record, **circumstances):
    return next(decide_all(record, **circumstances).itertuples())


def fate(record, **circumstances):
    row = judge(record, **circumstances)
    return f"{row.decision}/{row.reason}"


@pytest.mark.parametrize(("age", "score"), [(0, 0.75), (34.25, 0.3), (45, 0.225), (-3, 0.75)])
def test_decay_of_a_record_that_is_never_read(age, score):
    assert judge(record(age)).score == pytest.approx(score, abs=5e-5)


def test_a_never_read_record_is_pruned_after_34_days_not_45():
    assert [fate(record(age)) for age in (34.24, 34.25)] == ["keep/useful", "prune/low_score"]


@pytest.mark.parametrize(("accesses", "term"), [(10, 0.05), (50, 0.25), (500, 0.25)])
def test_decay_weighs_age_idleness_and_accesses(accesses, term):
    expected = 0.40 * math.exp(-0.026755 * 60) + 0.35 * math.exp(-0.026755 * 20) + term
    assert judge(record(60, idle=20, access_count=accesses)).score == pytest.approx(expected, abs=1e-5)


def test_a_tenant_sets_the_pace_and_the_weights():
    settings = {"prune_days": "support", "threshold": 0.5, "weights": {"age": 0.65, "accesses": 0}}
    assert judge(record(14, idle=7, access_count=50), **settings).score == pytest.approx(0.65 * 0.25 + 0.35 * 0.5)


@pytest.mark.parametrize(
    ("signals", "score", "decision"),
    [
        ({}, 0.2, "prune"),
        ({"access_count": 10, "flagged": True}, 0.25, "prune"),
        ({"access_count": 8}, 0.4, "consolidate"),
        ({"access_count": 99, "density": 1.0}, 0.7, "consolidate"),
        ({"access_count": 10, "density": 0.8, "idle": 15}, 0.8, "keep"),
    ],
)
def test_four_signal_and_its_bands(signals, score, decision):
    row = judge(record(100, **signals), scorer="four_signal")
    assert (row.score, row.decision) == (pytest.approx(score), decision)


@pytest.mark.parametrize(
    ("age", "uses", "confidence", "redundancy", "standing", "score", "decision"),
    [
        (120, 0, 0.40, 0.90, {}, 0.010, "prune"),
        (45, 4, 0.95, 0.80, {}, 0.4525, "consolidate"),
        (40, 1, 0.90, 0.10, {"held": True}, 0.4394, "keep"),
        (35, 2, 0.70, 0.20, {"sensitive": True}, 0.4289, "review"),
        (18, 10, 1.0, 0.75, {}, 0.755, "keep"),
        (18, 10, 1.0, 0.76, {}, 0.754, "consolidate"),
        (90, 0, 0.8, 0.0, {}, 0.2, "consolidate"),
        (45, 10, 0.3, 0.0, {}, 0.55, "keep"),
        (18, 4, 0.6, 0.0, {}, 0.55, "keep"),
        (18, 5, 0.6, 0.3, {}, 0.55, "keep"),
    ],
)
def test_retention_and_its_bands(age, uses, confidence, redundancy, standing, score, decision):
    signals = {"recent_accesses": uses, "confidence": confidence, "redundancy": redundancy}
    row = judge(record(age, idle=15, **signals, **standing), scorer="retention")
    assert (row.score, row.decision) == (pytest.approx(score, abs=5e-5), decision)


def test_the_first_rule_that_matches_decides():
    """One record that matches every rule loses its grounds one by one."""
    facts = {"age": 400, "idle": 1, "spared": 1, "held": True, "sensitive": True, "condemned": True}
    setting = {"coverage": 0.5, "sensitive_ttl_days": 200, "threshold": 0.9, "prune_days": 1}
    for change, other_setting, expected in [
        ({}, {}, "keep/legal_hold"),
        ({"held": False}, {}, "keep/grace"),
        ({"spared": None}, {}, "expire/ttl"),
        ({"age": 300}, {}, "expire/sensitive_ttl"),
        ({"age": 100}, {}, "expire/reviewed"),
        ({"condemned": False}, {}, "review/sensitive"),
        ({"sensitive": False}, {}, "keep/recent"),
        ({"idle": None}, {}, "keep/usage_unknown"),
        ({}, {"coverage": 1.0}, "prune/low_score"),
        ({"kind": "preference"}, {}, "consolidate/low_value"),
        ({"access_count": 50}, {"threshold": 0.2}, "keep/useful"),
    ]:
        facts, setting = facts | change, setting | other_setting
        assert fate(record(**facts), **setting) == expected


@pytest.mark.parametrize(("kind", "ttl"), [("summary", 60), ("episode", 90), ("fact", 365), ("preference", 365)])
def test_a_ttl_applies_however_much_a_record_is_used(kind, ttl):
    fates = [fate(record(age, idle=0, access_count=999, kind=kind)) for age in (ttl, ttl + 0.01)]
    assert fates == ["keep/recent", "expire/ttl"]


@pytest.mark.parametrize("kind", ["reflection", "other"])
def test_some_kinds_are_never_removed_unless_the_tenant_says_so(kind):
    old = record(900, kind=kind)
    assert fate(old) == "consolidate/low_value"
    assert fate(old, kinds={kind: {"prune": True}}) == "prune/low_score"
    assert fate(old, kinds={kind: {"ttl_days": 800}}) == "expire/ttl"


@pytest.mark.parametrize(
    ("before", "after", "reasons"),
    [
        ({"age": 400, "spared": 29.9}, {"spared": 30}, ["grace", "ttl"]),
        ({"age": 30, "sensitive": True}, {"age": 30.1}, ["useful", "sensitive"]),
        ({"age": 13.9}, {"age": 14}, ["recent", "useful"]),
        ({"age": 300, "idle": 13.9}, {"idle": 14}, ["recent", "low_score"]),
        ({"age": 300, "created": 13.9}, {"created": 14}, ["recent", "low_score"]),
    ],
)
def test_where_each_period_ends(before, after, reasons):
    assert [judge(record(**facts)).reason for facts in (before, before | after)] == reasons


def test_a_new_id_does_not_restart_the_ttl():
    assert fate(record(400, created=1)) == "expire/ttl"


def test_nine_days_in_ten_must_be_covered():
    assert [judge(record(100), coverage=share).reason for share in (0.89, 1 - 3 / 30)] == ["usage_unknown", "low_score"]


@pytest.mark.parametrize(
    ("age", "dark", "reason"),
    [
        (300, 13, "usage_unknown"),  # it would be recent
        (300, 15, "low_score"),
        (40, 29, "usage_unknown"),  # it would score 0.303
        (40, 30, "low_score"),  # 0.299
        (35, 36, "low_score"),  # it did not exist then
        (20, 5, "useful"),
    ],
)
def test_a_record_stays_if_an_unseen_access_would_have_kept_it(age, dark, reason):
    assert judge(record(age), dark=dark).reason == reason


@pytest.mark.parametrize(
    ("of_kind", "own", "disposal"),
    [
        ("archive", {}, "archive"),
        ("delete", {}, "delete"),
        ("delete", {"retention_policy": "archive"}, "archive"),
        ("archive", {"retention_policy": "delete"}, "delete"),
        ("archive", {"inherits_delete": True}, "delete"),
    ],
)
def test_a_records_own_disposal_outranks_its_kinds(of_kind, own, disposal):
    assert judge(record(400, **own), kinds={"fact": {"disposal": of_kind}}).disposal == disposal


@pytest.fixture
def scorer(tmp_path, monkeypatch):
    """Installs a tenant's own function of `signals`."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(expression):
        (tmp_path / f"{tmp_path.name}.py").write_text(f"def score(signals):\n    return {expression}\n")
        return f"{tmp_path.name}:score"

    return install


def test_a_custom_score_is_matched_by_index_and_goes_through_the_rules(scorer):
    records = pd.concat([record(20, size=10), record(20, size=90), record(20, size=10, held=True)]).set_axis([7, 3, 5])
    decided = decide_all(records, scorer=scorer("(signals['size'] / 100).sort_index()"))
    assert decided.score.tolist() == [0.1, 0.9, 0.1]
    assert decided.reason.tolist() == ["low_score", "useful", "legal_hold"]


def test_a_custom_scorer_sees_only_the_signals(scorer):
    assert "namespace" not in SIGNALS
    assert judge(record(20), scorer=scorer(f"signals.age_days * (list(signals) == {SIGNALS})")).score == 20


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("0.5", "must return a Series"),
        ("signals.age_days[:0]", "must return a Series with the index"),
        ("signals.age_days * float('nan')", "must return a finite number"),
        ("signals.age_days / 0", "must return a finite number"),
        ("signals.kind", "must return a finite number"),
    ],
)
def test_a_custom_scorer_that_gives_no_scores_is_refused(scorer, expression, message):
    with pytest.raises(RefusedError, match=message):
        judge(record(20), scorer=scorer(expression))


@pytest.mark.parametrize("name", ["no_such_module:score", "math:score", "math:pi"])
def test_a_scorer_that_is_no_function_is_named(name):
    with pytest.raises(RefusedError, match=name):
        judge(record(20), scorer=name)


@pytest.mark.parametrize(
    ("limits", "records", "most"),
    [
        ({}, 100, 100),
        ({}, 101, 20),
        ({}, 1_000_000, 50_000),
        ({"max_share": 0.29}, 200, 58),
        ({"max_records": 3}, 50, 3),
        ({"max_records": 0}, 50, 0),
        ({"max_share": 0}, 50, 0),
    ],
)
def test_the_most_that_a_run_may_remove(limits, records, most):
    assert ceiling(tenant(limits=limits), records) == most
