"""`max_records_per_user`: which of a user's records are too many."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from memory_lifecycle.lake.keys import Keys


def over_budget(batches: Iterable[pd.DataFrame], budget: int) -> Keys:
    """From all of a tenant's records, decided as if there were no budget.

    Those that must stay take their places first, and the rest compete by score. A new record competes too, and waits
    if it loses: were it given a place, a talkative fortnight would push out all that came before.
    A restored record takes no other's place: if it must stay it is not counted, and otherwise it comes last.
    """
    users: dict[str, int] = {}
    parts = [np.empty(0, [("user", "i4"), ("competes", "?"), ("score", "f8"), ("origin", "i8"), ("key", "i8")])]
    for decided in batches:
        staying = decided[decided.actor.notna() & (decided.decision != "expire") & decided.would_prune.isna()]
        staying = staying[(staying.decision != "prune") & (staying.restored.isna() | staying.expendable)]
        codes, actors = pd.factorize(staying.actor)
        user = np.array([users.setdefault(actor, len(users)) for actor in actors], int)[codes]
        score = staying.score.mask(staying.restored.notna(), -np.inf)
        columns = [user, staying.expendable, -score, -staying.origin.astype("int64"), staying.key]
        parts.append(np.rec.fromarrays(columns, parts[0].dtype))
    records = np.concatenate(parts)
    records = records[np.lexsort([records[name] for name in reversed(records.dtype.names or ())])]
    place = np.arange(len(records)) - records["user"].searchsorted(records["user"])
    return Keys(records["key"][records["competes"] & (place >= budget)])
