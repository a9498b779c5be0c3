"""Similarity proposes, the model judges, and code checks."""
