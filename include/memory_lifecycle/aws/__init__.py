"""AWS calls: paging, batching and rate limits."""
