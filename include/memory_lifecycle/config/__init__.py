"""Validated settings. DAG parsing imports this, so it must stay free of pandas and boto3."""

from memory_lifecycle.config.file import config_path, load_config
from memory_lifecycle.config.fleet import Fleet
from memory_lifecycle.config.settings import Config, Rates
from memory_lifecycle.config.tenant import Consolidation, Screening, Settings, Tenant

__all__ = ["Config", "Consolidation", "Fleet", "Rates", "Screening", "Settings", "Tenant", "config_path", "load_config"]
