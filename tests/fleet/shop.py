"""A fleet, `shop`, whose customers have two paths each in one memory."""

from memory_lifecycle.night.fleet import audit, choose, discover
from memory_lifecycle.night.fleet.shard import Shard
from memory_lifecycle.night.in_process import fleet_night
from memory_lifecycle.usage.ingest import catch_up
from tests.stories import EXPIRED, templated

PATTERNS = ["/facts/{tenant}/", "/prefs/{tenant}/"]
TASKS = ("discover", "score", "choose", "act", "audit")


class Shop:
    def __init__(self, site):
        self.site = site
        templated(site, fact="/facts/{customer}/{actorId}/", preference="/prefs/{customer}/{actorId}/")
        site.drop_tenant("acme")
        self.configure(memory_id=site.memory.id, namespaces=PATTERNS)

    def configure(self, **settings):
        self.site.configure_all(fleets={"shop": settings})

    def add(self, customer, text, age=1, actor="ana", kind="fact", **details):
        path = f"/{'facts' if kind == 'fact' else 'prefs'}/{customer}/{actor}/"
        return self.site.add(text, age, kind=kind, namespace=path, **details)

    def fill(self, *customers, fresh=2, expired=1):
        for customer in customers:
            for number in range(fresh):
                self.add(customer, f"{customer} likes tea {number}.", kind="preference" if number % 2 else "fact")
            for number in range(expired):
                self.add(customer, f"{customer} lived in Oslo {number}.", EXPIRED)

    def night(self, fleet="shop", **details):
        run = self.site.run(**details)
        catch_up(self.site.deployment, run)
        return fleet_night(self.site.deployment, fleet, run)

    def next_night(self, days=1, **details):
        self.site.wait(days=days)
        self.site.watch(days + 1)
        return self.night(**details)

    def tasks(self, run):
        """As Airflow has them: each starts afresh."""
        return Tasks(self, run)

    def statuses(self):
        return {found["tenant"]: found["status"] for found in self.site.cli("tenant", "list", "--json").json()}


class Tasks:
    def __init__(self, shop, run):
        self._shop, self._run = shop, run
        shop.site.configure_all(rates={"max_active_tasks": 1})
        catch_up(shop.site.deployment, run)

    def discover(self):
        return discover.discover(self._shop.site.deployment, "shop", self._run)

    def score(self):
        return self._shard.score()

    def choose(self):
        return choose.choose(self._shop.site.deployment, "shop", self._run)

    def act(self):
        return self._shard.act()

    def audit(self):
        return audit.audit(self._shop.site.deployment, "shop", self._run)

    def take(self, *names):
        return [getattr(self, name)() for name in names][-1]

    @property
    def _shard(self):
        return Shard(self._shop.site.deployment, "shop", 0, self._run)


def outcomes(night):
    return {name.partition(".")[2]: line.outcome for name, line in night.members.items()}
