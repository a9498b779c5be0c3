"""The product's nouns as plain data: rows, changes, runs, namespaces and strategies."""
