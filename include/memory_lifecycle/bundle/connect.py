"""From the stack to the config: its outputs become settings, and its bucket takes over a local lake."""

from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from memory_lifecycle.config import Config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import AwsError, UsageError
from memory_lifecycle.lake.layout import FORMAT_FILE
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.lake.move import move

ALERTS = {"metrics_namespace": "MetricsNamespace", "topic_arn": "TopicArn", "queue_url": "QueueUrl"}


class Connection(Struct, frozen=True):
    settings: dict[str, Any]  # those that change, by their key
    files: int  # of the lake, that move
    has_stack: bool = True


def connect(deployment: Deployment, config_file: Path, stack: str, confirm: bool) -> Connection:
    config, outputs = deployment.config, _outputs(deployment, stack)
    is_local = not config.lake.startswith("s3://")
    if is_local:
        _require_movable(deployment)
    if not outputs and is_local and not confirm:
        return Connection({}, 0, has_stack=False)
    if "Lake" not in outputs:
        raise UsageError(f"there is no stack {stack} of ours in this account and region; name it with --stack")
    if not is_local and config.lake != outputs["Lake"]:
        raise UsageError(f"the config's lake is {config.lake}, and that of the stack {stack} is {outputs['Lake']}")
    settings = _settings(config, outputs)
    text = _edited(config_file, settings) if settings else ""
    files = move(deployment.folder(config.lake), deployment.folder(outputs["Lake"]), confirm) if is_local else 0
    if confirm and settings:
        file = config_file.resolve()
        mode = file.stat().st_mode
        DiskFolder(str(file.parent)).write(file.name, text.encode())
        file.chmod(mode)
    return Connection(settings, files)


def _require_movable(deployment: Deployment) -> None:
    """A config that was copied without its lake would leave every hold and copy behind."""
    config = deployment.config
    if not deployment.folder(config.lake).exists(FORMAT_FILE):
        raise UsageError(f"there is no lake at {config.lake}. Correct `lake`, or first run a night in shadow mode")
    for place, settings in config.all_settings.items():
        if settings.probes and Path(settings.probes).is_relative_to(config.lake):
            raise UsageError(f"{place}.probes lies in the lake that would move; put that file elsewhere first")


def _outputs(deployment: Deployment, stack: str) -> dict[str, str]:
    try:
        [found] = deployment.aws().call("cloudformation", "describe_stacks", None, StackName=stack)["Stacks"]
    except AwsError as error:
        if error.code != "ValidationError":  # which is how it says that there is none
            raise
        return {}
    return {output["OutputKey"]: output["OutputValue"] for output in found.get("Outputs", [])}


def _settings(config: Config, outputs: dict[str, str]) -> dict[str, Any]:
    """What the config names already stays. Usage logs are of no use without a trail."""
    alerts = config.alerts.model_dump(exclude_none=True)
    changes: dict[str, Any] = {"lake": outputs["Lake"]} if config.lake != outputs["Lake"] else {}
    if missing := {key: outputs[name] for key, name in ALERTS.items() if key not in alerts}:
        changes["alerts"] = alerts | missing
    if "Trail" in outputs and outputs["Trail"] not in [trail.location for trail in config.trails]:
        named = [trail.model_dump(mode="json", exclude_defaults=True) for trail in config.trails]
        changes["trails"] = [*named, outputs["Trail"]]
    if (config.trails or "Trail" in outputs) and not config.usage_logs:
        changes["usage_logs"] = [outputs["UsageLogs"]]
    return changes


def _edited(config_file: Path, settings: dict[str, Any]) -> str:
    """Only those keys' own text changes, so that the comments stay. It is checked by reading it back."""
    try:
        text = before = config_file.read_text(encoding="utf-8-sig")
        for key, value in settings.items():
            text = _with(text, key, value)
        if yaml.safe_load(text) == yaml.safe_load(before) | settings:
            return text
    except (UnicodeError, yaml.YAMLError):
        pass
    raise UsageError(f"{config_file} cannot be edited; save it in UTF-8, with its top keys each on a line of its own")


def _with(text: str, key: str, value: object) -> str:
    entry = yaml.safe_dump({key: value}, sort_keys=False).rstrip()
    root = yaml.compose(text, yaml.SafeLoader)
    assert root
    for name, given in root.value:
        if name.value == key:
            return text[: name.start_mark.index] + entry + text[_end_of(given) :]
    return f"{text.rstrip()}\n\n{entry}\n"


def _end_of(node: yaml.Node) -> int:
    """A block's own end lies after the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end_of(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)
