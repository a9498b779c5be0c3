"""Replays a Memora file through consolidation, night by night, and scores what is left."""
