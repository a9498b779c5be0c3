"""What forgetting costs, on public data. docs/evaluation.md has the methods and the results."""
