"""What keeps a lake's personal data private. Agents and ingest's helper use it too, so it needs no library."""

import hashlib
from pathlib import Path


def make_private(folder: Path) -> None:
    """A folder lake's `private/` is for its owner alone.

    Also one that exists, and is open to others.
    """
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def keyed_hash(key: bytes, text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=16).hexdigest()
