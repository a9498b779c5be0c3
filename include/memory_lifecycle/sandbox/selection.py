"""Which records a List or Retrieve call asks for, and their pages."""

import operator
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from memory_lifecycle.sandbox.memory import Record
from memory_lifecycle.sandbox.server import Json, ServiceError

SYSTEM = "x-amz-agentcore-memory-"
CREATED, UPDATED, RECORD_TYPE = f"{SYSTEM}createdAt", f"{SYSTEM}updatedAt", f"{SYSTEM}recordType"
STRIDE = 4096

_COMPARISONS = {
    (CREATED, "BEFORE", "dateTimeValue"): operator.lt,
    (CREATED, "AFTER", "dateTimeValue"): operator.gt,
    (UPDATED, "BEFORE", "dateTimeValue"): operator.lt,
    (UPDATED, "AFTER", "dateTimeValue"): operator.gt,
    (RECORD_TYPE, "EQUALS_TO", "stringValue"): operator.eq,
}

Condition = Callable[[Record], bool]
DEFAULT_PAGE = 20


def system_metadata(record: Record) -> Json:
    return {
        CREATED: {"dateTimeValue": record.created.timestamp()},
        UPDATED: {"dateTimeValue": record.updated.timestamp()},
        RECORD_TYPE: {"stringValue": record.record_type},
    }


def selection(params: Json, contrary: set[str]) -> Condition:
    criteria = params.get("searchCriteria", params)
    conditions = [_scope(params, contrary), *(_filter(each, contrary) for each in criteria.get("metadataFilters", []))]
    if "memoryStrategyId" in criteria:
        conditions.append(lambda record: record.strategy_id == criteria["memoryStrategyId"])
    return lambda record: all(holds(record) for holds in conditions)


def in_time(params: Json, times: Mapping[str, "array[float]"], first: int) -> Iterator[int]:
    """The positions from `first` on that pass the filters on time. It spares a large memory a look at every record."""
    for start in range(first, len(times["createdAt"]), STRIDE):
        columns = {SYSTEM + name: np.array(column[start : start + STRIDE]) for name, column in times.items()}
        passing = np.ones(len(columns[CREATED]), bool)
        for expression in params.get("metadataFilters", []):
            if (key := expression["left"]["metadataKey"]) in columns:
                compare = _COMPARISONS[key, expression["operator"], "dateTimeValue"]
                passing &= compare(columns[key], expression["right"]["metadataValue"]["dateTimeValue"])
        yield from (np.flatnonzero(passing) + start).tolist()


def _scope(params: Json, contrary: set[str]) -> Condition:
    if ("namespace" in params) == ("namespacePath" in params):
        raise ServiceError("ValidationException", "Give either namespace or namespacePath")
    if "namespace" in params and "exact_namespace" not in contrary:
        return lambda record: record.namespace == params["namespace"]
    # A raw prefix, so `/facts/an` takes in `/facts/ana/`: the reading that punishes a missing slash.
    path = params["namespace" if "namespace" in params else "namespacePath"].lstrip("/")
    if path and "raw_prefix" in contrary:
        path = f"{path.rstrip('/')}/"
    if not path and "root_path" in contrary:
        return lambda _: False
    return lambda record: f"{record.namespace.strip('/')}/".startswith(path)


def _filter(expression: Json, contrary: set[str]) -> Condition:
    key, name = expression["left"]["metadataKey"], expression["operator"]
    right = expression.get("right", {}).get("metadataValue", {})
    form = next(iter(right), "")
    if (key, name, form) not in _COMPARISONS:
        raise ServiceError("ValidationException", f"{key} is not indexed for {name}")
    if (key == CREATED and "created_filter" in contrary) or (key == UPDATED and "updated_filter" in contrary):
        return lambda _: False
    return lambda record: _COMPARISONS[key, name, form](system_metadata(record)[key][form], right[form])


def start(params: Json) -> int:
    token = params.get("nextToken", "0")
    if not token.isdecimal():
        raise ServiceError("ValidationException", "The nextToken is not valid")
    return int(token)


def page(key: str, items: Iterable[tuple[int, Json]], params: Json) -> Json:
    """One page of items, each given with a rising position that stays its own while others come and go."""
    first, size = start(params), params.get("maxResults", DEFAULT_PAGE)
    found = list(islice(((position, item) for position, item in items if position >= first), size + 1))
    more = {"nextToken": str(found[size][0])} if len(found) > size else {}
    return {key: [item for _, item in found[:size]], **more}
