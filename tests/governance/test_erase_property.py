"""Generated templates, ids that contain one another, and namespaces. Each text has a marker, which says whose it is."""

import random
import re

import pytest

from memory_lifecycle import api
from tests.stories import EXPIRED, log_query, templated

ACTORS = ["ana", "ana/b", "ana/b/c", "ana-b", "b", "b/ana", "ana:b", "an"]
FOR_USERS = ["/{k}/{actorId}/", "/{k}/{actorId}", "/u/{actorId}/{k}/", "/u/{actorId}/", "/{actorId}/{k}/"]
FOR_SESSIONS = [
    "/{k}/{actorId}/{sessionId}/",
    "/u/{actorId}/{sessionId}/",
    "/{k}/{sessionId}/",
    "/{k}/{actorId}-{sessionId}/",
]
DIRECT = ["/notes/{actorId}/", "/u/{actorId}/notes/", "/fact/{actorId}/notes", "{actorId}", "/notes/{actorId}/2027/"]
MARKER = re.compile(r"\bm\d+x\b")


class World:
    def __init__(self, site, seed):
        self.site, self.chance, self.whose = site, random.Random(seed), {}
        self.lines = []
        self.actors = self.chance.sample(ACTORS, 4)
        # An actor that has had no event is not listed. A session's id can be another user's too.
        self.sessions = {a: self.chance.choice([None, "s1", f"s-{n}", f"t{n}"]) for n, a in enumerate(self.actors)}
        site.configure(limits={"max_share": 1}, kinds={"other": {"ttl_days": 365}})

    def configure(self):
        """Strategies come and go, templates change, and declarations too."""
        chance = self.chance
        pools = {"fact": FOR_USERS, "preference": FOR_USERS, "summary": FOR_SESSIONS}
        self.templates = {k: chance.choice(pools[k]).replace("{k}", k) for k in chance.sample(list(pools), 2)}
        templated(self.site, **self.templates)
        self.site.configure(namespace_templates=(declared := chance.sample(DIRECT[:3], chance.randrange(3))))
        self.lines.append(f"strategies {self.templates}, declared {declared}")

    def live(self):
        site, chance = self.site, self.chance
        for actor, session in self.sessions.items():
            if session:
                site.memory.add_event(actor, session, self.marker(actor))
            for kind, template in [*self.templates.items(), ("other", chance.choice(DIRECT))]:
                if session or "{actorId}" in template:
                    namespace = template.format(actorId=actor, sessionId=session or "s9")
                    site.add(
                        self.marker(actor, f"{kind} in {namespace}"),
                        chance.choice([0, 1, EXPIRED]),
                        kind=kind,
                        namespace=namespace,
                    )
                    if chance.random() < 0.3:
                        log_query(site, namespace, self.marker(actor, f"search of {namespace}"))

    def marker(self, actor, what="event"):
        self.whose[marker := f"m{len(self.whose)}x"] = actor
        self.lines.append(f"{marker}: {actor}'s {what}")
        return marker

    def story(self, user, markers):
        involved = [line for line in self.lines if any(marker in str(markers) for marker in MARKER.findall(line))]
        return "\n".join(
            [f"erasing {user} of {self.sessions}", *(line for line in self.lines if "{" in line), *involved]
        )

    def markers(self):
        """Each with the place that has it."""
        site = self.site
        lake = " ".join(site.readable(site.lake.read(path)) for path in site.lake.paths())
        places = {"store": site.texts(), "events": site.memory.events, "lake": lake}
        return {(place, marker) for place, content in places.items() for marker in MARKER.findall(str(content))}


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 300))])
def test_nothing_of_the_user_is_left_or_the_status_says_so_and_nobody_else_loses_anything(site, seed):
    world, given = World(site, seed), {"operator": "kim", "config": site.config_file}
    world.configure(), world.live(), site.night()
    if world.chance.random() < 0.6:
        world.configure()
    if world.chance.random() < 0.6:
        world.live()
    if world.chance.random() < 0.5:
        site.next_night(approve=100)
    user, before = world.actors[0], world.markers()

    export = api.export("acme", user, **given)
    [receipt] = api.erase("acme", user, confirm=True, **given)

    after = world.markers()
    taken, shown = {marker for _, marker in before - after}, set(MARKER.findall(export.to_json()))
    assert {world.whose[marker] for marker in taken | shown} <= {user}, world.story(user, taken | shown)
    assert taken <= shown & set(MARKER.findall(export.to_html()))
    assert sorted(left.id for left in export.possibly_theirs) == sorted(left.id for left in receipt.leftovers)
    assert receipt.ok == (not receipt.leftovers)
    if receipt.leftovers:  # they account for all that is left
        [receipt] = api.erase("acme", user, confirm=True, include=[left.id for left in receipt.leftovers], **given)
    left = [found for found in world.markers() if world.whose[found[1]] == user]
    assert (receipt.status, left) == ("erased", []), world.story(user, left)
