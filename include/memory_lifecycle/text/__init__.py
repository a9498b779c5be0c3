"""Words, merge checks and screening. An agent imports this, so it uses the standard library alone."""
