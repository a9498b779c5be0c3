"""DuckDB's `read_json`, given the schema, all cores, and buffers no larger than these files need."""

import sys

import duckdb

duckdb.sql(f"""
    COPY (
        SELECT DISTINCT ON (e.eventID) e.eventID AS event_id, e.eventTime AS "at",
            e.requestParameters.memoryId ->> '$' AS memory_id,
            lower(regexp_extract(e.eventName, '^(Get|List|Retrieve)')) AS operation,
            e.requestID AS request_id, e.requestParameters.memoryRecordId AS record_id,
            e.requestParameters.namespace ->> '$' AS namespace, e.userIdentity.arn AS principal
        FROM (
            SELECT unnest(Records) AS e
            FROM read_json('{sys.argv[1]}/**/*.json.gz', maximum_object_size = 4000000, columns = {{Records: 'STRUCT(
                eventID VARCHAR, eventTime TIMESTAMP, eventSource VARCHAR, eventName VARCHAR, requestID VARCHAR,
                errorCode VARCHAR, userIdentity STRUCT(arn VARCHAR),
                requestParameters STRUCT(memoryId JSON, memoryRecordId VARCHAR, namespace JSON))[]'}})
        )
        WHERE e.eventSource = 'bedrock-agentcore.amazonaws.com' AND e.errorCode IS NULL
            AND e.eventName IN ('GetMemoryRecord', 'ListMemoryRecords', 'RetrieveMemoryRecords')
    ) TO '{sys.argv[2]}' (COMPRESSION zstd)
""")
