"""CloudTrail and agents' logs -> access history -> usage per record."""
