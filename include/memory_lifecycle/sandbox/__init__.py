"""A local stand-in for the AWS calls that this project makes. Nothing in production imports it."""

from memory_lifecycle.sandbox.memory import Event, Memory, Record, Strategy
from memory_lifecycle.sandbox.sandbox import Sandbox
from memory_lifecycle.sandbox.server import Call

__all__ = ["Call", "Event", "Memory", "Record", "Sandbox", "Strategy"]
