"""The changes to a config that the lake must be told of, and the list of its tenants."""

from typing import Annotated

from memory_lifecycle.jobs.fields import Ask
from memory_lifecycle.jobs.job import Call, Change, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Confirmation, Page, Value
from memory_lifecycle.rules import plural

AS_IN_THE_CONFIG = "The tenant or the fleet, as the config now has it."


class Settling(Change):
    dag, menu, is_once, opens_tenant = "memory_tenant", "A tenant", False, False

    def grounds(self, call: Call) -> object:
        return call.deployment.config.model_dump_json(include={"tenants", "fleets"})


class Rename(Settling, kw_only=True):
    """After you have renamed it in the config, gives its holds, copies, erasures and history the new name."""

    title, command, mark = "Rename a tenant", "tenant rename", ("renamed_from", True)

    renamed_from: Annotated[str, Ask("Its former name", option="old")]
    tenant: Annotated[str, Ask("Its new name", AS_IN_THE_CONFIG, "new")]

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.tenants import rename

        old, new = self.renamed_from, self.tenant
        is_due = rename(call.deployment, call.run, old, new, self.confirm)
        problem = call.deployment.registry.disagreement(new) if self.confirm or not is_due else None
        done = f"{'is now' if self.confirm else 'would become'} {new}, with its holds, copies, erasures and history"
        page = Page(
            title="Rename",
            about=f"{old} {done if is_due else f'is {new} already'}.",
            blocks=blocks.notes("It cannot run yet", filter(None, [problem]), "check"),
            confirmation=Confirmation("Rename") if is_due else None,
        )
        json = {"preview": not self.confirm, "old": old, "new": new, "changed": is_due and self.confirm}
        return Result([page], json | {"problem": problem})


class Move(Settling, kw_only=True):
    """After you have changed it in the config. Whoever takes over a path gets its history, copies and holds."""

    title, command = "Accept a new memory or path", "tenant move"

    tenant: Annotated[str, Ask("Tenant", AS_IN_THE_CONFIG, "tenant")]

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.tenants import move

        moves = move(call.deployment, call.run, self.tenant, self.confirm)
        rows: list[list[Value]] = [
            [
                own.tenant,
                str(own.before or "nowhere"),
                str(own.after or "nowhere"),
                own.records_left,
                own.open_erasures if own.records_left else 0,
                "; ".join(
                    f"from {share.giver}: {plural(share.records, 'record')}, {plural(share.copies, 'copy', 'copies')}, "
                    f"{plural(share.holds, 'hold')}, {plural(share.erasures, 'open erasure')}"
                    for share in own.receives
                ),
            ]
            for own in moves
        ]
        columns = ["Tenant", "From", "To", "Records left behind", "Open erasures", "Gets"]
        page = Page(
            title="Move" if self.confirm else "What would move",
            status=Cell("moved", tone="ok") if moves and self.confirm else None,
            about="What is left behind stays in the store, packs too, and is no longer that tenant's to keep or erase.",
            blocks=[blocks.listing("", columns, rows, "The lake agrees with the config. There is nothing to move.")],
            confirmation=Confirmation("Move") if moves else None,
        )
        return Result([page], {"preview": not self.confirm, "tenants": moves})


class Tenants(Job):
    """Lists the tenants of the config and of the lake, and where the two disagree."""

    title, command, page = "Tenants in the lake", "tenant list", "registry"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance.tenants import listed
        from memory_lifecycle.pages.registers import tenant_list

        return Result([tenant_list(found := listed(call.deployment.registry))], found)
