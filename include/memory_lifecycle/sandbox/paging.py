"""Pages of a listing."""

from collections.abc import Iterable
from itertools import islice

from memory_lifecycle.sandbox.wire import Json, ServiceError

DEFAULT_PAGE = 20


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
