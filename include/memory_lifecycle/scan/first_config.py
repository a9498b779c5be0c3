"""A config for the memory that was scanned: the policy that the scan tried, and comments on what it found."""

from memory_lifecycle.aws.profiles import suited
from memory_lifecycle.config.settings import SHARED_TASKS
from memory_lifecycle.config.tenant import KIND_DEFAULTS, Consolidation
from memory_lifecycle.scan.findings import BUDGET, Scan
from memory_lifecycle.scan.rehearsal import RECOMMENDED


def tenant_name(scan: Scan) -> str:
    name = scan.memory_id.rpartition("-")[0][:64]
    return f"{name}-memory" if name.lower() in (*SHARED_TASKS, "null") else name


def first_config(scan: Scan) -> str:
    name, found = tenant_name(scan), {name: trouble.records for name, trouble in scan.troubles.items()}
    ttls = "".join(f"      {kind}: {{ttl_days: {own['ttl_days'] or 'none'}}}\n" for kind, own in KIND_DEFAULTS.items())
    return f"""\
# Written by memory-lifecycle's `scan` on {scan.scanned_at:%Y-%m-%d}, for a memory of {scan.records:,} records.
# It runs as it is, and changes nothing in the memory. docs/configuration.md lists every key.

# Where the tables and the archive go: a folder beside this file, or s3://bucket/prefix, which MWAA needs.
# Its private/ holds your users' data.
lake: {name}-lake

# Without a trail, nothing is pruned for being unused. docs/usage.md says how to make one.
# trails: [s3://your-trail-bucket/prefix]
# Where your agents log what their searches returned. See docs/agent.md.
# usage_logs: [s3://your-bucket/usage-logs]

tenants:
  {name}:
    memory_id: {scan.memory_id}
    region_name: {scan.region}
    # shadow only reports. soft removes records, and keeps a copy of each that can be restored.
    mode: {RECOMMENDED["mode"]}
    # Keeps what is specific or in use, and archives junk: the scan found {found["junk"]:,}.
    scorer: {RECOMMENDED["scorer"]}
    # A record expires so many days after it was written, even if it is in use. `none` keeps it.
    kinds:
{ttls}\
    # Outside shadow mode, this model is sent each user's records to find repeats and contradictions. It is billed.
    # A `global.` profile can send them to any region.
    consolidation:
      enabled: true
      model_id: {suited(Consolidation().model_id, scan.region)}

    # Each rule below is off until you take out its `#`.

    # Users over this cap: {scan.users_over_budget:,}. Their excess: {scan.records_over_budget:,}.
    # max_records_per_user: {BUDGET}
    # Sensitive records: {found["sensitive"]:,}. Without this, a person is asked about each.
    # sensitive_ttl_days: 30
    # Volatile records: {found["volatile"]:,}.
    # volatile_ttl_days: 30
{_of_owners(scan)}{_of_kinds(scan)}"""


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
