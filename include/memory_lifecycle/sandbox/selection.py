"""Which records a List or Retrieve call asks for."""

import operator
from collections.abc import Callable

from memory_lifecycle.sandbox.memory import Record
from memory_lifecycle.sandbox.wire import Json, ServiceError

SYSTEM = "x-amz-agentcore-memory-"
CREATED, UPDATED, RECORD_TYPE = f"{SYSTEM}createdAt", f"{SYSTEM}updatedAt", f"{SYSTEM}recordType"

_COMPARISONS = {
    (CREATED, "BEFORE", "dateTimeValue"): operator.lt,
    (CREATED, "AFTER", "dateTimeValue"): operator.gt,
    (UPDATED, "BEFORE", "dateTimeValue"): operator.lt,
    (UPDATED, "AFTER", "dateTimeValue"): operator.gt,
    (RECORD_TYPE, "EQUALS_TO", "stringValue"): operator.eq,
}

Condition = Callable[[Record], bool]


def system_metadata(record: Record) -> Json:
    return {
        CREATED: {"dateTimeValue": record.created.timestamp()},
        UPDATED: {"dateTimeValue": record.updated.timestamp()},
        RECORD_TYPE: {"stringValue": record.record_type},
    }


def selection(params: Json) -> Condition:
    criteria = params.get("searchCriteria", params)
    conditions = [_scope(params), *map(_filter, criteria.get("metadataFilters", []))]
    if "memoryStrategyId" in criteria:
        conditions.append(lambda record: record.strategy_id == criteria["memoryStrategyId"])
    return lambda record: all(holds(record) for holds in conditions)


def _scope(params: Json) -> Condition:
    if ("namespace" in params) == ("namespacePath" in params):
        raise ServiceError("ValidationException", "Give either namespace or namespacePath")
    if "namespace" in params:
        return lambda record: record.namespace == params["namespace"]
    # A raw prefix, so `/facts/an` takes in `/facts/ana/`: the reading that punishes a missing slash.
    path = params["namespacePath"].lstrip("/")
    return lambda record: f"{record.namespace.strip('/')}/".startswith(path)


def _filter(expression: Json) -> Condition:
    key, name = expression["left"]["metadataKey"], expression["operator"]
    right = expression.get("right", {}).get("metadataValue", {})
    form = next(iter(right), "")
    if (key, name, form) not in _COMPARISONS:
        raise ServiceError("ValidationException", f"{key} is not indexed for {name}")
    return lambda record: _COMPARISONS[key, name, form](system_metadata(record)[key][form], right[form])
