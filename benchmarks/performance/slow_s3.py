"""A read-only S3 over a folder that adds 20 ms to each request. moto would itself be the bottleneck."""

import asyncio
import socket
import sys
from pathlib import Path

from aiohttp import web

STAMP = "<ETag>1</ETag><LastModified>2026-01-01T00:00:00.000Z</LastModified>"

root = Path(sys.argv[1])
files = {str(path.relative_to(root)): path.read_bytes() for path in sorted(root.rglob("*.gz"))}
gets: list[str] = []


async def count(_: web.Request) -> web.Response:
    return web.Response(text=str(len(gets)))


async def get(request: web.Request) -> web.Response:
    await asyncio.sleep(0.02)
    gets.append(request.match_info["key"])
    return web.Response(body=files[request.match_info["key"]], headers={"ETag": "1"})


async def listing(request: web.Request) -> web.Response:
    await asyncio.sleep(0.02)
    prefix, start = request.query.get("prefix", ""), int(request.query.get("continuation-token", 0))
    keys = [key for key in files if key.startswith(prefix)]
    if request.query.get("delimiter"):
        names = sorted({key.removeprefix(prefix).partition("/")[0] for key in keys})
        entries = [f"<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>" for name in names]
    else:
        entries = [f"<Contents><Key>{key}</Key><Size>{len(files[key])}</Size>{STAMP}</Contents>" for key in keys]
    more = len(entries) > start + 1000
    token = f"<NextContinuationToken>{start + 1000}</NextContinuationToken>" * more
    page = f"<Name>trail</Name><IsTruncated>{str(more).lower()}</IsTruncated>{token}"
    page += "".join(entries[start : start + 1000])
    return web.Response(text=f"<ListBucketResult>{page}</ListBucketResult>")


app = web.Application()
app.add_routes([web.get("/gets", count), web.get("/trail", listing), web.get("/trail/{key:.+}", get)])
listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
web.run_app(app, sock=listener, print=None, access_log=None)
