"""Replays a Memora file through real nights, and scores what consolidation left."""
