"""What forgetting costs, on public data. benchmarks/README.md has the methods."""
