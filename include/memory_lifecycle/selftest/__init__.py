"""Settles what this project assumes about AgentCore Memory, by trying it on a scratch memory."""
