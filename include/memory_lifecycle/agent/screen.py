"""The rules that label sensitive and volatile text, under their public name."""

from memory_lifecycle.text.screen import SENSITIVE, VERSION, VOLATILE, labels

__all__ = ["SENSITIVE", "VERSION", "VOLATILE", "labels"]
