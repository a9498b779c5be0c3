"""Questions about a tenant. Nothing here writes."""
