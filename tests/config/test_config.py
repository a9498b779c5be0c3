import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pydantic import BaseModel

from memory_lifecycle.config import Config, Tenant, load_config
from memory_lifecycle.config.tenant import WEIGHTS, KindPolicy
from memory_lifecycle.errors import ConfigError, UsageError

PROJECT = Path(__file__).parents[2]
PAGE = (PROJECT / "docs/reference.md").read_text()
MEMORY = "support-AbCdEf1234"
PLACES = "lake: lake\ntrails: [trail]\n"


def acme(settings=""):
    return f"{PLACES}tenants:\n  acme:\n    memory_id: {MEMORY}\n    {settings}\n"


def sharing(**namespaces):
    tenants = {name: {"memory_id": MEMORY, "namespace": path} for name, path in namespaces.items()}
    return PLACES + yaml.safe_dump({"tenants": tenants})


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.yaml")

    return load


MISTAKES = [
    (acme("prune_dais: 45"), "tenants.acme.prune_dais: unknown key"),
    (acme() + "lakes: x", "lakes: unknown key"),
    (acme() + "defaults: {limits: {max_shares: 1}}", "defaults.limits.max_shares: unknown key"),
    (acme() + "defaults: {mode: loud}", "defaults.mode: Input should be 'shadow', 'soft' or 'live' (got 'loud')"),
    (acme("mode: loud") + "defaults: {mode: soft}", "tenants.acme.mode: "),
    (acme() + "defaults: [soft]", "defaults: must be a mapping"),
    (acme("kinds: {fact: {ttl_days: 0}}"), "tenants.acme.kinds.fact.ttl_days: Input should be greater than or equal"),
    (acme("kinds: {fact: {ttl_days: 0.5}}"), "tenants.acme.kinds.fact.ttl_days: "),
    (acme("kinds: {fact: {ttl_days: false}}"), "tenants.acme.kinds.fact.ttl_days: "),
    (acme("kinds: {facts: {ttl_days: 9}}"), "tenants.acme.kinds.facts: Input should be 'summary'"),
    (acme("weights: {age: 1.2}"), "tenants.acme.weights.age: Input should be less than or equal to 1"),
    (acme("weights: {age: -0.1}"), "tenants.acme.weights.age: Input should be greater than or equal to 0"),
    (acme("weights: {use: 0.5}"), "tenants.acme.weights: must add up to 1"),
    (acme("weights: {density: 0.25}"), "tenants.acme.weights: this scorer has no weight 'density'"),
    (acme("threshold: 1"), "tenants.acme.threshold: "),
    (acme("threshold: nan"), "tenants.acme.threshold: "),
    (acme("prune_days: retail"), "tenants.acme.prune_days: "),
    (acme("scorer: best"), "tenants.acme.scorer: must be value, decay, four_signal, retention or"),
    (acme("namespace: /users/*"), "tenants.acme.namespace: must be a path"),
    (acme("namespace_templates: [/notes/]"), "tenants.acme.namespace_templates.0: "),
    (acme("consolidation: {embedding_model_id: x}"), "tenants.acme.consolidation.embedding_model_id: must name"),
    (acme("ignore_principals: ['arn:aws:iam::1:role/ops/*']"), "tenants.acme.ignore_principals.0: a wildcard"),
    (acme("ignore_principals: ['arn:aws:sts::1:assumed-role/a/b*']"), "tenants.acme.ignore_principals.0: a wildcard"),
    (acme().replace(MEMORY, "support"), "tenants.acme.memory_id: must be a memory's id"),
    (acme().replace("lake: lake", "lake: gs://lake"), "lake: must be s3://bucket/prefix or a folder"),
    (acme().replace("lake: lake", "lake: ~no-such-user/lake"), "lake: "),
    (PLACES, "tenants: name at least one"),
    (PLACES + "tenants: {acme: }", "tenants.acme.memory_id: Field required"),
    (acme("mode: soft\n    mode: live"), "tenants.acme.mode: repeated on line 7"),
    (acme() + f"  acme: {{memory_id: {MEMORY}}}", "tenants.acme: repeated on line 7"),
    (sharing(acme="/a", ACME="/b"), "tenants.ACME and tenants.acme differ only in letter case"),
    (sharing(a="/eu", b="eu/"), "tenants.a.namespace (/eu/) and tenants.b.namespace (/eu/) overlap"),
    (sharing(a="/eu/pt", b="/"), "tenants.a.namespace (/eu/pt/) and tenants.b.namespace (/) overlap"),
    (sharing(**{"../a": "/"}), "tenants: '../a' must be up to 64 letters"),
    (sharing(report="/"), "tenants: 'report' is the name of a task"),
    ("", "must be a mapping with lake and tenants"),
    ("lake: [", "line 1"),
    (acme("prune_days: !!int many"), "'many'"),
    ("lake: " + "[" * 600, "nested too deeply"),
    ("#" * (2 << 20), "larger than 1 MiB"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message[:50] for _, message in MISTAKES])
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as raised:
        load(text)
    assert "config.yaml: " in str(raised.value)


def test_all_mistakes_are_named_together_and_a_shared_one_once(load):
    with pytest.raises(ConfigError) as raised:
        load(sharing(a="/a", b="/b") + "defaults: {mode: loud}\nrates: {share: 2}")
    assert [line.split(":")[0] for line in str(raised.value).split("\n  ")[1:]] == ["rates.share", "defaults.mode"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"absent\.yaml: No such file"):
        load_config(tmp_path / "absent.yaml")


def test_an_unknown_tenant_is_told_the_known_ones(load):
    with pytest.raises(UsageError, match="no tenant 'acne'; the config has: acme"):
        load(acme()).tenant("acne")


PLAIN = acme(
    "mode: soft\n    prune_days: 21\n    list_lag_seconds: 150\n    strategy_kinds: {a: fact, b: other}\n"
    "    kinds: {fact: {ttl_days: null, disposal: delete, prune: false}}"
)
SPELLINGS = {
    "bom": "\ufeff" + PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "case": PLAIN.replace("soft", "Soft").replace("delete", "DELETE").replace("false", "False"),
    "quoted": PLAIN.replace("21", '"21"').replace("false", "'false'").replace("soft", "' soft '"),
    "leading zero": PLAIN.replace("21", "021"),
    "preset": PLAIN.replace("21", "Sales"),
    "none": PLAIN.replace("null", "None"),
    "default left out": PLAIN.replace("list_lag_seconds: 150", ""),
    "from defaults": PLAIN.replace("mode: soft", "") + "defaults: {mode: soft}",
    "key order": PLAIN.replace("a: fact, b: other", "b: other, a: fact"),
    "empty sections": PLAIN + "    limits:\n    consolidation:\ndefaults:\nrates:\n  quotas:\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_changes_neither_settings_nor_policy_version(load, spelling):
    plain, other = load(PLAIN), load(SPELLINGS[spelling])
    assert other == plain
    assert other.tenant("acme").policy_version == plain.tenant("acme").policy_version


@pytest.mark.parametrize("other", ["", "region_name: us-east-1"])
def test_a_memorys_arn_gives_its_region(load, other):
    by_arn = acme(other).replace(MEMORY, f"arn:aws:bedrock-agentcore:eu-west-1:111122223333:memory/{MEMORY}")
    assert load(by_arn) == load(acme("region_name: eu-west-1"))


def test_utf_16_is_read_too(load):
    assert load(PLAIN, "utf-16") == load(PLAIN)


def test_another_setting_is_another_policy_version(load):
    settings = ["", "mode: soft", "kinds: {fact: {ttl_days: 364}}", "limits: {max_records: 1}"]
    assert len({load(acme(setting)).tenant("acme").policy_version for setting in settings}) == 4


def test_a_tenant_overrides_the_defaults_key_by_key(load):
    defaults = "defaults: {limits: {max_share: 0.5, max_records: 9}, kinds: {fact: {disposal: delete}}}"
    tenant = load(acme("limits: {max_records: 7}\n    kinds: {fact: {ttl_days: 30}}") + defaults).tenant("acme")
    assert (tenant.limits.max_share, tenant.limits.max_records) == (0.5, 7)
    assert tenant.kinds["fact"] == KindPolicy(ttl_days=30, prune=True, disposal="delete")


def test_paths_that_only_begin_alike_do_not_overlap(load):
    assert [tenant.namespace for tenant in load(sharing(a="eu", b="/eu2")).tenants.values()] == ["/eu/", "/eu2/"]


@pytest.mark.parametrize(
    ("preset", "days"), [("support", 7), ("sales", 21), ("assistant", 45), ("it_ops", 90), ("legal", 180)]
)
def test_presets(load, preset, days):
    assert load(acme(f"prune_days: {preset}")).tenant("acme").prune_days == days


def test_folders_are_relative_to_the_config_file(load, tmp_path):
    config = load(acme().replace("[trail]", "[../trail, 'S3://logs/eu/']"))
    assert config.lake == str(tmp_path / "lake")
    assert [trail.location for trail in config.trails] == [str(tmp_path.parent / "trail"), "s3://logs/eu"]


def test_the_shipped_config_is_the_default_and_changes_nothing():
    config = load_config()
    assert config == load_config(PROJECT / "include/config.yaml")
    assert {tenant.mode for tenant in config.tenants.values()} == {"shadow"}


def test_the_environment_can_name_the_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_LIFECYCLE_CONFIG", str(tmp_path / "config.yaml"))
    assert load(PLAIN) == load_config()


def test_loading_stays_light_enough_for_dag_parsing():
    code = "import sys, memory_lifecycle.config as c; c.load_config(); print({'pandas', 'boto3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def keys_of(model, prefix=""):
    for name, value in model:
        if isinstance(value, BaseModel):
            yield from keys_of(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def rows_under(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in section.splitlines() if line[:3] == "| `"]
    return {name: cells for names, *cells in rows for name in names.split("`, `")}


@pytest.mark.parametrize("heading", ["Shared settings", "Tenant settings"])
def test_the_page_lists_every_key_with_its_default(load, heading):
    config = load(acme())
    model = config if heading == "Shared settings" else config.tenant("acme")
    special = {name: "required" for name, field in type(model).model_fields.items() if field.is_required()}
    special |= {"weights": "by scorer", "threshold": "by scorer", "consolidate_below": "by scorer", "kinds": "by kind"}
    expected = {key: special.get(key, list(value) if value == () else value) for key, value in keys_of(model)}
    documented = {key: yaml.safe_load(cells[0]) for key, cells in rows_under(heading).items()}
    if isinstance(model, Config):
        expected |= {
            "tenants": {},
            "trails": [],
            "defaults": {},
            "rates.share": pytest.approx(model.rates.share, abs=0.001),
        }
    assert documented == expected


def test_the_page_gives_each_kinds_and_scorers_defaults():
    kinds = {kind: KindPolicy(ttl_days=a, prune=b, disposal=c) for kind, (a, b, c) in rows_under("By kind").items()}
    assert kinds == Tenant(memory_id=MEMORY).kinds
    tenants = {scorer: Tenant(memory_id=MEMORY, scorer=scorer) for scorer in WEIGHTS}
    assert {scorer: list(map(yaml.safe_load, cells)) for scorer, cells in rows_under("By scorer").items()} == {
        scorer: [tenant.threshold, tenant.consolidate_below, tenant.weights] for scorer, tenant in tenants.items()
    }


def test_the_pages_example_loads(load):
    assert list(load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]).tenants) == ["acme", "globex"]


@pytest.mark.parametrize("doubling", ["{{<<: [*a{0}, *a{0}]}}", "[*a{0}, *a{0}]"], ids=["merge keys", "aliases"])
def test_a_few_lines_that_expand_without_end_are_refused(tmp_path, doubling):
    lines = ["a0: &a0 {mode: shadow}", *(f"a{n + 1}: &a{n + 1} {doubling.format(n)}" for n in range(60))]
    (tmp_path / "config.yaml").write_text("\n".join(lines))

    with pytest.raises(ConfigError, match="expand to more than 500,000 values"):
        load_config(tmp_path / "config.yaml")
