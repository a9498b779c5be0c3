# Tenants and their policy. docs/reference.md lists every key.
# Only `lake` and each tenant's `memory_id` are required.

# Where the tables and the archive go: s3://bucket/prefix, or a folder (relative to this file).
lake: s3://example-lake/memory

# Pruning the records that nobody reads takes both of these: where CloudTrail's AWSLogs/ lies, and where agents write
# their usage logs. The other rules need neither.
trails: [s3://example-trail/prefix]
usage_logs: []

# Live agents share the account's quotas. All tasks together use at most this share.
rates: {share: 0.33, max_active_tasks: 4}

# Each is off until it is named. `memory-lifecycle connect` fills them in from the stack.
alerts:
  # metrics_namespace: MemoryLifecycle
  # topic_arn: arn:aws:sns:us-east-1:111122223333:memory-lifecycle
  # queue_url: https://sqs.us-east-1.amazonaws.com/111122223333/memory-lifecycle

# Any tenant setting. A tenant's own value wins.
defaults:
  # shadow changes nothing; soft archives every removal; live also honours `disposal: delete`.
  mode: shadow
  # Joins an absent user's facts and preferences word for word into fewer records, until they return. null is off.
  packing: {after_days: 30, lines: 6}
  # Outside shadow mode, packing needs the score under which your agent hides a hit, or 0 if it hides none.
  # min_read_score: 0.2
  # Each is off until it is named: a cap on a user's records, a share of users who are exempt so that regret can be
  # measured, and a file of searches that must go on working.
  # max_records_per_user: 200
  # holdout: 0.05
  # probes: s3://example-lake/memory/private/probes.yaml
  # How far listings can trail a write.
  list_lag_seconds: 150
  # A night that would remove more stops before any change.
  limits: {max_share: 0.2, max_records: 50000}
  consolidation:
    enabled: true
    # Each change needs two makers' models to agree. Unless you name them, they are chosen to suit the memory's region.
    # model_id: us.anthropic.claude-haiku-4-5-20251001-v1:0
    # verify_model_id: us.amazon.nova-2-lite-v1:0

tenants:
  acme:
    memory_id: support-AbCdEf1234
    # The tenant owns this path in that memory. Tenants that share a memory need separate paths.
    namespace: /
    # Days, or a preset: support (7), sales (21), assistant (45), it_ops (90), legal (180).
    # A record begins to lose its worth once its user's searches have passed it over on this many days.
    prune_days: 45
    # Summaries are archived after 60 days and episodes after 90. Nothing else expires unless you name a TTL.
    # kinds:
    #   fact: {ttl_days: 730}
    #   episode: {ttl_days: 30, disposal: delete}
    # Callers whose searches are not use, such as a dashboard that lists everything.
    ignore_principals: []

# Customers that are found each night, beside `tenants` or in its place: shop.c1, shop.c2, ...
# fleets:
#   shop:
#     memory_id: shop-AbCdEf1234
#     namespaces: ["/facts/{tenant}/", "/prefs/{tenant}/"]
#     overrides: {c1: {mode: soft}}
