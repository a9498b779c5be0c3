"""The keyed hash, apart from the lake, so that ingest's helper can have it without an S3 client."""

import hashlib


def keyed_hash(key: bytes, text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=16).hexdigest()
