"""`commit` is the one way to change the store or to destroy an archive copy."""
