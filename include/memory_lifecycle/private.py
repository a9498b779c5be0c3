"""A folder lake's `private/` is for its owner alone. The pipeline and the agents both write there."""

from pathlib import Path


def make_private(folder: Path) -> None:
    """Also one that exists, and is open to others."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
