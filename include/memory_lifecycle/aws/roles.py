"""Clients that act as a tenant's role."""

from collections.abc import Callable
from functools import cache
from typing import Any

from botocore.config import Config
from botocore.credentials import DeferredRefreshableCredentials
from botocore.exceptions import BotoCoreError, ClientError

from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import shared

SESSION_NAME = "memory-lifecycle"
STS_CONFIG = Config(retries={"mode": "standard"}, connect_timeout=10, read_timeout=30)


class RoleError(AwsError):
    """Whatever STS answered, it says nothing about the memory, so the status is always that of a refusal."""

    def __init__(self, role_arn: str, code: str, status: int = 403) -> None:
        super().__init__(role_arn, code, status)

    def __str__(self) -> str:
        return f"the role {self.operation} could not be assumed: {self.code}"


@shared
def acting_as(connect: Callable[[str, Config], Any], role_arn: str | None) -> Callable[[str, Config], Any]:
    """Keeps its clients. `connect` must make a new one each time, which gives all but the credentials."""
    sts = cache(lambda: connect("sts", STS_CONFIG))

    def assume() -> dict[str, str]:
        try:
            given = sts().assume_role(RoleArn=role_arn, RoleSessionName=SESSION_NAME)["Credentials"]
        except ClientError as error:
            raise RoleError(str(role_arn), error.response["Error"].get("Code", "refused")) from None
        except BotoCoreError as error:
            raise RoleError(str(role_arn), type(error).__name__) from None
        return {
            "access_key": given["AccessKeyId"],
            "secret_key": given["SecretAccessKey"],
            "token": given["SessionToken"],
            "expiry_time": given["Expiration"].isoformat(),
        }

    credentials = DeferredRefreshableCredentials(assume, "assume-role")

    @shared
    def client(service: str, config: Config) -> Any:
        made = connect(service, config)
        if role_arn:
            made._request_signer._credentials = credentials
        return made

    return client
