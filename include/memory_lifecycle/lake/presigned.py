"""Fetches thousands of small objects in one thread, for a fifth of the CPU that botocore's calls take in many."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import aiohttp
from botocore.exceptions import BotoCoreError
from yarl import URL

from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import batched

BATCH, CONNECTIONS, SECONDS = 512, 64, 5


def fetch(keys: Iterable[str], sign: Callable[[str], str]) -> Iterator[list[bytes | None]]:
    """In order, and in batches. None stands for any failure."""

    async def connect() -> aiohttp.ClientSession:
        connector, timeout = aiohttp.TCPConnector(limit=CONNECTIONS), aiohttp.ClientTimeout(SECONDS)
        return aiohttp.ClientSession(connector=connector, timeout=timeout, auto_decompress=False)

    async def get(key: str) -> bytes | None:
        with suppress(aiohttp.ClientError, TimeoutError, BotoCoreError, AwsError):
            async with turns, session.get(URL(sign(key), encoded=True), allow_redirects=False) as reply:
                return await reply.read() if reply.status == 200 else None
        return None

    async def get_all(batch: list[str]) -> list[bytes | None]:
        return await asyncio.gather(*map(get, batch))

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        session, turns = runner.run(connect()), asyncio.Semaphore(CONNECTIONS)
        try:
            for batch in batched(keys, BATCH):
                yield runner.run(get_all(batch))
        finally:
            runner.run(session.close())
