"""What candidate policies would have removed, and whether it was missed. Reads the lake and writes nothing."""
