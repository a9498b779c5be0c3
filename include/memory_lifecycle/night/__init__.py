"""A night: one file for each step, in the order that `sequence` gives."""
