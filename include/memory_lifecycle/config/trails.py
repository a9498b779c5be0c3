"""Where CloudTrail's files lie, and which of them count."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from memory_lifecycle.config.fields import AnyCase, Location, Section


class Trail(Section):
    """With no `accounts` or `regions`, all that the location holds."""

    location: Location
    accounts: tuple[Annotated[str, Field(pattern=r"^\d{12}$")], ...] = ()
    regions: tuple[Annotated[str, AnyCase, Field(pattern=r"^[a-z-]+-\d+$")], ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_location(cls, given: Any) -> Any:
        return {"location": given} if isinstance(given, str) else given

    @property
    def name(self) -> str:
        """In the ledger. What was read of a part must not vouch for the whole."""
        narrowed = sorted({*self.accounts, *self.regions})
        return f"{self.location} ({', '.join(narrowed)})" if narrowed else self.location
