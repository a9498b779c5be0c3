lake: lake
trails:
- trail
rates:
  quotas:
    list: 100000
    retrieve: 100000
    records: 100000
    events: 100000
    converse: 100000
    embed: 100000
    guardrail: 100000
schedule:
  retries: 1
  retry_delay_seconds: 0.01
defaults:
  mode: soft
  list_lag_seconds: 0
  prune_days: 7
  min_idle_days: 3
  consolidation:
    enabled: false
tenants:
  acme-corp:
    memory_id: acme-66082a6210
    consolidation:
      enabled: true
fleets:
  shop:
    memory_id: shop-26315ce1e9
    namespaces:
    - /facts/{tenant}/
    - /prefs/{tenant}/
    scorer: value
