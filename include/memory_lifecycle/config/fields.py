"""The value types that settings share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, given: Any) -> Any:
        """YAML reads a section whose keys are all commented out as null."""
        return {} if given is None else given


def fold(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def overlay(base: Any, changes: Any) -> Any:
    """`changes` laid over `base`, mapping by mapping. An empty section changes nothing, but null turns packing off."""
    if isinstance(base, dict) and isinstance(changes, dict):
        laid = {key: overlay(base.get(key), value) for key, value in changes.items()}
        return base | laid | ({"packing": None} if changes.get("packing", {}) is None else {})
    return base if changes is None and isinstance(base, dict) else changes


def _resolve(location: str, info: ValidationInfo) -> str:
    scheme, separator, path = location.partition("://")
    if not separator:
        try:
            return str(Path((info.context or {}).get("folder", "."), Path(location).expanduser()).resolve())
        except RuntimeError as error:  # an unknown ~user, or a loop of links
            raise ValueError(error) from None
    if scheme.lower() != "s3" or not path.strip("/"):
        raise ValueError("must be s3://bucket/prefix or a folder")
    return f"s3://{path.strip('/')}"


AnyCase = BeforeValidator(fold)
OrNone = BeforeValidator(lambda value: None if fold(value) == "none" else value)

OrEmpty = BeforeValidator(lambda value: {} if value is None else value)
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Days = Annotated[int, Field(ge=1, le=36500)]
OptionalDays = Annotated[Days | None, OrNone]
Location = Annotated[str, Field(min_length=1), AfterValidator(_resolve)]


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
