"""The library's jobs, each as a process of its own would run it."""

from dataclasses import replace

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.governance import erase, holds, restore, tenants
from memory_lifecycle.governance.forget import forget
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.in_process import night
from memory_lifecycle.usage.ingest import catch_up
from tests.promises.model import claims
from tests.promises.model.facts import Hold
from tests.promises.model.statements import SIDES, markers, namespace
from tests.site import OnS3


class Job:
    def __init__(self, world, writer, record=None):
        self._world, self._oracle, self._facts = world, world.oracle, world.facts
        self._writer, self._record, self._config = writer, record, world.config
        self._run = replace(Run.by_hand("cli", "sam"), approve=1000 if writer.approves else None)
        self.result = "stopped"

    def __call__(self):
        try:
            self.result = getattr(self, self._writer.job)()
        except (LifecycleError, OSError) as error:
            self.result = error
            self._oracle.sees_public(f"the error of {self._writer}", str(error))
        except Exception as error:
            self.result = error
            self._oracle.crashes.append(error)

    def ingest(self):
        return catch_up(self._deployment(), self._run)

    def night(self):
        self.ingest()
        row = night(*self._opened(), self._run)
        claims.judge_night(self._oracle, self._writer, row)
        return row

    def backfill(self):
        self._run = replace(self._run, date=clock.today() - 2 * clock.DAY)
        return self.night()

    def restore(self):
        opened, selection = self._opened(), restore.Selection(actor=self._writer.user)
        try:
            outcomes = restore.restore(*opened, self._run, selection, confirm=True)
        except UsageError:
            outcomes = []
        claims.judge_restore(self._oracle, self._writer, outcomes)
        return restore.tally(outcomes)

    def erase(self):
        [receipt] = erase.erase(*self._opened(), self._run, [self._writer.user], confirm=True)
        claims.judge_erasure(self._oracle, self._writer, receipt)
        return receipt.status

    def forget(self):
        if not (record := self._record):
            return "nothing to forget"
        self._facts.forgetting |= markers(record.text)
        [result] = forget(*self._opened(), self._run, [record.id], confirm=True)
        claims.judge_forgetting(self._oracle, self._writer, record, result)
        return result.status

    def sweep(self):
        return [receipt.status for receipt in erase.sweep(*self._opened(), self._run)]

    def hold(self):
        """On the record if there is one, else on the user."""
        record, user = self._record, self._writer.user
        if record and record.namespace.startswith(self._writer.settings["namespace"]):
            hold = holds.add(*self._opened(), self._run, "case", "legal", record_id=record.id)
            self._facts.holds.append(Hold(record.namespace, {record.id}, clock.now(), hold.id))
        else:
            hold = holds.add(*self._opened(), self._run, "case", "legal", actor=user)
            paths = filter(self._is_ours, (namespace(side, user) for side in SIDES))
            self._facts.holds += [Hold(path, None, clock.now(), hold.id) for path in paths]
        return hold.scope

    def release(self):
        tables, _ = self._opened()
        for hold in self._facts.holds:
            if hold.id and not hold.until and self._is_ours(hold.namespace):
                hold.until = clock.now()
                holds.release(tables, self._run, hold.id)

    def settle(self):
        """Tells the lake of a rename and a split, if the config has them."""
        name, path = self._writer.tenant, self._writer.settings["namespace"]
        if name != "acme":
            tenants.rename_tenant(self._deployment().registry, self._run, "acme", name, confirm=True)
        if path != "/":
            tenants.move_tenant(self._deployment(), self._run, name, confirm=True)
            self._facts.paths.append((clock.now(), path))

    def _deployment(self):
        return OnS3(self._config, lambda *_: self._world.wiring.connect, client=self._world.open_s3())

    def _opened(self):
        return self._deployment().tenant(self._writer.tenant)

    def _is_ours(self, path):
        return path.startswith(self._writer.settings["namespace"])
