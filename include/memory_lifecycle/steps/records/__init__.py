"""What is known about records: their history, their standing and their signals."""
