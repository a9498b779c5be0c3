"""A config for the memory that was scanned: the policy that the scan tried, and comments on what it found."""

import json
from pathlib import Path

from memory_lifecycle.config.settings import SHARED_TASKS, Prices
from memory_lifecycle.config.tenant import Consolidation
from memory_lifecycle.consolidation.opinions import NO_MODELS
from memory_lifecycle.scan.findings import BUDGET, Scan


def tenant_name(scan: Scan) -> str:
    name = scan.memory_id.rpartition("-")[0][:64]
    return f"{name}-memory" if name.lower() in (*SHARED_TASKS, "null") else name


def first_config(scan: Scan, folder: Path) -> str:
    """The lake's path is absolute: a copy of the config must not begin another lake, which would know of no hold."""
    name, found = tenant_name(scan), {name: trouble.records for name, trouble in scan.troubles.items()}
    lake = json.dumps(str(folder / f"{name}-lake"), ensure_ascii=False)
    return f"""\
# Written by memory-lifecycle's `scan` on {scan.scanned_at:%Y-%m-%d}, for a memory of {scan.records:,} records.
# It runs as it is, and changes nothing in the memory. docs/going-live.md has the next steps.

# Where the tables and the copies go. Its private/ holds your users' data. Going live moves it to S3.
lake: {lake}
{_of_prices(scan)}
tenants:
  {name}:
    memory_id: {scan.memory_id}
    region_name: {scan.region}
    # shadow only reports. soft removes records, and keeps a copy of each that can be restored.
    mode: shadow

    # Joins absent users' facts word for word, to save {scan.packing.records_saved:,} records. See docs/packing.md.
    packing: {{after_days: 30, lines: 6}}
    # Outside shadow mode, packing needs the score under which your agent hides a hit, or 0 if it hides none.
    # min_read_score: 0.2

    # It archives junk, of which the scan found {found["junk"]:,}; summaries after 60 days; and episodes after 90.
{_of_models(scan)}
    # Each rule below is off until you take out its `#`. docs/reference.md lists every key.

    # A TTL, after which a record expires even if it is in use. `none` keeps it.
    # kinds: {{fact: {{ttl_days: 730}}, summary: {{ttl_days: none}}}}
    # Users over this cap: {scan.users_over_budget:,}. Their excess: {scan.records_over_budget:,}.
    # max_records_per_user: {BUDGET}
    # Sensitive records: {found["sensitive"]:,}. Without this, a person is asked about each.
    # sensitive_ttl_days: 30
    # Volatile records: {found["volatile"]:,}.
    # volatile_ttl_days: 30
{_of_owners(scan)}{_of_kinds(scan)}"""


def _of_prices(scan: Scan) -> str:
    if scan.record_price == Prices().records:
        return ""
    return (
        "# US dollars a month for 1,000 of these records: those of overrides and self-managed strategies cost less.\n"
        f"prices: {{records: {scan.record_price}}}\n"
    )


def _of_models(scan: Scan) -> str:
    if models := Consolidation().model_ids(scan.region):
        return (
            "    # Outside shadow mode, two models are sent each user's records to find repeats and contradictions.\n"
            f"    # They are billed: {' and '.join(models)}.\n"
            "    consolidation: {enabled: true}\n"
        )
    return (
        f"    # {NO_MODELS},\n"
        "    # so only exact repeats are found. For more, name two. A `global.` profile can send texts to any region.\n"
        "    # consolidation: {model_id: FIRST_MODEL, verify_model_id: SECOND_MODEL}\n"
    )


def _of_owners(scan: Scan) -> str:
    if not (unowned := scan.troubles["no owner"]).records:
        return ""
    return (
        f"    # Records with no provable owner: {unowned.records:,}, in {', '.join(unowned.parts)}.\n"
        "    # If they belong to users, give the form of their namespaces, so that an erasure finds them.\n"
        "    # `scan --reveal` shows some.\n"
        '    # namespace_templates: ["/your/path/{actorId}/"]\n'
    )


def _of_kinds(scan: Scan) -> str:
    if not scan.strategies_without_kind:
        return ""
    return (
        "    # These strategies' records are of kind `other`. Say what they hold, and that kind's rules apply.\n"
        f"    # strategy_kinds: {{{', '.join(f'{name}: fact' for name in scan.strategies_without_kind)}}}\n"
    )
