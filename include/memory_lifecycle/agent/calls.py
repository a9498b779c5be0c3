"""An AWS call whose failure is safe to log."""

from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from memory_lifecycle.errors import AwsError


def call(client: Any, method: str, **params: Any) -> dict[str, Any]:
    operation = client.meta.method_to_api_mapping[method]
    try:
        return dict(getattr(client, method)(**params))
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        failure = AwsError(operation, error.response["Error"]["Code"], status)
    except BotoCoreError as error:
        failure = AwsError(operation, type(error).__name__)
    raise failure  # outside the handlers, so that no traceback carries the service's message
