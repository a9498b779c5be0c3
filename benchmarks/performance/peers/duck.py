"""DuckDB's `read_json` on all cores. It infers the schema, which is over twice as fast here as being given one."""

import sys

import duckdb

duckdb.sql(f"""
    COPY (
        SELECT DISTINCT eventID::VARCHAR AS event_id, eventTime AS "at", requestParameters.memoryId AS memory_id,
            lower(regexp_extract(eventName, '^(Get|List|Retrieve)')) AS operation, requestID AS request_id,
            requestParameters.memoryRecordId AS record_id, requestParameters.namespace, userIdentity.arn AS principal
        FROM (
            SELECT unnest(Records, max_depth := 2)
            FROM read_json('{sys.argv[1]}/**/*.json.gz', maximum_sample_files = 2)
        )
        WHERE eventSource = 'bedrock-agentcore.amazonaws.com'
            AND eventName IN ('GetMemoryRecord', 'ListMemoryRecords', 'RetrieveMemoryRecords')
    ) TO '{sys.argv[2]}' (COMPRESSION zstd)
""")
