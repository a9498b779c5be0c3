"""A first look at a memory, with credentials alone. It only reads."""
