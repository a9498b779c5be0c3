"""The made-up account, and names in the forms that AWS uses."""

import hashlib

ACCOUNT = "111122223333"
REGION = "us-east-1"
AGENT = f"arn:aws:sts::{ACCOUNT}:assumed-role/agent-runtime/agent-session"


def resource_id(name: str, owner: str = "") -> str:
    return f"{name}-{hashlib.sha256(f'{owner}/{name}'.encode()).hexdigest()[:10]}"


def memory_arn(memory_id: str) -> str:
    return f"arn:aws:bedrock-agentcore:{REGION}:{ACCOUNT}:memory/{memory_id}"
