"""The most that one night may remove."""

from memory_lifecycle.config import Fleet, Tenant

SMALL_TENANT, A_FEW = 100, 10


def ceiling(tenant: Tenant, records: int, new_settings: bool = False) -> int:
    """`max_share` spares small tenants, where a few records are a large share, unless it is 0.

    Under new settings it spares them only those few: a mistyped TTL would take everything.
    """
    limits = tenant.limits
    by_share = int(round(limits.max_share * records, 6))
    if records <= SMALL_TENANT and limits.max_share:
        by_share = max(by_share, A_FEW) if new_settings else records
    return min(limits.max_records, by_share)


def fleet_ceiling(fleet: Fleet, records: int) -> int:
    limits = fleet.fleet_limits
    return min(limits.max_records, max(int(round(limits.max_share * records, 6)), A_FEW if limits.max_share else 0))
