"""What is known about records: their history, their lineage and what people have decided about them."""
