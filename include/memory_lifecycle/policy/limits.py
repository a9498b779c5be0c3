"""The most that one night may remove."""

from memory_lifecycle.config import Tenant

SMALL_TENANT = 100


def ceiling(tenant: Tenant, records: int) -> int:
    """`max_share` spares small tenants, where a few records are a large share, unless it is 0."""
    limits = tenant.limits
    by_share = int(round(limits.max_share * records, 6)) if records > SMALL_TENANT or not limits.max_share else records
    return min(limits.max_records, by_share)
