"""Every AWS call passes through here, to be paced, counted and stripped of personal data when it fails."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.credentials import DeferredRefreshableCredentials
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError
from botocore.loaders import create_loader
from botocore.utils import parse_timestamp

from memory_lifecycle import USER_AGENT, __version__
from memory_lifecycle.aws.pacing import Gate, Pace
from memory_lifecycle.config import Rates
from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import shared

SESSION_NAME = "memory-lifecycle"
STS_CONFIG = Config(retries={"mode": "standard"}, connect_timeout=10, read_timeout=30)
MODELS = "bedrock-runtime"
EXPIRY = "recordExpiryDurationDays"
THROTTLE_RETRIES = 5
MODEL_RETRIES = 10  # 80 to 160 s of waits, since a model's quota is by the minute
CLIENT_CONFIG = Config(
    user_agent_extra=f"{USER_AGENT}{__version__}",
    retries={"mode": "standard"},
    connect_timeout=10,
    read_timeout=120,
    max_pool_connections=192,  # both opinions and the embeddings, each at the highest `concurrency`
)
_SERVICE_MODELS = create_loader()  # shared, because parsing them is most of what a new client costs

_connecting = threading.Lock()  # a session is not safe for threads
# Tenants share clients, so each call says who is to hear of its attempts.
_listener: ContextVar[Callable[[str, int], None]] = ContextVar("listener", default=lambda *_: None)

Connect = Callable[[str, Config], Any]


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


@shared
def from_environment(region_name: str | None) -> Connect:
    @cache
    def session() -> Any:
        made = botocore.session.get_session()
        made.register_component("data_loader", _SERVICE_MODELS)
        return made

    def connect(service: str, config: Config) -> Any:
        with _connecting:
            return session().create_client(service, region_name, config=config)

    return connect


class Aws:
    """`tasks` is how many processes may be drawing on the same share of the quotas."""

    def __init__(self, connect: Connect, rates: Rates, tasks: int = 1) -> None:
        self._connect = connect
        self._clients: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._rates: dict[str, float] = {name: quota * rates.share / tasks for name, quota in rates.quotas}
        self._paces: dict[str, Pace] = {}  # by call, since each has a quota of its own
        self._gates = {operation: Gate() for operation in ("Converse", "InvokeModel", "ApplyGuardrail")}
        self.counts: Counter[str] = Counter()

    def rate(self, quota: str) -> float:
        """The calls a second that this process may make."""
        return self._rates[quota]

    def count(self, **amounts: int) -> None:
        with self._lock:
            self.counts.update(amounts)

    def client(self, service: str) -> Any:
        with self._lock:
            if service not in self._clients:
                self._clients[service] = self._connect(service, CLIENT_CONFIG)
                self._clients[service]._endpoint._response_parser_factory.set_parser_defaults(timestamp_parser=_time)
                events = self._clients[service].meta.events
                events.register("response-received", _pass_on, unique_id=__name__)
                events.register("after-call.*.GetMemory", _keep_expiry, unique_id=EXPIRY)
                events.register("after-call.*.ListEvents", _keep_payloads, unique_id="payloads")
            return self._clients[service]

    def region(self, service: str) -> str:
        try:
            return str(self.client(service).meta.region_name)
        except NoRegionError as error:
            raise AwsError("Finding the region", str(error), 400) from None

    def call(self, service: str, method: str, quota: str | None, **params: Any) -> dict[str, Any]:
        # botocore's few quick retries suit a glitch. Throttling means that live agents need the quota, so wait longer.
        # A model's call changes nothing, so it is also safe to repeat after a timeout or a server's error.
        attempt, may_have_worked, is_model = 0, False, service == MODELS
        with self._gates[_operation(method)].place() if is_model else nullcontext():
            while True:
                try:
                    return self._call(service, method, quota, params)
                except AwsError as error:
                    error.may_have_worked = may_have_worked = may_have_worked or error.may_have_worked
                    may_pass = error.status == 429 or (is_model and error.is_breakdown)
                    if not may_pass or attempt == (MODEL_RETRIES if is_model else THROTTLE_RETRIES):
                        raise
                time.sleep(random.uniform(0.25, 0.5) * min(2**attempt, 64))
                attempt += 1

    def pages(self, service: str, method: str, quota: str | None, **params: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = self.call(service, method, quota, **{"maxResults": 100} | params)
            yield page
            if not page.get("nextToken"):
                return
            params["nextToken"] = page["nextToken"]

    def _call(self, service: str, method: str, quota: str | None, params: dict[str, Any]) -> dict[str, Any]:
        operation, attempts = _operation(method), list[int]()

        def hear(heard: str, status: int) -> None:
            attempts.append(status)
            self.count(calls=1, throttles=int(status == 429))
            if gate := self._gates.get(heard):
                gate.hear(status)

        listening = _listener.set(hear)
        try:
            send = getattr(self.client(service), method)
            if quota:
                self._paces.setdefault(method, Pace(self._rates[quota])).wait()
            return dict(send(**params))
        except ClientError as error:
            reply = error.response["ResponseMetadata"]
            failure = AwsError(operation, error.response["Error"]["Code"], reply["HTTPStatusCode"])
            failure.may_have_worked = reply["HTTPStatusCode"] >= 500 or bool(reply.get("RetryAttempts"))
        except RoleError as error:
            error.may_have_worked = bool(attempts)  # the role can run out between two of them
            raise
        except (NoCredentialsError, NoRegionError) as error:
            failure = AwsError(operation, str(error), 400)
        except BotoCoreError as error:
            failure = AwsError(operation, type(error).__name__)
        finally:
            _listener.reset(listening)
        raise failure  # outside the handlers, so that no traceback carries the original


def _time(value: float | str) -> datetime:
    """botocore's own goes by way of the local zone, which is a third of what a listing costs."""
    return parse_timestamp(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)


def _pass_on(event_name: str, response_dict: dict[str, Any] | None, **_: Any) -> None:
    """Every attempt, botocore's own retries included."""
    _listener.get()(event_name.rpartition(".")[2], response_dict["status_code"] if response_dict else 0)


def _keep_expiry(http_response: Any, parsed: dict[str, Any], **_: Any) -> None:
    """MWAA's botocore is older than a strategy's TTL and drops it, so this reads the reply as it was sent."""
    if strategies := parsed.get("memory", {}).get("strategies"):
        for strategy, sent in zip(strategies, json.loads(http_response.content)["memory"]["strategies"], strict=True):
            strategy[EXPIRY] = sent.get(EXPIRY)


def _keep_payloads(http_response: Any, parsed: dict[str, Any], **_: Any) -> None:
    """It also drops a kind of payload that is newer than itself, such as `json`."""
    if events := parsed.get("events"):
        for event, sent in zip(events, json.loads(http_response.content)["events"], strict=True):
            event["payload"] = sent.get("payload", [])


def _operation(method: str) -> str:
    return method.title().replace("_", "")
