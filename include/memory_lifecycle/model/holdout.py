"""Who is in the holdout. The pipeline and the agents must agree, so it depends on the actor id alone."""

import hashlib


def in_holdout(actor_id: str, share: float) -> bool:
    """Is this user exempt from forgetting, where the tenant's `holdout` is `share`? A larger share only adds users."""
    if not 0 <= share <= 1:
        raise ValueError("share must be the tenant's `holdout`, from 0 to 1")
    return int.from_bytes(hashlib.sha256(f"holdout {actor_id}".encode()).digest()[:6]) < share * 2**48
