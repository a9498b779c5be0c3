"""Keeps Amazon Bedrock AgentCore Memory healthy. `docs/reference.md` names the public surface."""

__version__ = "0.3.0"
USER_AGENT = "memory-lifecycle/"  # marks our own calls in the trail
