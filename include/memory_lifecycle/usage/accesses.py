"""The access history as of one moment, for one tenant or for a fleet's many."""

from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.usage.evidence import Evidence
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Ledger
from memory_lifecycle.usage.tally import RecordIndex


class Accesses:
    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        # Before the history is listed: an ingest that ends in between must not cover days that were not counted.
        self.ledger = Ledger(lake)
        self.history = History(lake, self.ledger)

    def about(self, tenant: Tenant, index: RecordIndex) -> Evidence:
        return Evidence(self._lake, self.history, tenant)
