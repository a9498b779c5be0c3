"""msgspec learns a type at its first use, and crashes the process if two threads do that at once."""

import threading
from functools import cache
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
_learning = threading.Lock()
_decoder = cache(msgspec.json.Decoder)


def decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    with _learning:
        return _decoder(kind)


def decode(data: bytes | str | msgspec.Raw, kind: type[T]) -> T:
    value: T = decoder(kind).decode(data)
    return value


def convert(value: object, kind: type[T], strict: bool = True) -> T:
    decoder(kind)
    return msgspec.convert(value, kind, strict=strict)
