"""What a capable user would build from stock parts instead. Each computes on one thread."""
