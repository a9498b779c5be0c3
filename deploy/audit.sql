-- What an auditor asks, for Athena. Choose the stack's database and run one query at a time.
-- They cover every tenant, and so open every file of a table. To ask about a few, take out the definitions of `actions`,
-- `runs` and `scores`: the tables of those names are partitioned, and each wants `tenant IN (...)`.
-- `scores` and `access` have only the days that `retention` keeps.

-- removals: What was removed each month, why, and was a copy kept?
WITH actions AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/date=([^/]+)', 1) AS "date"
  FROM all_actions
)
SELECT tenant, substr("date", 1, 7) AS month, action, reason, count(DISTINCT record_id) AS records
FROM actions
WHERE status = 'done' AND action IN ('archive', 'delete', 'erase') AND reason NOT IN ('packed', 'unpacked')
GROUP BY 1, 2, 3, 4
ORDER BY 1, 2, 3, 4;

-- one record: What was done to this record, by whom, and under which policy?
SELECT "at", action, status, reason, operator, run_id, policy_version, consolidated_into
FROM all_actions
WHERE record_id = 'mem-EXAMPLE'
ORDER BY "at";

-- erasures: When was each erasure requested, and how long did it take? An open one has no end.
WITH actions AS (SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant FROM all_actions),
stages AS (
  SELECT tenant, split_part(detail, ':', 1) AS erasure,
         min("at") FILTER (WHERE reason = 'requested') AS requested,
         min("at") FILTER (WHERE reason IN ('completed', 'no_match')) AS ended
  FROM actions
  WHERE action = 'erasure'
  GROUP BY 1, 2
)
SELECT tenant, erasure, requested, ended, date_diff('minute', requested, ended) AS minutes
FROM stages
ORDER BY requested;

-- overdue: Which records were due to expire on a tenant's last night, and have not been removed since?
WITH actions AS (SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant FROM all_actions),
runs AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/source=([^/]+)', 1) AS source
  FROM all_runs
),
scores AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/source=([^/]+)', 1) AS source
  FROM all_scores
),
last_night AS (
  SELECT tenant, max_by(run_id, finished_at) AS run_id
  FROM runs
  WHERE source = 'live' AND cardinality(decisions) > 0
  GROUP BY tenant
)
SELECT DISTINCT s.tenant, s.record_id, s.kind, s.origin, s.reason
FROM scores s
JOIN last_night n ON n.tenant = s.tenant AND n.run_id = s.run_id
LEFT JOIN actions a ON a.tenant = s.tenant AND a.record_id = s.record_id
  AND a.status = 'done' AND a.action IN ('archive', 'delete', 'erase') AND a.reason <> 'packed'
WHERE s.source = 'live' AND s.decision = 'expire' AND a.record_id IS NULL
ORDER BY 1, 4;

-- held: Which records did nights find under a legal hold, and when did they leave, if they have?
WITH actions AS (SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant FROM all_actions),
scores AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/date=([^/]+)', 1) AS "date",
    regexp_extract("$path", '/source=([^/]+)', 1) AS source
  FROM all_scores
)
SELECT s.tenant, s.record_id, min(s."date") AS first_held, max(s."date") AS last_held, min(a."at") AS removed
FROM scores s
LEFT JOIN actions a ON a.tenant = s.tenant AND a.record_id = s.record_id
  AND a.status = 'done' AND a.action IN ('archive', 'delete', 'erase') AND a.reason <> 'packed'
WHERE s.source = 'live' AND s.reason = 'legal_hold'
GROUP BY 1, 2
ORDER BY 1, 2;

-- people: Who approved, held, released, reviewed, restored or asked to erase?
WITH actions AS (SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant FROM all_actions)
SELECT tenant, "at", operator, action, reason, record_id, detail
FROM actions
WHERE action IN ('approve', 'hold', 'release', 'review') OR (action = 'restore' AND reason <> 'unpacked')
  OR (action = 'erasure' AND reason = 'requested')
ORDER BY "at";

-- merges: Which records did a model write, and from which sources?
WITH actions AS (SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant FROM all_actions)
SELECT a.tenant, a."at", a.record_id, t.source_id, a.detail
FROM actions a
CROSS JOIN UNNEST(a.consolidated_from) AS t (source_id)
WHERE a.action = 'create' AND a.status = 'done' AND a.reason <> 'packed'
ORDER BY 2, 3, 4;

-- policies: Which settings were in force when?
WITH runs AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/date=([^/]+)', 1) AS "date",
    regexp_extract("$path", '/source=([^/]+)', 1) AS source
  FROM all_runs
)
SELECT tenant, policy_version, mode, min("date") AS first_night, max("date") AS last_night
FROM runs
WHERE source = 'live'
GROUP BY 1, 2, 3
ORDER BY 1, min(finished_at);

-- bad nights: Which nights failed, or did not balance their books?
WITH runs AS (
  SELECT *, regexp_extract("$path", '/tenant=([^/]+)', 1) AS tenant,
    regexp_extract("$path", '/date=([^/]+)', 1) AS "date",
    regexp_extract("$path", '/source=([^/]+)', 1) AS source
  FROM all_runs
)
SELECT tenant, "date", run_id, problems, opening + added - removed - vanished - closing AS imbalance
FROM runs
WHERE source = 'live' AND outcome = 'failed'
ORDER BY finished_at;

-- readers: Who has read or searched each memory, as CloudTrail shows it?
SELECT memory_id, principal, operation, count(*) AS calls, max("at") AS last_call
FROM access
WHERE evidence = 'trail'
GROUP BY 1, 2, 3
ORDER BY 4 DESC;
